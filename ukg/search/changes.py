"""Reading the change feed."""

from dataclasses import dataclass

from ukg.store import Graph


@dataclass(frozen=True)
class Change:
    cursor: int
    run: int
    change: str  # created, updated, merged, split or dropped
    entity_type: str
    rox_id: str
    other_rox_id: str | None  # what it was merged into, or the part that was split off it


def read_changes(graph: Graph, after: int = 0, limit: int = 1000) -> list[Change]:
    """The next changes, oldest first. Give the last one's `cursor` as `after` to go on."""
    page = graph.fetch(
        "select cursor from state.entity_changes where cursor > $after order by cursor limit $limit",
        after=after,
        limit=limit,
    )
    rows = graph.fetch(
        "from changes where cursor > $after and cursor <= $last order by cursor",
        after=after,
        last=page[-1]["cursor"] if page else after,
    )
    return [Change(**row) for row in rows]
