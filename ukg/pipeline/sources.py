"""Pulling every source, and refusing a run that would lose one."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from ukg.connectors import files_at
from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.model.runs import Options, Report, Runner
from ukg.settings import Settings
from ukg.store import read_graph
from ukg.store.runs import stored_versions
from ukg.system.batches import MOST_THREADS
from ukg.system.clock import now
from ukg.system.memory import is_short

from .erasures import require_erasures
from .extract import Pulled, pull
from .streamed import logged_versions, position_of

LARGE_BYTES, HELD_PER_BYTE = 400_000_000, 5


def pull_sources(
    project: Project, settings: Settings, options: Options, runner: Runner, report: Report
) -> dict[str, str]:
    """The version of each source's extract. One source's refusal does not stop the others, so that all are told."""
    before, filled = dict[str, str](), set[str]()
    if project.graph_file.exists():
        with read_graph(project) as graph:
            require_erasures(project, graph)
            before = stored_versions(graph)
            filled = {row["source"] for row in graph.fetch("from sources where records > 0")}
    refusals = [
        *_missing_sources(before, settings, options),
        *_fed_otherwise({source: before[source] for source in filled}, settings, options),
    ]
    versions = logged_versions(project, settings, before)
    wanted = [source for source in settings.sources if source not in versions]

    def pull_one(source: str) -> Pulled:
        version = before.get(source)
        return pull(project, settings, source, version if position_of(version) is None else None, options)

    # Files are read ahead, since one reader leaves cores idle. A retry reads them again.
    pool = ThreadPoolExecutor(1 if _are_large(project, settings) else MOST_THREADS)
    begun = {source: pool.submit(pull_one, source) for source in wanted if settings.sources[source].path}

    try:
        for source in wanted:
            try:
                pulled = runner(f"extract {source}", partial(extract, source, begun, pull_one))
            except UkgError as error:
                refusals.append(error)
            else:
                versions[source], report.read_at[source] = pulled.version, now().isoformat()
                report.notes += pulled.notes
    finally:
        pool.shutdown(cancel_futures=True)
    if refusals:
        raise refusals[0] if len(refusals) == 1 else UkgError("\n".join(map(str, refusals)))
    return {source: versions[source] for source in settings.sources}


def _are_large(project: Project, settings: Settings) -> bool:
    """Whether the sources' files would take too much memory if they were read at once."""
    size = 0
    for source in settings.sources.values():
        with suppress(UkgError, OSError):  # reading it says why
            size += (
                sum(file.path.stat().st_size for file in files_at(project.folder, source.path)) if source.path else 0
            )
    return size > LARGE_BYTES or is_short(size * HELD_PER_BYTE)


def extract(source: str, begun: dict[str, Future[Pulled]], pull_one: Callable[[str], Pulled]) -> Pulled:
    return begun.pop(source).result() if source in begun else pull_one(source)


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
