"""Operations that change several files. Each is written down first, and can be done again from the start.

So whoever holds the project after a crash finishes it.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from ukg.connectors import write_json
from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.model.runs import Report, Runner, call_directly
from ukg.store import ProjectBusy, damaged, explaining_full_disk, hold_project
from ukg.system.local import flush

from .erase.erasure import Erasure
from .rename import Renaming
from .replacing import Restoring

Operation = Annotated[Erasure | Renaming | Restoring, Field(discriminator="kind")]


@contextmanager
def take_project(project: Project, purpose: str, on_wait: Callable[[str], None] | None = None) -> Iterator[None]:
    """`hold_project`, with no operation left half done."""
    with hold_project(project, purpose, on_wait):
        if project.pending_file.exists():
            try:
                operation: Operation = TypeAdapter(Operation).validate_json(project.pending_file.read_bytes())
            except ValidationError:
                raise damaged(project.pending_file) from None
            print(f"Finishing the interrupted {operation.kind}.", file=sys.stderr)
            for failure in _finish(project, operation, call_directly).failures:
                print(failure, file=sys.stderr)
        yield


def is_restoring(project: Project) -> bool:
    with suppress(FileNotFoundError, ValidationError):
        return bool(Restoring.model_validate_json(project.pending_file.read_bytes()))
    return False


def finish_unless_busy(project: Project) -> None:
    with suppress(ProjectBusy), take_project(project, "an interrupted operation"):
        pass


def begin(project: Project, operation: Operation, runner: Runner) -> Report:
    """The caller holds the project."""
    write_json(project.pending_file, operation.model_dump(mode="json"))
    return _finish(project, operation, runner)


def _finish(project: Project, operation: Operation, runner: Runner) -> Report:
    try:
        with explaining_full_disk(project.state):
            report = operation.carry_out(project, runner)
    except UkgError as error:
        raise UkgError(
            f"The {operation.kind} is not finished. The next command goes on with it, once this is mended: {error}"
        ) from error
    project.pending_file.unlink()
    flush(project.state)
    return report
