"""Restoring a backup. The project is touched only once all of it has been unpacked and checked."""

import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.model.runs import Report, Runner
from ukg.publish import neo4j
from ukg.store import explaining_full_disk, hold_project, read_graph
from ukg.store.decisions import recover_log
from ukg.store.runs import last_run
from ukg.system.local import flush

from .applying import apply_decisions_made_meanwhile
from .backup import USUAL_FOLDER, require_whole
from .pending import begin, finish_unless_busy, is_restoring
from .replacing import Restoring, move_feed_on
from .stored import REPLACED
from .unpacking import staged, unpack


def restore_backup(
    project: Project, file: Path | None, replace: bool, runner: Runner, on_wait: Callable[[str], None]
) -> Report:
    if is_restoring(project):
        finish_unless_busy(project)
    was_in_order = _is_in_order(project)
    recovered = [] if was_in_order else _recover_decisions(project, on_wait)
    if recovered and not (file or replace) and _is_in_order(project):
        return Report(notes=[*recovered, "Nothing else was damaged, so no backup was needed."])
    file = file or max((project.folder / USUAL_FOLDER).glob("ukg-*.zip"), default=None)
    if file is None or not file.is_file():
        raise UkgError(f"There is no backup at {file or USUAL_FOLDER}. Name one: `ukg restore FILE`.")
    if was_in_order and not replace:
        raise UkgError(
            f"{project.folder} has a graph, so nothing was changed. To return to the backup's, and undo "
            "the runs since, add --replace. Or restore into an empty folder with -C."
        )
    backup = staged(project)
    try:
        with explaining_full_disk(project.folder):
            runner("unpack", lambda: unpack(file, backup))
            report = _put_in_place(project, backup, runner, on_wait)
    finally:
        if not is_restoring(project):
            shutil.rmtree(backup.folder, ignore_errors=True)
    apply_decisions_made_meanwhile(project)
    with read_graph(project) as graph:
        report.notes[:0] = [f"Restored {file}. The graph is at run {last_run(graph)}.", *recovered]
    if neo4j.is_configured(project) and not report.summary.run:
        report.notes.append("To make Neo4j follow this graph, run `ukg neo4j sync --force`.")
    return report


def _recover_decisions(project: Project, on_wait: Callable[[str], None]) -> list[str]:
    """The graph holds a copy of the log. Should it be lost too, the one before the last run holds an older copy."""
    for file in project.graph_file, project.previous_graph_file:
        with suppress(UkgError), read_graph(project, file) as graph, hold_project(project, "a restore", on_wait):
            if (count := recover_log(project, graph)) is None:
                break
            return [
                (
                    f"The decision log was made again from the {count:,} decisions in {file.name}, and any later ones "
                    "are lost. Check the latest with `ukg review log`."
                )
            ]
    return []


def _is_in_order(project: Project) -> bool:
    """A state that is damaged or incomplete needs no --replace. A newer one does: another ukg can read it."""
    try:
        require_whole(project)
    except UkgError as error:
        return project.graph_file.exists() and not re.search("is (damaged|missing)", str(error))
    return True


def _put_in_place(project: Project, backup: Project, runner: Runner, on_wait: Callable[[str], None]) -> Report:
    notes = []
    if not project.settings_file.exists():
        backup.settings_file.replace(project.settings_file)
    elif project.settings_file.read_bytes() != backup.settings_file.read_bytes():
        notes.append("ukg.yaml differs from the backup's, and was left as it is.")
    if not project.state.exists():
        move_feed_on(backup, announce=False)
        backup.state.replace(project.state)
        flush(project.folder)
        return Report(notes=notes)
    # An operation that could not finish is given up, since this replaces what it was changing.
    with hold_project(project, "a restore", on_wait):
        restoring = Restoring.plan(project, backup, runner)
        shutil.rmtree(project.state / REPLACED, ignore_errors=True)
        report = begin(project, restoring, runner)
    report.notes[:0] = notes
    if any((project.state / REPLACED).glob("*.duckdb")):
        report.notes.append(f"What it replaced is in {project.state / REPLACED}, until the next restore or erasure.")
    return report
