"""Removing a person from every file that ukg keeps. Files are written anew, so no deleted row lingers."""

import shutil
from contextlib import suppress
from functools import partial
from typing import Literal

import polars as pl
from pydantic import BaseModel

from ukg import decisions, stream
from ukg.build import Plan, derive
from ukg.delivery import deliver, prune
from ukg.erasures import ERASED, ERASED_TEXT, Erasures, editing_erasures, holds_address, without_erased
from ukg.errors import UkgError
from ukg.extract import Version
from ukg.project import Project
from ukg.run import Report, Runner
from ukg.settings import Settings, load_settings
from ukg.store import Draft, draft_graph
from ukg.store.sqlite import rewrite_database

from .mentions import mark_mentions
from .person import KEY, Person
from .stored import (
    REPLACED,
    Stored,
    change_history,
    current_graph,
    keep_only_history,
    point_at,
    previous_graph,
    snapshots,
    streamed_sources,
    with_streamed,
)

FREE_TEXTS = {"decisions": ("note", "decided_by"), "undoings": ("undo_note", "undone_by")}


class Erasure(BaseModel):
    kind: Literal["erasure"] = "erasure"
    person: Person

    def carry_out(self, project: Project, runner: Runner) -> Report:
        runner("find mentions", partial(self._enter, project))
        runner("clear the stream", partial(self._clear_stream, project))
        if previous := previous_graph(project):
            runner("clear the previous graph", partial(_clear_previous, project, previous))
        else:
            project.previous_graph_file.unlink(missing_ok=True)
        self._clear_decisions(project)
        report = _rebuild(project, runner)
        while self._clear_decisions(project):  # somebody decided on them meanwhile
            report = _rebuild(project, runner)
        for log in decisions.log_file(project), stream.log_file(project):
            rewrite_database(log)
        self._clear_leftovers(project)
        deliver(project, _with_all_exports(project), runner, report)
        return report

    def _is_named_in(self, erasures: Erasures, texts: pl.Series) -> pl.Series:
        is_named = self.person.is_named_in(texts) | holds_address(erasures, texts)
        words = texts.str.extract_all(r"\w+:[^\s,;()]*\w")
        keys = [str(record) for record in self.person.records]
        return is_named | words.list.eval(pl.element().is_in(keys)).list.any().fill_null(False)

    def _enter(self, project: Project) -> None:
        with editing_erasures(project) as erasures:
            self.person.enter(erasures)
        for settings, source, snapshot in snapshots(project):
            with editing_erasures(project) as erasures:
                mark_mentions(erasures, self.person, settings, source, snapshot)

    def _clear_stream(self, project: Project) -> None:
        if not stream.log_file(project).exists():
            return
        requests = streamed_sources(project)
        with stream.open_log(project, write=True) as log, editing_erasures(project) as erasures:
            for source in log.positions():
                if source in requests:
                    stream.clear_log(log, requests[source], erasures, self.person.is_named_in)
                else:
                    log.forget_source(source)

    def _clear_decisions(self, project: Project) -> bool:
        """False if there was nothing to clear."""
        if not decisions.log_file(project).exists():
            return False
        erasures = Erasures.load(project)
        with decisions.open_log(project, write=True) as log:
            database = log.connection
            sides = (
                "select decision, entity_type, left_source, left_id from decisions union all "
                "select decision, entity_type, right_source, right_id from decisions where right_id is not null"
            )
            schema = {"decision": pl.Int64} | dict.fromkeys(["entity_type", "source", "source_id"], pl.String)
            named = pl.DataFrame(database.execute(sides).fetchall(), schema, orient="row")
            going = set(named.filter(_is_erased(erasures, named))["decision"])
            # A namesake's pinned name stays.
            pins = [
                pin for pin in log.select("verdict = 'pin'") if (pin.entity_type, pin.attribute) != ("person", "name")
            ]
            is_named = self._is_named_in(erasures, pl.Series([pin.value for pin in pins], dtype=pl.String))
            going |= {pins[position].decision for position in is_named.arg_true()}
            database.executemany("delete from decisions where decision = ?", [(each,) for each in going])
            for table, columns in FREE_TEXTS.items():
                for column in columns:
                    found = database.execute(f"select distinct {column} from {table}")
                    texts = pl.Series([text for (text,) in found], dtype=pl.String)
                    database.executemany(
                        f"update {table} set {column} = ? where {column} = ?",
                        [(ERASED_TEXT, text) for text in texts.filter(self._is_named_in(erasures, texts))],
                    )
            return database.total_changes > 0

    def _clear_leftovers(self, project: Project) -> None:
        prune(project)
        # Unfinished loads, and what a restore replaced.
        for folder in (*project.state.glob("extracts/*/loading"), *project.state.glob(REPLACED)):
            shutil.rmtree(folder)
        if project.last_attempt().get("outcome", "ok") != "ok":  # a refusal may quote a record
            project.attempt_file.unlink()
        for export in _with_all_exports(project).exports:
            for unfinished in (project.folder / export.to).glob(".*.partial"):
                unfinished.unlink()


def _with_all_exports(project: Project) -> Settings:
    """After a rollback, ukg.yaml may name exports that were written, and that the graph's settings lack."""
    settings = current_graph(project).settings
    exports = list(settings.exports)
    with suppress(UkgError):
        written = load_settings(project.settings_file).exports
        exports += [each for each in written if each not in exports and (project.folder / each.to).exists()]
    return settings.model_copy(update={"exports": exports})


def _clear_previous(project: Project, previous: Stored) -> None:
    """A rollback derives everything but history again, so only that is kept."""
    versions = _cleared_extracts(project, previous)
    with draft_graph(project, previous.file) as graph:
        keep_only_history(graph)
        _forget(project, graph)
        point_at(graph, "version", {previous.versions[source]: new for source, new in versions.items()})
        graph.publish(compact=True)


def _rebuild(project: Project, runner: Runner) -> Report:
    """With a new model, since the old one counted their name."""
    current, report = current_graph(project), Report()
    cleared = runner("clear the extracts", partial(_cleared_extracts, project, current))
    versions = with_streamed(project, current.settings, current.versions | cleared)
    with draft_graph(project) as graph:
        point_at(graph, "version", {current.versions[source]: new for source, new in cleared.items()})
        derive(project, graph, Plan("erase", current.settings, versions), runner, report, full=True)
        _forget(project, graph)
        runner("store", partial(graph.publish, compact=True))
    return report


def _cleared_extracts(project: Project, graph: Stored) -> dict[str, str]:
    versions = {}
    for source, version in graph.extracts(project):
        with editing_erasures(project) as erasures:
            snapshot = without_erased(erasures, graph.settings, source, version.snapshot())
        cleared = Version.create(version.folder.parent, snapshot, version.manifest()["settings"])
        versions[source] = cleared.folder.name
    return versions


def _forget(project: Project, graph: Draft) -> None:
    """With no record in its history, their rox_id can never be claimed again."""
    erasures = Erasures.load(project)

    def others(rows: pl.DataFrame) -> pl.DataFrame:
        if "successor_id" in rows:
            rows = rows.filter(~_is_erased(erasures, rows.with_columns(source_id="successor_id")))
        return rows.filter(~_is_erased(erasures, rows))

    change_history(graph, others)


def _is_erased(erasures: Erasures, rows: pl.DataFrame) -> pl.Series:
    rows = rows.select("source", *KEY).with_row_index()
    erased = [rows["index"].clear()]
    for (source,), keys in rows.group_by("source"):
        erased.append(keys["index"].filter(erasures.has_mark(str(source), ERASED, keys.select(KEY))))
    return rows["index"].is_in(pl.concat(erased).implode())
