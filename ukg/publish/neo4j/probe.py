"""Asking Neo4j what it holds, without changing it."""

from ukg.model.project import Project
from ukg.store import Graph

from .connection import address_of
from .database import open_session
from .receipt import Receipt
from .syncing import project_id
from .writer import MARKER


def held_run(project: Project, graph: Graph) -> int | None:
    """The last of the graph's runs that Neo4j holds whole. Raises UkgError if it does not answer."""
    address = address_of(project)
    assert address
    with open_session(address) as session:
        cypher = f"MATCH (it:{MARKER} {{ukg_project: $project}}) RETURN it.stamp, it.run"
        markers = session.run(cypher, project=project_id(graph)).values()
    receipt = Receipt.load(project, address)
    if not (receipt and graph.fetch("from runs where run_id = $run_id", run_id=receipt.run_id)):
        return None
    # A sync of a later run may be under way.
    return receipt.run if any(stamp == receipt.stamp or run > receipt.run for stamp, run in markers) else None
