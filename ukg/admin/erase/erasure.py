"""Removing a person from every file that ukg keeps. Files are written anew, so no deleted row lingers."""

import shutil
from contextlib import suppress
from functools import partial
from typing import Literal

import polars as pl
from pydantic import BaseModel

from ukg.admin.backup import USUAL_FOLDER
from ukg.admin.stored import (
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
from ukg.admin.unpacking import staged
from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.model.runs import Report, Runner, call_directly
from ukg.pipeline import streamed as stream
from ukg.pipeline.build import derive
from ukg.pipeline.context import Plan
from ukg.pipeline.erasures import Erasures, copy_erasures, editing_erasures, lost_values, without_erased
from ukg.pipeline.extract import Version
from ukg.pipeline.pruning import prune
from ukg.publish.neo4j.connection import LocalServer, address_of
from ukg.publish.step import export_files, sync_neo4j
from ukg.settings import Settings, load_settings
from ukg.store import Draft, decisions, draft_graph
from ukg.store.sqlite import rewrite_database

from .backups import backups_of, erase_in_backup
from .decisions import clear_decisions, is_erased
from .mentions import mark_mentions
from .person import Person

# Unfinished loads and backups, what a restore replaced, and errors that may quote a record.
LEFTOVERS = ("extracts/*/loading", "backing-up", REPLACED, "spark.log")
LISTED = 10


class Erasure(BaseModel):
    kind: Literal["erasure"] = "erasure"
    person: Person

    def carry_out(self, project: Project, runner: Runner) -> Report:
        report = self.change_state(project, runner)
        self._clear_backups(project, runner, report)
        local = LocalServer.of(project)
        export_files(project, _with_all_exports(project), runner, report)
        if not local or local.address != address_of(project):
            sync_neo4j(project, runner, report)
        if local:
            _clear_local_neo4j(project, runner, report)
        return report

    def change_state(self, project: Project, runner: Runner) -> Report:
        notes = runner("find mentions", partial(self._enter, project))
        runner("clear the stream", partial(self._clear_stream, project))
        if previous := previous_graph(project):
            runner("clear the previous graph", partial(_clear_previous, project, previous))
        else:
            project.previous_graph_file.unlink(missing_ok=True)
        if cleared := clear_decisions(project, self.person):
            notes.append(f"Removed or emptied {counted(cleared, 'decision')}, pins and notes included.")
        report = _rebuild(project, runner)
        while clear_decisions(project, self.person):  # somebody decided on them meanwhile
            report = _rebuild(project, runner)
        for log in decisions.log_file(project), stream.log_file(project):
            rewrite_database(log)
        self._clear_leftovers(project)
        report.notes[:0] = notes
        return report

    def _clear_backups(self, project: Project, runner: Runner, report: Report) -> None:
        def clear(backup: Project, person: Person) -> None:
            Erasure(person=person).change_state(backup, call_directly)

        shutil.rmtree(staged(project).folder, ignore_errors=True)  # of a restore that was killed
        cleared = 0
        for file in backups_of(project):
            try:
                runner(f"clear {file.name}", partial(erase_in_backup, project, file, self.person, clear))
                cleared += 1
            except (UkgError, PermissionError) as error:
                cause = str(error).split(" Nothing was changed")[0]
                report.failures.append(f"{file} is as it was, and may still hold them: delete it. {cause}")
        if cleared:
            report.notes.append(f"Rewrote {counted(cleared, 'backup')} in {USUAL_FOLDER}/ without them.")

    def _enter(self, project: Project) -> list[str]:
        """Gives what to tell of other records."""
        emptied, alike = set(), set()
        with editing_erasures(project) as erasures:
            self.person.enter(erasures)
        for settings, source, snapshot in snapshots(project):
            with editing_erasures(project) as erasures:
                alike |= mark_mentions(erasures, self.person, settings, source, snapshot)
                lost = lost_values(snapshot.extract, without_erased(erasures, settings, source, snapshot).extract)
            lost = lost.filter(pl.col("column") != "person_id")
            emptied |= {(source, *place) for place in lost.select("type", "source_id", "column").iter_rows()}
        notes = [f"Emptied {counted(len(emptied), 'value')} of other records and tickets."] * bool(emptied)
        if alike:
            listed = ", ".join(sorted(alike)[:LISTED]) + f" and {len(alike) - LISTED:,} more" * (len(alike) > LISTED)
            notes.append(f"Left alone, as a namesake's, a place's or a company's: {listed}.")
        return notes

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

    def _clear_leftovers(self, project: Project) -> None:
        prune(project)
        for pattern in LEFTOVERS:
            for path in project.state.glob(pattern):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        if project.last_attempt().get("outcome", "ok") != "ok":  # a refusal may quote a record
            project.attempt_file.unlink()
        for each in _with_all_exports(project).exports:
            for unfinished in (project.folder / each.to).glob(".*.partial"):
                unfinished.unlink()


def _clear_local_neo4j(project: Project, runner: Runner, report: Report) -> None:
    from ukg.publish.neo4j.rewriting import rewrite_store  # which loads the driver

    try:
        runner("rewrite Neo4j", partial(rewrite_store, project))
        report.notes.append("Rewrote the local Neo4j's store and logs without them. What you added there is kept.")
    except UkgError as error:
        report.failures.append(f"The local Neo4j still holds them. Mend this, and give the command again: {error}")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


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
        copy_erasures(project, graph)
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
            rows = rows.filter(~is_erased(erasures, rows.with_columns(source_id="successor_id")))
        return rows.filter(~is_erased(erasures, rows))

    change_history(graph, others)
