"""Bringing Neo4j up to date with the published graph, and asking how far it is."""

from collections import Counter
from itertools import chain

import polars as pl
from filelock import FileLock

from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.store import Graph, read_graph
from ukg.store.runs import is_folded

from .compare import Wanted, reconcile
from .connection import SETTINGS, Address, address_of
from .counts import check_counts
from .cypher import Nodes
from .database import open_session
from .notes import place_notes
from .ownership import labelled, own_properties
from .receipt import Receipt, server_name
from .schema import create_constraints, create_indexes
from .scope import touched_since
from .wanted import RELATIONSHIP_TYPES, WantedGraph
from .writer import MARKER, Writer

NO_RUN = "This project has had no run yet. Run `ukg run` first."


def sync(project: Project, *, check_values: bool, force: bool, address: Address | None = None) -> str:
    if (address := address or address_of(project)) is None:
        missing = ", ".join(name for name in SETTINGS if name not in project.environment())
        raise UkgError(
            f"No Neo4j is configured: {missing} not set. "
            "Run `ukg neo4j start` for a local one, or put your own server's settings in .env."
        )
    if not project.graph_file.exists():
        raise UkgError(NO_RUN)
    with (
        FileLock(project.state / "neo4j-sync.lock"),
        read_graph(project) as graph,
        open_session(address) as session,
    ):
        if not (runs := graph.fetch("select run, run_id from runs order by run desc limit 1")):
            raise UkgError(NO_RUN)
        run, run_id = runs[0]["run"], runs[0]["run_id"]
        writer = Writer(session, _project_id(graph), str(project.folder), run, run_id)
        receipt = Receipt.load(project, address)
        if receipt and not (receipt.stamp == writer.stamp and _has_run(graph, receipt.run, receipt.run_id)):
            receipt = None
        is_ours = bool(receipt) or _descends_from_marker(graph, writer, force)

        properties = labelled(graph.settings)
        writer.properties = properties | RELATIONSHIP_TYPES
        is_same_shape = writer.facts.get("properties") == properties
        scope = touched_since(graph, writer, receipt.run) if receipt and is_same_shape and not check_values else None
        repair = ""
        if receipt and scope:
            reconcile(writer, WantedGraph(graph, scope).parts(), check_values=False)
            place_notes(graph, writer)
            differences, foreign = check_counts(graph, writer, receipt.foreign)
            repair = differences and f" Its counts were off ({differences})."
        if repair or not scope:
            _compare_everything(project, graph, writer, check_values, claim=not is_ours)
            differences, foreign = check_counts(graph, writer, {})
        if differences:
            raise UkgError(
                f"Neo4j's counts differ from the graph's even after a repair: {differences}. "
                "Stop whatever else changes ukg's nodes, then run `ukg neo4j sync`."
            )
        Receipt(server_name(address), run, run_id, writer.stamp, foreign).save(project)
    return _describe(writer) + repair


def held_run(project: Project, graph: Graph) -> int | None:
    """The last of the graph's runs that Neo4j holds whole. It writes nothing, and raises UkgError with no answer."""
    address = address_of(project)
    assert address
    with open_session(address) as session:
        cypher = f"MATCH (it:{MARKER} {{ukg_project: $project}}) RETURN it.stamp, it.run"
        markers = session.run(cypher, project=_project_id(graph)).values()
    receipt = Receipt.load(project, address)
    if not (receipt and _has_run(graph, receipt.run, receipt.run_id)):
        return None
    # A sync of a later run may be under way.
    return receipt.run if any(stamp == receipt.stamp or run > receipt.run for stamp, run in markers) else None


def _project_id(graph: Graph) -> str:
    """The end of the store's random ID: short, since every node and index entry holds it."""
    return str(graph.fact("store_id"))[-12:]


def _has_run(graph: Graph, run: int, run_id: str) -> bool:
    return bool(graph.fetch("select run from runs where run = $run and run_id = $run_id", run=run, run_id=run_id))


def _descends_from_marker(graph: Graph, writer: Writer, force: bool) -> bool:
    """False for an empty database, or for one that is taken over by force."""
    if (marker := writer.marker) is None:
        return False
    descends = _has_run(graph, marker.run, marker.run_id) or is_folded(graph, marker.run)
    if not (descends or force):
        raise UkgError(
            f"Neo4j holds run {marker.run} of this project, written from {marker.folder}, and this folder "
            "does not have that run: it is a stale or diverged copy. Neo4j is unchanged. Sync from the "
            "current copy, or, if this one is now the real one (a restored backup), run `ukg neo4j sync --force`."
        )
    return descends


def _compare_everything(project: Project, graph: Graph, writer: Writer, check_values: bool, *, claim: bool) -> None:
    properties = labelled(graph.settings)
    other_labels = create_constraints(writer, list(properties))
    writer.commit(even_if_empty=claim)
    former_labels = own_properties(project, writer, properties, other_labels)
    nothing = pl.DataFrame(schema={"ukg_key": pl.Int64})
    former = (Wanted(Nodes(label), nothing, None) for label in former_labels)
    reconcile(writer, chain(former, WantedGraph(graph, None).parts()), check_values=check_values)
    writer.set_fact("properties", properties)
    place_notes(graph, writer)
    create_indexes(writer, graph.settings)


def _describe(writer: Writer) -> str:
    def amounts(counts: Counter[str]) -> str:
        return " and ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in sorted((+counts).items()))

    done = [
        f"{verb} {amounts(counts)}"
        for verb, counts in (("wrote", writer.written), ("removed", writer.removed))
        if counts.total()
    ]
    return f"Neo4j: {', '.join(done)}." if done else "Neo4j is up to date: nothing to write."
