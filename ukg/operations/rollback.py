"""Returning to the graph before the last run.

It is a new, full run over the earlier extracts, with the earlier settings, model and IDs. So run
numbers and the change feed only grow, and what was decided, erased or streamed since stays.
"""

import polars as pl

from ukg.build import Plan, derive, needs_rebuild, recipe
from ukg.delivery import deliver, prune
from ukg.errors import UkgError
from ukg.identify import read_history
from ukg.project import Project
from ukg.run import Report, Runner
from ukg.settings import Settings
from ukg.store import Draft, Graph, draft_graph, read_graph

from .stored import current_graph, previous_graph, with_streamed


def roll_back(project: Project, runner: Runner) -> Report:
    """The caller holds the project."""
    current, previous = current_graph(project), previous_graph(project)
    if previous is None:
        raise UkgError(
            "There is no graph from before the last run, so nothing was changed. A rollback goes back once, "
            "and never to before the first run. For an older graph, use `ukg restore`."
        )
    settings = _with_streams(previous.settings, current.settings)
    versions = with_streamed(project, settings, previous.versions)
    report = Report()
    with draft_graph(project) as graph:
        with read_graph(project, previous.file) as earlier:
            history = read_history(earlier, None)
            _take_model(graph, earlier, settings)
            added = graph.rows("sources").filter(pl.col("source").is_in(versions.keys() - previous.versions))
            graph.replace("sources", pl.concat([earlier.rows("sources"), added]))
        plan = Plan("rollback", settings, versions, keep_model=True, reverts_to=history)
        derive(project, graph, plan, runner, report, full=True)
        runner("store", graph.publish)
    previous.file.unlink()
    prune(project)
    deliver(project, current.settings, runner, report)
    return report


def _with_streams(earlier: Settings, current: Settings) -> Settings:
    """A stream that began since then stays, since its records were acknowledged."""
    begun = {
        name: source for name, source in current.sources.items() if source.is_streamed and name not in earlier.sources
    }
    types = {source.entity for source in begun.values()} - earlier.entities.keys()
    entities = {
        name: rules.model_copy(update={"survivorship": {}}) for name, rules in current.entities.items() if name in types
    }
    return earlier.model_copy(update={"sources": earlier.sources | begun, "entities": earlier.entities | entities})


def _take_model(graph: Draft, earlier: Graph, settings: Settings) -> None:
    """With what else the earlier graph had learnt. A model that cannot be used is trained again."""
    for table in ("state.frequencies", "state.successors"):
        graph.replace(table, earlier.rows(table))
    for name in ("model", "drift_left", "decisions_taught"):
        graph.set_fact(name, earlier.fact(name) or "")
    is_usable = not needs_rebuild(earlier, earlier.settings) and settings.entities == earlier.settings.entities
    graph.set_fact("recipe", recipe(settings) if is_usable else "")
