"""What changed in an entity, as one list: merges and splits, its records, its values, and people's jobs."""

from collections import Counter

from ukg.store import Graph
from ukg.system.database import is_among, sql_text

from .model import Change, Entity
from .revenue import job_changes_of
from .summaries import Row, summarise

ALL = 2**31
JOINED = 2  # a `step` of the history


def changes_of(graph: Graph, entity: Entity) -> list[Change]:
    """The newest run first."""
    number = entity.summary.entity
    events = graph.fetch(sql_text("entities/history"), entity=number, limit=ALL)[::-1]
    changes = _of_history(graph, events)
    if graph.is_current:
        today = {value.attribute: value.value for value in entity.values}
        for row in graph.fetch(sql_text("entities/value_changes"), entity=number):
            later = row["later"]["value"] if row["later"] else today.get(row["attribute"])
            if later != row["value"]:
                changes.append(Change(row["run"], row["at"], attribute=row["attribute"], was=row["value"], now=later))
        changes += [Change(move.run, move.at, move=move) for move in job_changes_of(graph, number, ALL)]
    return sorted(changes, key=lambda change: -change.run)


def _of_history(graph: Graph, events: list[Row]) -> list[Change]:
    """The records that it began with are counted, and an update that changed only figures is left out."""
    began = next((event["run"] for event in events if event["text"] == "Created"), None)
    joined = Counter(event["run"] for event in events if event["step"] == JOINED)
    others = _named(graph, [event["other_entity"] for event in events if event["other_entity"]])
    changes = []
    for event in events:
        run, text = event["run"], event["text"]
        if (run, text) == (began, "Created"):
            text = f"Created from {joined[run]:,} record{'s' * (joined[run] != 1)}"
        elif text == "Updated" or (run, event["step"]) == (began, JOINED):
            continue
        changes.append(Change(run, event["finished_at"], text, **others.get(event["other_entity"], {})))
    return changes


def _named(graph: Graph, entities: list[int]) -> dict[int, Row]:
    """Each one's ID and name, or the last that it had."""
    wanted = is_among("entity", entities)
    found = {
        row.pop("entity"): row for row in graph.fetch(f"select entity, rox_id from state.identities where {wanted}")
    }
    names = {each.entity: each.name for each in summarise(graph, entities)}
    if graph.is_current:
        sql = (
            f"select entity, arg_max(value, run) as name from state.value_changes where {wanted} and attribute = 'name'"
        )
        names = {row["entity"]: row["name"] for row in graph.fetch(f"{sql} group by entity")} | names
    return {entity: row | {"name": names.get(entity)} for entity, row in found.items()}
