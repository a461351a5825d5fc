"""What is worked out once for each published graph, which never changes."""

from ukg.store import Graph, once_a_graph


@once_a_graph
def latest_run(graph: Graph) -> tuple[int, str]:
    """Its number and its ID."""
    rows = graph.fetch("select run, run_id from runs order by run desc limit 1")
    return (rows[0]["run"], rows[0]["run_id"]) if rows else (0, "")


@once_a_graph
def latest_change(graph: Graph) -> int:
    """The last run that did more than apply decisions."""
    return int(graph.fetch("select coalesce(max(run), 0) as run from runs where kind <> 'decision'")[0]["run"])


@once_a_graph
def latest_training(graph: Graph) -> str | None:
    """The ID of the last full run, since no other trains."""
    rows = graph.fetch("select run_id from runs where is_full order by run desc limit 1")
    return rows[0]["run_id"] if rows else None
