"""What follows a change to the graph: clearing old extracts away, and bringing its copies up to date."""

from contextlib import suppress
from functools import partial

from ukg import neo4j
from ukg.build import stored_versions
from ukg.errors import UkgError
from ukg.export import write_exports
from ukg.extract import prune_extracts
from ukg.project import Project
from ukg.run import Report, Runner
from ukg.settings import Settings
from ukg.store import read_graph
from ukg.stream import prune_log

RETRIES = 3


def kept_versions(project: Project) -> list[dict[str, str]]:
    """Each source's version in the graph, and in the one that a rollback returns to."""
    project.require_graph()
    if not project.graph_file.exists():
        return []
    with read_graph(project) as graph:
        kept = [stored_versions(graph)]
    with suppress(UkgError), read_graph(project, project.previous_graph_file) as graph:
        kept.append(stored_versions(graph))
    return kept


def prune(project: Project, settings: Settings | None = None) -> None:
    """Remove the extracts that no graph needs; and, given the settings of a run, streamed records too."""
    kept = kept_versions(project)
    prune_extracts(project, {pair for versions in kept for pair in versions.items()})
    if settings and kept:
        prune_log(project, settings, kept)


def deliver(project: Project, settings: Settings, runner: Runner, report: Report) -> None:
    """Write the `exports:` of these settings, and sync Neo4j."""
    export(project, settings, runner, report)
    publish(project, runner, report)


def export(project: Project, settings: Settings, runner: Runner, report: Report) -> None:
    if settings.exports:
        try:
            runner("export", partial(write_exports, project, settings))
        except (UkgError, OSError) as error:
            report.failures.append(f"The graph is stored, but its exports were not written. {error}")


def publish(project: Project, runner: Runner, report: Report) -> None:
    if not neo4j.is_configured(project):
        return
    try:
        report.notes.append(runner("publish", partial(neo4j.sync, project), retries=RETRIES))
    except UkgError as error:
        report.failures.append(f"The graph is stored, but Neo4j is behind. {error}")
