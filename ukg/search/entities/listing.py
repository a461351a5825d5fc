"""A part of each of an entity's lists, with the length of the whole."""

from collections.abc import Sequence
from typing import Any

from ukg.store import Graph
from ukg.system.database import identifier, is_among, sql_text

from .model import Activity, ActivityCount, Contact, Item, Listing, Moment
from .summaries import Row, summaries_of

# By the relationship's type, and whether it starts at the entity.
ROLES = {
    ("WORKS_AT", True): "employers",
    ("WORKS_AT", False): "people",
    ("SUBSIDIARY_OF", True): "parents",
    ("SUBSIDIARY_OF", False): "subsidiaries",
}
TO_REACH = ("title", "phone", "do_not_call", "opt_out", "city")
ACTIVITY_COLUMNS = "^(activity_type|source|object|source_id|name|status|is_open|amount|currency|updated_at|.*:.*)$"


def part_of(items: Sequence[Item], limit: int, offset: int = 0) -> Listing[Item]:
    return Listing(list(items[offset : offset + limit]), len(items))


def activity_of(row: Row) -> Activity:
    own = {name.partition(":")[2]: value for name, value in row.items() if ":" in name and value is not None}
    return Activity(**{name: value for name, value in row.items() if ":" not in name}, attributes=own)


def activity_counts(graph: Graph, entity: int) -> dict[str, ActivityCount]:
    rows = graph.fetch(sql_text("entities/activity_counts"), entity=entity)
    return {row.pop("activity_type"): ActivityCount(**row) for row in rows}


def activities_of(
    graph: Graph, entity: int, limit: int, offset: int = 0, activity_type: str | None = None
) -> list[Activity]:
    """Open ones first, then the newest."""
    sql = sql_text("entities/activities").format(
        columns=ACTIVITY_COLUMNS, dates=", ".join(map(identifier, _dated(graph)))
    )
    rows = graph.fetch(sql, entity=entity, type=activity_type, limit=limit, offset=offset)
    return [activity_of(row) for row in rows]


def timeline_of(graph: Graph, entity: int, limit: int, offset: int = 0) -> Listing[Moment]:
    """Every date that its activities have, the latest first."""
    dated = _dated(graph)
    moments = ", ".join(
        f"{{'place': {place}, 'at': {identifier(name)}::timestamp}}" for place, name in enumerate(dated)
    )
    sql = sql_text("entities/timeline").format(columns=ACTIVITY_COLUMNS, moments=moments)
    rows = graph.fetch(sql, entity=entity, updated=dated.index("updated_at"), limit=limit, offset=offset)
    total = _total(rows)
    return Listing(
        [Moment(row.pop("at"), dated[row.pop("place")].rpartition(":")[2], activity_of(row)) for row in rows], total
    )


def roles_of(graph: Graph, entity: int) -> list[str]:
    """Those in which it has a neighbour."""
    sql = "select distinct type, from_entity = $entity as is_outgoing from state.edges where $entity in (from_entity, to_entity)"
    held = [(row["type"], row["is_outgoing"]) for row in graph.fetch(sql, entity=entity)]
    return [role for key, role in ROLES.items() if key in held]


def contacts_of(graph: Graph, entity: int, role: str, limit: int, offset: int = 0) -> Listing[Contact]:
    """Its neighbours in one of the ROLES, or the companies of its `family`."""
    if role == "family":
        rows = graph.fetch(sql_text("entities/family"), entity=entity, limit=limit, offset=offset)
    else:
        kind, is_outgoing = next(key for key, name in ROLES.items() if name == role)
        here, there = ("from_entity", "to_entity") if is_outgoing else ("to_entity", "from_entity")
        sql = sql_text("entities/contacts").format(here=here, there=there)
        rows = graph.fetch(sql, entity=entity, type=kind, limit=limit, offset=offset)
    total, entities = _total(rows), [row["entity"] for row in rows]
    summaries = summaries_of(graph, [*entities, *(row.get("parent") for row in rows)])
    values = _values(graph, "person" if role == "people" else "company", entities)
    return Listing(
        [
            Contact(
                summaries[row["entity"]],
                values[row["entity"]],
                sources=row.get("sources", []),
                is_primary=row.get("is_primary", True),
                last_active=row.get("last_active"),
                parent=summaries.get(row.get("parent")),
            )
            for row in rows
        ],
        total,
    )


def _dated(graph: Graph) -> list[str]:
    columns = graph.fetch("describe state.activities")
    return [row["column_name"] for row in columns if row["column_type"] in ("DATE", "TIMESTAMP")]


def _values(graph: Graph, entity_type: str, entities: list[int]) -> dict[int, dict[str, Any]]:
    shown = "|".join(["entity", *TO_REACH, "open_tickets", "open_pipeline", "pipeline_currency"])
    sql = f"select columns('^({shown})$') from state.{entity_type}_values where {is_among('entity', entities)}"
    return {row.pop("entity"): row for row in graph.fetch(sql)}


def _total(rows: list[Row]) -> int:
    """Taken out of the rows, each of which has it."""
    return int(max((row.pop("total") for row in rows), default=0))
