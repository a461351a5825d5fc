"""One writer at a time. Readers need no lock."""

import getpass
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

from filelock import FileLock, Timeout

from ukg.errors import UkgError
from ukg.model.project import Project

from .faults import explaining_full_disk

POLL_SECONDS = 0.01
DOOR_SECONDS = 0.1


class ProjectBusy(UkgError):
    pass


def current_user() -> str:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return getpass.getuser()
    return f"user {os.getuid()}"


@contextmanager
def hold_project(project: Project, purpose: str, on_wait: Callable[[str], None] | None = None) -> Iterator[None]:
    """Hold the project for `purpose`. If another does: tell `on_wait` and wait, or else raise ProjectBusy."""
    project.create_state()
    lock = FileLock(project.state / "writer.lock")
    holder = project.state / "writer.txt"
    # Whoever waits stands in this door, so that a stream cannot let go and come straight back in.
    door = FileLock(project.state / "door.lock")
    try:
        with door.acquire(timeout=DOOR_SECONDS, poll_interval=POLL_SECONDS):
            lock.acquire(blocking=False)
    except Timeout:
        holder.touch()
        message = f"The project is held by {holder.read_text() or 'another process'}."
        if on_wait is None:
            raise ProjectBusy(f"{message} Try again when it has finished.") from None
        on_wait(message)
        with door.acquire(poll_interval=POLL_SECONDS):
            lock.acquire(poll_interval=POLL_SECONDS)
    try:
        with explaining_full_disk(project.state):
            holder.write_text(f"{purpose} ({current_user()}, process {os.getpid()}, since {datetime.now():%H:%M:%S})")
            yield
    finally:
        lock.release()
