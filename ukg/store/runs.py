"""What the graph says of its runs."""

from ukg.store import Graph


def stored_versions(graph: Graph) -> dict[str, str]:
    return dict(graph.rows("sources", columns=["source", "version"]).iter_rows())


def last_run(graph: Graph) -> int:
    return graph.rows("runs", columns=["run"]).max().item() or 0
