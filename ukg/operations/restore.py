"""Restoring a backup. The project is touched only once all of it has been unpacked and checked."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path

from ukg import neo4j
from ukg.build import last_run
from ukg.errors import UkgError
from ukg.local import flush
from ukg.project import Project
from ukg.run import Report, Runner
from ukg.store import explaining_full_disk, hold_project, read_graph

from .backup import USUAL_FOLDER, require_whole
from .pending import begin, finish_unless_busy, is_restoring
from .replacing import Restoring
from .stored import REPLACED
from .unpacking import staged, unpack

KEPT = {
    "decisions.sqlite": "Decisions made since the backup are kept.",
    "stream.sqlite": "Records streamed since the backup are kept.",
    "erasures.json": "People erased since the backup are erased again.",
}


def restore_backup(
    project: Project, file: Path | None, replace: bool, runner: Runner, on_wait: Callable[[str], None]
) -> Report:
    file = file or max((project.folder / USUAL_FOLDER).glob("ukg-*.zip"), default=None)
    if file is None or not file.is_file():
        raise UkgError(f"There is no backup at {file or USUAL_FOLDER}. Name one: `ukg restore FILE`.")
    if is_restoring(project):
        finish_unless_busy(project)
    if not replace and _is_in_order(project):
        raise UkgError(
            f"{project.folder} has a graph, so nothing was changed. To put the backup's in its place, and lose "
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
    with read_graph(project) as graph:
        report.notes.insert(0, f"Restored {file}. The graph is at run {last_run(graph)}.")
    if neo4j.is_configured(project):
        # It refuses to be synced from an older graph, which is no fault here.
        report.failures = [failure for failure in report.failures if "Neo4j" not in failure]
        report.notes.append("To make Neo4j follow this graph, run `ukg neo4j sync --force`.")
    return report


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
        backup.state.replace(project.state)
        flush(project.folder)
        return Report(notes=notes)
    # An operation that could not finish is given up, since this replaces what it was changing.
    with hold_project(project, "a restore", on_wait):
        shutil.rmtree(project.state / REPLACED, ignore_errors=True)
        restoring = Restoring.plan(project, backup)
        report = begin(project, restoring, runner)
    notes += [KEPT[name] for name in restoring.kept]
    if any((project.state / REPLACED).glob("*")):
        notes.append(f"What it replaced is in {project.state / REPLACED}, until the next restore or erasure.")
    return Report(notes=notes, failures=report.failures)
