"""Everything about one entity, read through the integer keys of the state tables."""

from collections.abc import Iterable
from dataclasses import replace

from ukg.errors import UkgError
from ukg.model.records import RecordKey
from ukg.store import Graph
from ukg.system.database import identifier, is_among, sql_text

from .listing import activities_of, activity_counts
from .model import Entity, Event, LostValue, Member, Neighbour, Value
from .revenue import family_of, job_changes_of, lead_matches_of, past_values_of
from .summaries import Row, summaries_of, summarise


def describe_entity(graph: Graph, entity: int, limit: int = 100) -> Entity:
    """`limit` bounds each list."""
    described = outline_entity(graph, entity, limit)
    neighbours, counts = _neighbours(graph, entity, limit)
    return replace(
        described,
        neighbours=neighbours,
        neighbour_counts=counts,
        activities=activities_of(graph, entity, limit),
        history=_history(graph, entity, limit),
        job_changes=job_changes_of(graph, entity, limit) if graph.is_current else [],
        past_values=past_values_of(graph, entity, limit) if graph.is_current else [],
    )


def outline_entity(graph: Graph, entity: int, limit: int | None = None) -> Entity:
    """Without the lists that grow with its dealings and its age. `limit` bounds its members."""
    if not (found := summarise(graph, [entity])):
        raise UkgError("That entity is no longer in the graph.")
    summary = found[0]
    (row,) = graph.fetch(
        f"from {identifier(f'state.{summary.entity_type}_values')} where entity = $entity", entity=entity
    )
    attributes = graph.settings.entities[summary.entity_type].attributes
    memberships = graph.fetch("from state.members where entity = $entity", entity=entity)
    keys = {
        member["record"]: RecordKey(summary.entity_type, member["source"], member["source_id"])
        for member in memberships
    }
    memberships.sort(key=lambda member: (graph.settings.rank(member["source"]), member["source_id"]))
    members = _members(graph, memberships[:limit], attributes)
    values = [_value(graph, summary.entity_type, name, row, keys, members) for name in attributes]
    former = graph.fetch("select rox_id from state.identities where successor = $entity order by all", entity=entity)
    shown = {name: value for name, value in row.items() if name.partition(":")[0] not in attributes}
    is_company, is_person = (graph.is_current and summary.entity_type == name for name in ("company", "person"))
    return Entity(
        summary=summary,
        provisional=row["provisional"],
        values=[value for value in values if value.value or value.lost],
        roll_ups={
            name: value for name, value in shown.items() if name not in ("entity", "provisional", "ultimate_parent")
        },
        members=members,
        member_count=len(memberships),
        other_names=[lost.value for value in values if value.attribute == "name" for lost in value.lost],
        former_ids=[identity["rox_id"] for identity in former],
        family=family_of(graph, entity) if is_company else None,
        lead_matches=lead_matches_of(graph, [member.key for member in members]) if is_person else [],
        activity_counts=activity_counts(graph, entity),
    )


def _members(graph: Graph, memberships: list[Row], attributes: Iterable[str]) -> list[Member]:
    columns = ", ".join(map(identifier, attributes))
    records = {
        row["record"]: row
        for row in graph.fetch(
            f"select record, entity_type, updated_at, ids, more_values, {columns} from lookup "
            f"where {is_among('record', (member['record'] for member in memberships))}"
        )
    }
    masters = []
    if graph.is_current and len({member["source"] for member in memberships}) < len(memberships):
        masters = graph.fetch(f"from state.masters where {is_among('record', records)}")
    reasons = {row["record"]: row["reason"] for row in masters}
    members = []
    for membership in memberships:
        if record := records.get(membership["record"]):
            values = {name: [record[name]] for name in attributes if record[name]}
            for more in record["more_values"] or ():
                values.setdefault(more["attribute"], []).append(more["value"])
            members.append(
                Member(
                    RecordKey(record["entity_type"], membership["source"], membership["source_id"]),
                    **{name: membership[name] for name in ("object", "method", "score", "from_run")},
                    updated_at=record["updated_at"],
                    values=values,
                    ids=[(held["namespace"], held["value"]) for held in record["ids"] or ()],
                    is_master=reasons.get(record["record"], "") is None,
                    duplicate_reason=reasons.get(record["record"]),
                )
            )
    return sorted(members, key=lambda member: (graph.settings.rank(member.key.source), not member.is_master))


def _value(
    graph: Graph, entity_type: str, attribute: str, row: Row, keys: dict[int, RecordKey], members: list[Member]
) -> Value:
    lost: dict[str, list[RecordKey]] = {}
    for member in members:
        for value in member.values.get(attribute, ()):
            if value != row[attribute]:
                lost.setdefault(value, []).append(member.key)
    rule = row[f"{attribute}:rule"] or graph.settings.rule_name(entity_type, attribute)
    return Value(
        attribute,
        value=row[attribute],
        raw_value=row[f"{attribute}:raw"] or row[attribute],
        record=keys.get(row[f"{attribute}:record"]),
        rule=rule if row[attribute] else None,
        lost=[LostValue(value, records) for value, records in lost.items()],
    )


def _neighbours(graph: Graph, entity: int, limit: int) -> tuple[list[Neighbour], dict[tuple[str, bool], int]]:
    edges = graph.fetch(sql_text("entities/neighbours"), entity=entity, limit=limit)
    summaries = summaries_of(graph, (edge["neighbour"] for edge in edges))
    neighbours = [
        Neighbour(edge["type"], edge["is_outgoing"], summary, edge["sources"], edge["is_primary"])
        for edge in edges
        if (summary := summaries.get(edge["neighbour"]))
    ]
    neighbours.sort(key=lambda found: (not found.is_outgoing, found.type, not found.is_primary, found.summary.name))
    return neighbours, {(edge["type"], edge["is_outgoing"]): edge["total"] for edge in edges}


def _history(graph: Graph, entity: int, limit: int) -> list[Event]:
    events = graph.fetch(sql_text("entities/history"), entity=entity, limit=limit)
    others = is_among("entity", (event["other_entity"] for event in events if event["other_entity"]))
    ids = {row["entity"]: row["rox_id"] for row in graph.fetch(f"from state.identities where {others}")}
    return [
        Event(event["run"], event["finished_at"], event["text"] + ids.get(event["other_entity"], ""))
        for event in reversed(events)
    ]
