"""A streamed source as a build sees it: a version that is a position in the log, and an extract."""

from collections.abc import Mapping, Sequence

import polars as pl

from ukg.connectors import Extract, Request, roll_up_events, streamed_records, streamed_usage
from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.settings import Settings

from .log import Log, log_file, open_log

PREFIX = "stream:"


def position_of(version: str | None) -> int | None:
    """None unless it is the version of a streamed source."""
    return int(version.removeprefix(PREFIX)) if version and version.startswith(PREFIX) else None


def logged_versions(project: Project, settings: Settings, stored: Mapping[str, str]) -> dict[str, str]:
    """The version that the log holds of each streamed source. `stored` are the graph's, read before."""
    sources = [name for name, source in settings.sources.items() if source.is_streamed]
    if not sources:
        return {}
    with open_log(project) as log:
        positions = log.positions()
    for source in sources:
        if positions.get(source, 0) < (position_of(stored.get(source)) or 0):
            raise UkgError(
                f"{log_file(project)} is missing or older than the graph, and it is the only copy of the "
                f"records of {source}. Nothing was changed. Bring it back with `ukg restore`."
            )
    return {source: f"{PREFIX}{positions.get(source, 0)}" for source in sources}


def read_streamed(
    project: Project, settings: Settings, source: str, since: str | None
) -> tuple[Extract, pl.DataFrame | None]:
    """The extract; and, if it holds only what changed `since` a version, the keys that it speaks for."""
    request, after = Request(source, settings), position_of(since)
    with open_log(project) as log:
        if request.source.type == "usage":
            return streamed_usage(history_of(log, request), log.records(source), request), None
        rows = log.records(source, after or 0).unique("source_id", keep="last", maintain_order=True)
    extract = streamed_records(rows["json"].drop_nulls().to_list(), request)
    return extract, None if after is None else rows.select("entity_type", "source_id")


def roll_up(log: Log, request: Request) -> None:
    """Keep only counts, the latest traits and who met whom. The extract stays the same."""
    log.replace_events(request.name, history_of(log, request))


def prune_log(project: Project, settings: Settings, kept: Sequence[Mapping[str, str]]) -> None:
    """Forget what none of the graphs with the `kept` versions needs."""
    if not log_file(project).exists():
        return
    with open_log(project, write=True) as log:
        for name in log.positions():
            held = [at for versions in kept if (at := position_of(versions.get(name))) is not None]
            source = settings.sources.get(name)
            if source and source.is_streamed:
                if source.type == "file":
                    log.forget_deletions(name, min(held, default=0))
            elif not held:
                log.forget_source(name)


def history_of(log: Log, request: Request) -> Mapping[str, pl.DataFrame]:
    return roll_up_events(log.events(request.name), log.history(request.name), request)
