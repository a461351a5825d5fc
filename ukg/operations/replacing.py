"""Putting an unpacked backup in the place of a state that exists."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from ukg import decisions, stream
from ukg.attempts import add_attempts, read_attempts
from ukg.delivery import prune
from ukg.erasures import Erasures, erasures_file
from ukg.errors import UkgError
from ukg.local import flush
from ukg.project import Project
from ukg.run import Report, Runner
from ukg.store import read_graph

from .erase import Erasure
from .person import describe, recognised
from .stored import REPLACED
from .unpacking import staged


class Restoring(BaseModel):
    """What people decided, streamed or erased since the backup stays."""

    kind: Literal["restore"] = "restore"
    kept: list[str]  # the files of .ukg that are newer than the backup's

    @classmethod
    def plan(cls, project: Project, backup: Project) -> "Restoring":
        with suppress(UkgError), read_graph(project) as graph, read_graph(backup) as restored:
            if graph.fact("store_id") != restored.fact("store_id"):
                return cls(kept=[erasures_file(project).name] * _has_more_erasures(project, backup))
        newer = {
            decisions.log_file(project): _has_more_decisions,
            stream.log_file(project): _has_more_streamed,
            erasures_file(project): _has_more_erasures,
        }
        return cls(kept=[file.name for file, has_more in newer.items() if has_more(project, backup)])

    def carry_out(self, project: Project, runner: Runner) -> Report:
        backup, replaced = staged(project), project.state / REPLACED
        if backup.state.exists():
            replaced.mkdir(exist_ok=True)
            for version in backup.state.glob("extracts/*/*"):
                shutil.rmtree(place := project.state / version.relative_to(backup.state), ignore_errors=True)
                place.parent.mkdir(parents=True, exist_ok=True)
                version.replace(place)
            if backup.graph_file.exists():  # it is moved last
                known = {attempt.started_at for attempt in read_attempts(project)}
                add_attempts(project, [attempt for attempt in read_attempts(backup) if attempt.started_at not in known])
                for name in ("decisions.sqlite", "stream.sqlite", "erasures.json", "previous.duckdb", "graph.duckdb"):
                    if name not in self.kept:
                        _put(backup.state / name, project.state / name, replaced / name)
            flush(project.state)
            shutil.rmtree(backup.folder)
        project.published_file.touch()
        project.attempt_file.unlink(missing_ok=True)
        prune(project)
        if erasures_file(project).name not in self.kept:
            return Report()
        person = describe(project, recognised(project, Erasures.load(project)), set())
        # The names of several people are known now, but every address that was personal is entered already.
        return Erasure(person=person.model_copy(update={"addresses": set()})).carry_out(project, runner)


def _put(given: Path, file: Path, aside: Path) -> None:
    """Doing it again changes nothing: `given` stays until the graph, which is last, has been moved."""
    is_log = file.suffix == ".sqlite"
    for part in filter(Path.exists, (file, file.with_name(f"{file.name}-wal"))):
        if not (copy := aside.with_name(part.name)).exists():
            shutil.copy(part, copy)
    if is_log:
        for suffix in "-wal", "-shm":
            file.with_name(file.name + suffix).unlink(missing_ok=True)
    if not given.exists():
        file.unlink(missing_ok=True)
    elif file.name == "graph.duckdb":
        file.with_suffix(".duckdb.wal").unlink(missing_ok=True)
        given.replace(file)
    else:
        shutil.copy(given, draft := given.with_name("next"))
        flush(draft)
        draft.replace(file)


def _has_more_decisions(project: Project, backup: Project) -> bool:
    with suppress(UkgError), decisions.open_log(project) as log, decisions.open_log(backup) as restored:
        log.select()  # refuses a damaged one
        ours, theirs = log.mark(), restored.mark()
        return ours.decision >= max(theirs.decision, 1) and ours.undoing >= theirs.undoing
    return False


def _has_more_streamed(project: Project, backup: Project) -> bool:
    with suppress(UkgError), stream.open_log(project) as log, stream.open_log(backup) as restored:
        ours = log.positions()
        is_whole = log.connection.execute("pragma quick_check").fetchall() == [("ok",)]
        return is_whole and bool(ours) and all(ours.get(name, 0) >= at for name, at in restored.positions().items())
    return False


def _has_more_erasures(project: Project, backup: Project) -> bool:
    with suppress(UkgError):
        ours, theirs = Erasures.load(project), Erasures.load(backup)
        return bool(ours.marks) and ours != theirs and (ours.key == theirs.key or not theirs.marks)
    return False
