"""A whole run: pull every source, build the graph, and publish it. `pipeline/steps.py` has the build's steps."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from ukg.admin.applying import apply_decisions_made_meanwhile
from ukg.admin.pending import take_project
from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.model.runs import Options, Report, Result, Runner, Summary, call_directly
from ukg.pipeline.build import build
from ukg.pipeline.context import Plan
from ukg.pipeline.delta.activities import is_new_day
from ukg.pipeline.delta.learning import is_waiting
from ukg.pipeline.extract import finish_loads
from ukg.pipeline.fingerprint import needs_rebuild
from ukg.pipeline.pruning import prune
from ukg.pipeline.sources import pull_sources
from ukg.pipeline.spark import require_spark
from ukg.publish.alerts import alerting
from ukg.publish.files import write_changes
from ukg.publish.step import publish
from ukg.publish.write_back import preview_writes, write_back
from ukg.search.totals import entity_totals, open_questions
from ukg.settings import Settings, load_settings
from ukg.store import Draft, read_graph
from ukg.store.decisions import has_unapplied_decisions
from ukg.store.runs import last_run, stored_versions
from ukg.system.memory import within_memory
from ukg.system.terminal import say_waiting

__all__ = ["Options", "Report", "run_pipeline"]


def run_pipeline(project: Project, options: Options = Options(), runner: Runner = call_directly) -> Report:
    """Raises UkgError if nothing was changed. With `report.failures`, the graph is stored all the same."""
    with alerting(project, is_dry=options.dry_run) as tracker:
        settings = load_settings(project.settings_file)
        tracker.at("start")
        report = Report(Summary(seconds=tracker.seconds), read_at=tracker.pulled)
        runner = _timed(tracker.around(runner), report)
        with _holding(project, settings, options), within_memory(settings.memory, project.state):
            plan = Plan("run", settings, pull_sources(project, settings, options, runner, report), options)
            if options.full or options.to or not _report_if_unchanged(project, plan, report):
                preview = partial(_write_changes, project, settings, options, report)
                build(project, plan, runner, report, preview)
            elif options.dry_run and settings.write_back:
                with read_graph(project) as graph:
                    preview_writes(project, graph, options, report)
            if not options.dry_run:
                finish_loads(project)
                write_back(project, settings, options, runner, report)  # first, so that exports hold its `writes`
                publish(project, settings, runner, report)
            tracker.attempt.run = report.summary.run
    return report


@contextmanager
def _holding(project: Project, settings: Settings, options: Options) -> Iterator[None]:
    """Be the project's only writer, and tidy up afterwards, however the run ends."""
    project.require_state(settings.project)
    project.require_graph()
    if options.engine == "spark":
        require_spark(options.master or settings.spark.master)
    if not options.dry_run:
        project.keep_private()
    try:
        with take_project(project, "a run", on_wait=say_waiting):
            try:
                yield
            finally:
                with suppress(UkgError, OSError):  # the next run tries again
                    prune(project, None if options.dry_run else settings)
    finally:
        apply_decisions_made_meanwhile(project)


def _report_if_unchanged(project: Project, plan: Plan, report: Report) -> bool:
    """Whether the graph needs no build. If so, the report describes it as it is."""
    settings, versions, options = plan.settings, plan.versions, plan.options
    if not project.graph_file.exists():
        return False
    with read_graph(project) as graph:
        if (
            needs_rebuild(graph, settings)
            or has_unapplied_decisions(project, graph)
            or (options.accept and is_waiting(graph))
            or graph.settings != settings
            or is_new_day(graph)
            or stored_versions(graph) != versions
        ):
            return False
        summary = report.summary
        summary.run, summary.questions = last_run(graph), open_questions(graph)
        summary.records = dict(graph.rows("sources", columns=["source", "records"]).iter_rows())
        summary.entities = {name: Counter(total=total) for name, total in entity_totals(graph).items()}
    report.notes.append("Nothing has changed since the last run.")
    return True


def _write_changes(project: Project, settings: Settings, options: Options, report: Report, graph: Draft) -> None:
    if settings.write_back:
        graph.settings = settings  # it may still have the last run's
        preview_writes(project, graph, options, report)
    if options.to:
        report.notes.append(write_changes(project, graph, Path(options.to)))


def _timed(runner: Runner, report: Report) -> Runner:
    def timed(name: str, work: Callable[[], Result]) -> Result:
        started = time.perf_counter()
        result = runner(name, work)
        report.summary.seconds[name] = round(time.perf_counter() - started, 3)
        return result

    return timed
