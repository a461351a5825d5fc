"""How far a destination is behind the graph."""

from datetime import datetime

from ukg.store import Graph


def behind_since(graph: Graph, run: int | None, *but_for: str) -> datetime | None:
    """When the oldest run ended that a destination at `run` lacks, leaving out some kinds of run."""
    sql = "select min(finished_at) as since from runs where run > $run and not list_contains($kinds::text[], kind)"
    since: datetime | None = graph.fetch(sql, run=run or 0, kinds=list(but_for))[0]["since"]
    return since
