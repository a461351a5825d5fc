from collections.abc import Container, Iterable, Mapping
from typing import TYPE_CHECKING, Annotated

import typer

from ukg.errors import UkgError
from ukg.system.terminal import say

from .app import app, current_project
from .tables import figure, print_table

if TYPE_CHECKING:
    from ukg.search.entities.model import Entity, Member, PastEntity, Summary, Value
    from ukg.store import Graph

ROWS = 20
RELATIONS = {
    ("WORKS_AT", True): "Works at",
    ("SUBSIDIARY_OF", True): "Subsidiary of",
    ("SUBSIDIARY_OF", False): "Subsidiaries",
    ("WORKS_AT", False): "People",
}


@app.command()
def show(
    words: Annotated[list[str], typer.Argument(metavar="RECORD|ROX_ID|TEXT", show_default=False)],
    entity: Annotated[str | None, typer.Option(metavar="TYPE", help="Look only among this type.")] = None,
    as_of: Annotated[str | None, typer.Option(metavar="RUN|DATE", help="Show it as it was then.")] = None,
) -> None:
    """An entity: its values, where each came from, its records and its history."""
    from ukg.search.entities import describe_entity, entity_as_of, find_entities, named_as_of, run_as_of
    from ukg.store import read_graph

    text = " ".join(words).strip()
    with read_graph(current_project()) as graph:
        run = run_as_of(graph, as_of) if as_of is not None else None
        if run and (named := named_as_of(graph, text, entity, run)) is not None:
            return _print_past(entity_as_of(graph, named, run))
        found = find_entities(graph, text, entity, limit=ROWS + 1)
        if not found:
            raise _not_found(graph, text, entity)
        exact = [match for match in found if text.lower() in (match.name.lower(), match.detail)]
        chosen = exact if len(exact) == 1 else found
        if len(chosen) == 1 and run:
            _print_past(entity_as_of(graph, chosen[0].entity, run))
        elif len(chosen) == 1:
            described = describe_entity(graph, chosen[0].entity)
            if {text, text.lower()} & set(described.former_ids):
                say(f"{text} was merged, and now leads to:\n")
            _print(described, graph.settings.entities[described.summary.entity_type].roll_ups)
        if others := [match for match in found if [match] != chosen]:
            title = "Also found" if len(chosen) == 1 else "Several match. Show one by its rox_id"
            print_table(title, [_listed(match) for match in others[:ROWS]])
            if len(others) > ROWS:
                say("  There are more. Narrow the search, or add --entity TYPE.")


def _not_found(graph: "Graph", text: str, entity_type: str | None) -> UkgError:
    from ukg.search.entities import find_record

    if text.partition(":")[0] in graph.settings.sources:
        record = find_record(graph, text, entity_type)
        return UkgError(f"{record} is a reference record that has joined no entity. `ukg why` compares it with one.")
    if graph.fetch("from state.identities where rox_id = $text and not is_live", text=text):
        return UkgError(f"The entity {text} was dropped, as its records are gone. The ID returns if they do.")
    return UkgError(f"Nothing matches `{text}`. Try part of a name, a domain, an e-mail address or any ID.")


def _listed(summary: "Summary") -> list[str | None]:
    return [summary.name, summary.detail, summary.entity_type, summary.rox_id]


def _print(entity: "Entity", declared: Container[str]) -> None:
    summary = entity.summary
    say(summary.name, style="bold")
    say(f"{summary.entity_type} {summary.rox_id}")
    if entity.provisional:
        say("Provisional: it has an open question. See `ukg review`.", style="yellow")
    print_table("Values", [row for value in entity.values for row in _value_rows(value)])
    print_table(
        "Records",
        [
            [
                str(member.key),
                next(iter(member.values.values()), [None])[0],
                member.method + (f" {member.score:.2f}" if member.method == "score" else ""),
                f"since run {member.from_run}",
                _standing(member),
            ]
            for member in entity.members[:ROWS]
        ],
        entity.member_count,
    )
    print_table("Roll-ups", _roll_up_rows(entity.roll_ups, declared))
    rows: list[list[str | None]]
    if family := entity.family:
        rows = [["ultimate_parent", f"{family.top.name}  {family.top.rox_id}"], ["companies", figure(family.companies)]]
        print_table("Its whole family", [*rows, *_roll_up_rows(family.roll_ups, declared)])
    print_table(
        "Lead-to-account matching",
        [
            [
                str(each.record),
                "matched to" if each.is_match else "may be at",
                each.company.name,
                f"{each.score:.2f}",
                each.reason,
            ]
            for each in entity.lead_matches[:ROWS]
        ],
    )
    print_table(
        "Job changes",
        [
            [
                figure(each.at),
                each.person.name,
                f"left {_name(each.former)}",
                f"for {_name(each.later)}",
                each.person.rox_id,
            ]
            for each in entity.job_changes[:ROWS]
        ],
    )
    for relation, title in RELATIONS.items():
        rows = [
            [
                near.summary.name,
                near.summary.detail,
                ", ".join(near.sources) + ("" if near.is_primary else " (not primary)"),
                near.summary.rox_id,
            ]
            for near in entity.neighbours
            if (near.type, near.is_outgoing) == relation
        ]
        print_table(title, rows[:ROWS], entity.neighbour_counts.get(relation, 0))
    activities = [
        [
            item.activity_type,
            f"{item.source}:{item.source_id}",
            item.name,
            item.status,
            figure(item.amount),
            item.currency,
            ", ".join(f"{name} {figure(value)}" for name, value in item.attributes.items()),
        ]
        for item in entity.activities
    ]
    total = sum(count.total for count in entity.activity_counts.values())
    print_table("Open and latest activities", activities[:ROWS], total)
    earlier = [[each.attribute, each.value, each.source, f"until run {each.to_run}"] for each in entity.past_values]
    print_table("Earlier values", earlier[:ROWS])
    print_table("Former IDs", [[rox_id] for rox_id in entity.former_ids[:ROWS]], len(entity.former_ids))
    print_table("History", [[f"run {event.run}", figure(event.at), event.text] for event in entity.history[-ROWS:]])


def _print_past(past: "PastEntity") -> None:
    say(past.values.get("name", past.rox_id), style="bold")
    say(f"{past.entity_type} {past.rox_id}, as it was after run {past.run} ({figure(past.at)} UTC)")
    print_table("Values", [[name, value, past.sources[name]] for name, value in past.values.items()])
    print_table("Records", [[str(record)] for record in past.records[:ROWS]], len(past.records))


def _name(company: "Summary | None") -> str:
    return company.name if company else "an unknown company"


def _standing(member: "Member") -> str | None:
    return "master" if member.is_master else member.duplicate_reason


def _roll_up_rows(roll_ups: Mapping[str, object], declared: Container[str]) -> list[list[str | None]]:
    unknown = {name: "unknown" for name in ("open_tickets", "open_pipeline") if roll_ups.get(name, 0) is None}
    return [
        [name, figure(value)]
        for name, value in {**roll_ups, **unknown}.items()
        if value or (value == 0 and name in declared)
    ]


def _value_rows(value: "Value") -> Iterable[list[str | None]]:
    stored = f", stored as {value.raw_value}" if value.raw_value != value.value else ""
    rule = f", {value.rule}" if value.rule != "source_order" else ""
    yield [value.attribute, value.value, f"{value.record}{rule}{stored}" if value.record else "none is fit"]
    for lost in value.lost[:3]:
        yield [None, f"not: {lost.value}", ", ".join(map(str, lost.records[:3]))]
