"""A run: pull every source, build the graph, and hand it on. `flows/` runs the same steps as tasks."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from ukg.attempts import attempting
from ukg.batches import MOST_THREADS
from ukg.build import Plan, build, needs_rebuild, stored_versions
from ukg.clock import now
from ukg.decisions import has_unapplied_decisions
from ukg.delivery import RETRIES, deliver, prune, publish
from ukg.erasures import require_erasures
from ukg.errors import UkgError
from ukg.extract import Pulled, finish_loads, pull
from ukg.operations import take_project
from ukg.project import Project
from ukg.run import Options, Report, Result, Runner, Summary, call_directly
from ukg.settings import Settings, load_settings
from ukg.spark import require_spark
from ukg.store import ProjectBusy, read_graph
from ukg.stream import logged_versions, position_of
from ukg.terminal import say_waiting

# A command must end even while people go on deciding. What it leaves, the next decision or run applies.
DECISION_ROUNDS = 3


def run_pipeline(project: Project, options: Options = Options(), runner: Runner = call_directly) -> Report:
    """Raises UkgError if nothing was changed. With `report.failures`, the graph is stored all the same."""
    with attempting(project, is_dry=options.dry_run) as tracker:
        settings = load_settings(project.settings_file)
        tracker.at("start")
        project.require_state(settings.project)
        project.require_graph()
        if not options.dry_run:
            project.keep_private()
        report = Report()
        try:
            with take_project(project, "a run", on_wait=say_waiting):
                try:
                    _run(project, settings, options, _timed(tracker.around(runner), report), report, tracker.pulled)
                    tracker.attempt.run = report.summary.run
                finally:
                    with suppress(UkgError, OSError):  # after a dry or stopped run too; the next one tries again
                        prune(project, None if options.dry_run else settings)
        finally:
            apply_decisions_made_meanwhile(project)
    return report


def apply_decisions(project: Project) -> Report | None:
    """Bring new decisions into the graph. None if the project is busy: whoever holds it applies them."""
    report = Report()
    # Looked at again after letting go, since a decision made just before that found the project busy.
    for _ in range(DECISION_ROUNDS):
        if not _plan_for_decisions(project):
            break
        try:
            with take_project(project, "decisions being applied"):
                if plan := _plan_for_decisions(project):
                    report = Report()
                    build(project, plan, call_directly, report)
                    publish(project, call_directly, report)
        except ProjectBusy:
            return None
    return report


def _run(
    project: Project, settings: Settings, options: Options, runner: Runner, report: Report, pulled: dict[str, str]
) -> None:
    before: dict[str, str] = {}
    filled: set[str] = set()
    is_current = False
    if project.graph_file.exists():
        with read_graph(project) as graph:
            require_erasures(project, graph)
            before = stored_versions(graph)
            filled = {row["source"] for row in graph.fetch("from sources where records > 0")}
            is_current = not needs_rebuild(graph, settings) and not has_unapplied_decisions(project, graph)
            is_current = is_current and graph.settings == settings
    if options.engine == "spark":
        require_spark(options.master or settings.spark.master)
    refusals = [
        *_missing_sources(before, settings, options),
        *_fed_otherwise({source: before[source] for source in filled}, settings, options),
    ]

    logged = logged_versions(project, settings, before)
    pulls: dict[str, Callable[[], Pulled]] = {
        source: partial(pull, project, settings, source, version if position_of(version) is None else None, options)
        for source in settings.sources
        for version in [before.get(source)]
        if source not in logged
    }
    for source, result in _pull_all(pulls, settings, runner):
        if isinstance(result, UkgError):
            refusals.append(result)
        else:
            logged[source], pulled[source] = result.version, now().isoformat()
            report.notes += result.notes
    if refusals:
        raise refusals[0] if len(refusals) == 1 else UkgError("\n".join(map(str, refusals)))
    versions = {source: logged[source] for source in settings.sources}
    if is_current and versions == before and not (options.full or options.to):
        _describe_unchanged(project, report)
    else:
        build(project, Plan("run", settings, versions, options), runner, report)
    if options.dry_run:
        return

    finish_loads(project)
    deliver(project, settings, runner, report)


def _pull_all(
    pulls: dict[str, Callable[[], Pulled]], settings: Settings, runner: Runner
) -> Iterator[tuple[str, Pulled | UkgError]]:
    """Each is a step of its own, in order, and one's refusal does not stop the others.

    Files are read ahead, since one reader leaves cores idle.
    """
    pool = ThreadPoolExecutor(MOST_THREADS)
    begun = {source: pool.submit(work) for source, work in pulls.items() if settings.sources[source].path}

    def finish(source: str) -> Pulled:
        return begun.pop(source).result() if source in begun else pulls[source]()

    try:
        for source in pulls:
            try:
                yield source, runner(f"extract {source}", partial(finish, source), retries=RETRIES)
            except UkgError as error:
                yield source, error
    finally:
        pool.shutdown(cancel_futures=True)


def _missing_sources(before: dict[str, str], settings: Settings, options: Options) -> Iterator[UkgError]:
    for source in options.allow_drop:
        if source not in settings.sources and source not in before:
            yield UkgError(f"--allow-drop {source}: there is no such source. Nothing was changed.")
    for source in sorted(before.keys() - settings.sources.keys() - set(options.allow_drop)):
        new = next((name for name in settings.sources if name not in before), "NEW")
        yield UkgError(
            f"The graph holds source `{source}`, which ukg.yaml no longer names. Nothing was changed. "
            f"If it was renamed, run `ukg source rename {source} {new}`. "
            f"To drop its records, run `ukg run --allow-drop {source}`."
        )


def _fed_otherwise(before: dict[str, str], settings: Settings, options: Options) -> Iterator[UkgError]:
    for source in before.keys() & settings.sources.keys() - set(options.allow_drop):
        if (was_streamed := position_of(before[source]) is not None) != settings.sources[source].is_streamed:
            change = "was streamed, and now has a" if was_streamed else "no longer has a"
            yield UkgError(
                f"Source `{source}` {change} `path` or `url`, so the records that it had would be dropped. "
                f"Nothing was changed. Mend ukg.yaml, or go ahead with `ukg run --allow-drop {source}`."
            )


def _describe_unchanged(project: Project, report: Report) -> None:
    with read_graph(project) as graph:
        (last,) = graph.fetch("select run from runs order by run desc limit 1")
        report.summary = Summary(
            run=last["run"],
            records={row["source"]: row["records"] for row in graph.fetch("from sources")},
            questions=graph.fetch("select count(*) as open from review")[0]["open"],
            seconds=report.summary.seconds,
        )
        totals = "select entity_type, count(*) as total from state.identities where is_live group by all order by all"
        report.summary.entities = {row["entity_type"]: Counter(total=row["total"]) for row in graph.fetch(totals)}
    report.notes.append("Nothing has changed since the last run.")


def _plan_for_decisions(project: Project) -> Plan | None:
    if not project.graph_file.exists():
        return None
    with read_graph(project) as graph:
        # After an import, the next run is what brings the graph and its decisions together.
        if graph.fact("settings") is None or graph.fact("needs_full_run") == "1":
            return None
        if not has_unapplied_decisions(project, graph):
            return None
        stored = stored_versions(graph)
        versions = stored | logged_versions(project, graph.settings, stored)
        return Plan("decision", graph.settings, versions, keep_model=True)


def apply_decisions_made_meanwhile(project: Project) -> None:
    with suppress(UkgError, OSError):  # they stay in the log, and the next run applies them or says why not
        apply_decisions(project)


def _timed(runner: Runner, report: Report) -> Runner:
    def timed(name: str, work: Callable[[], Result], *, retries: int = 0) -> Result:
        started = time.perf_counter()
        result = runner(name, work, retries=retries)
        report.summary.seconds[name] = round(time.perf_counter() - started, 3)
        return result

    return timed
