"""Taking in a batch: log it, build, and answer from the published graph."""

from collections.abc import Callable
from dataclasses import dataclass, field

import polars as pl

from ukg.build import Plan, build, recipe, stored_versions
from ukg.connectors import Request
from ukg.errors import UkgError
from ukg.pipeline import apply_decisions_made_meanwhile
from ukg.project import Project
from ukg.run import Report, call_directly
from ukg.settings import Settings, load_settings
from ukg.settings.base import nearest
from ukg.store import Graph, hold_project, read_graph

from .answers import answer_lines, last_run, moved_lines
from .extracts import logged_versions, roll_up
from .follower import Follower
from .lines import Line, Refusal, accept
from .log import Log, open_log

ROLL_UP_EVENTS = 5_000


class NotStreamed(UkgError):
    pass


@dataclass(frozen=True)
class Outcome:
    answers: list[str] = field(default_factory=list)  # each good line, with `resolved`
    moved: list[str] = field(default_factory=list)  # earlier records whose entity changed
    refusals: list[Refusal] = field(default_factory=list)


class Intake:
    """One source's way into the graph. `say` is told of waits, retraining and Neo4j's troubles."""

    def __init__(self, project: Project, source: str, say: Callable[[str], None], follower: Follower) -> None:
        self._project = project
        self._source = source
        self._say = say
        self._follower = follower
        self._written = load_settings(project.settings_file)
        _require_streamed(self._written, source)
        project.require_state(self._written.project)
        self._seen_file = self._graph_file()
        self._seen_run = 0
        if self._seen_file:
            with read_graph(project) as graph:
                self._seen_run = last_run(graph)
                if recipe(self._settings_for(graph)) != recipe(self._written):
                    say("ukg.yaml has changed. Until the next `ukg run`, the last run's settings apply.")

    def take(self, lines: list[Line]) -> Outcome:
        """With no lines, it only tells what others have changed."""
        if not lines and self._graph_file() == self._seen_file:
            return Outcome()
        request = Request(self._source, self._plan()[0].settings)
        rows, refusals = accept(lines, request)
        if len(rows):
            with open_log(self._project, write=True) as log:
                _store(log, request, rows)
            self.catch_up()
        self._seen_file = self._graph_file()
        if not self._seen_file:
            return Outcome(refusals=refusals)
        with read_graph(self._project) as graph:
            answers = answer_lines(graph, self._source, rows)
            moved = moved_lines(self._project, graph, request, self._seen_run, rows)
            self._seen_run = last_run(graph)
        return Outcome(answers, moved, refusals)

    def catch_up(self) -> None:
        """Bring into the graph whatever the log holds."""
        with hold_project(self._project, f"the stream of {self._source}", self._say_waiting):
            plan, is_due = self._plan()
            if is_due:
                build(self._project, plan, call_directly, report := Report())
                for note in report.notes:
                    self._say(note)
        self._follower.wake()
        apply_decisions_made_meanwhile(self._project)

    def _plan(self) -> tuple[Plan, bool]:
        """The next build, and whether the log holds anything for it."""
        settings, stored = self._written, {}
        if self._project.graph_file.exists():
            with read_graph(self._project) as graph:
                settings, stored = self._settings_for(graph), stored_versions(graph)
        versions = stored | logged_versions(self._project, settings, stored)
        return Plan("stream", settings, versions), versions != stored

    def _settings_for(self, graph: Graph) -> Settings:
        """Changed settings wait for a run and its guards. A new streamed source alone need not."""
        if graph.fact("needs_full_run") == "1":
            raise UkgError("An import is waiting. Run `ukg run`, then stream again.")
        stored, written = graph.settings, self._written
        if self._source in stored.sources and stored.sources[self._source].is_streamed:
            return stored
        known = {
            name: source
            for name, source in written.sources.items()
            if name in stored.sources or not source.is_streamed
        }
        if recipe(written.model_copy(update={"sources": known})) != recipe(stored):
            raise UkgError("ukg.yaml has changed since the last run. Run `ukg run`, then stream again.")
        return written

    def _graph_file(self) -> tuple[int, int] | None:
        if not self._project.graph_file.exists():
            return None
        file = self._project.graph_file.stat()
        return file.st_ino, file.st_mtime_ns

    def _say_waiting(self, holder: str) -> None:
        if "held by the stream" not in holder:
            self._say(f"{holder} The records are kept, and will be answered when it has finished.")


def _require_streamed(settings: Settings, source: str) -> None:
    if source not in settings.sources:
        raise NotStreamed(f"ukg.yaml has no source `{source}`. {nearest(source, settings.sources)}")
    if not settings.sources[source].is_streamed:
        raise NotStreamed(
            f"`{source}` is read by `ukg run`. Only a `file` or `usage` source with neither `path` nor `url` "
            "is streamed. Add one to ukg.yaml."
        )


def _store(log: Log, request: Request, rows: pl.DataFrame) -> None:
    source, position = request.name, log.advance(request.name)
    latest = rows.drop_nulls("source_id").unique(
        ["entity_type", "source_id"], keep="last", maintain_order=True
    )
    latest = latest.with_columns(pl.when(~pl.col("is_deleted")).then("json"))
    if request.source.type == "file":
        log.put_records(source, position, latest)
        return
    log.put_records(source, position, latest.filter("is_deleted"))
    log.remove_records(source, latest.filter(is_deleted=False))  # an event brings a deleted record back
    log.add_events(source, rows.filter(is_deleted=False)["json"])
    if log.count_events(source) >= ROLL_UP_EVENTS:
        roll_up(log, request)
