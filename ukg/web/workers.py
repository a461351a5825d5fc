"""Slow work that no page waits for. Beside a large graph it goes to other processes, which give way to the pages."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from ukg.model.project import Project
from ukg.store import stamp_of

LARGE_GRAPH_BYTES = 50_000_000  # with less, the work is over before a process would have started
PROCESSES = 2  # one applies decisions while the other prepares questions
NICENESS = 10
Result = TypeVar("Result")


class Workers:
    def __init__(self, project: Project, may_start: bool) -> None:
        """A new process imports the program's main module again, which only ukg's own is known to bear."""
        self._project, self._may_start = project, may_start
        self._pool: ProcessPoolExecutor | None = None
        self._starting = threading.Lock()

    @property
    def are_wanted(self) -> bool:
        stamp = stamp_of(self._project.graph_file)
        return self._may_start and stamp is not None and stamp[-1] >= LARGE_GRAPH_BYTES

    def submit(self, work: Callable[..., Result], *arguments: Any) -> Future[Result]:
        with self._starting:
            try:
                return (self._pool or self._start()).submit(work, *arguments)
            except BrokenProcessPool:  # one was killed, as for want of memory
                return self._start().submit(work, *arguments)

    def stop(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _start(self) -> ProcessPoolExecutor:
        self._pool = ProcessPoolExecutor(PROCESSES, multiprocessing.get_context("spawn"), _begin)
        return self._pool


def _begin() -> None:
    import psutil

    # Ctrl-C reaches the whole group, and the server still has its last decisions to apply.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if psutil.LINUX:  # where each thread has a priority of its own, and imports have started some
        for thread in psutil.Process().threads():
            os.setpriority(os.PRIO_PROCESS, thread.id, max(NICENESS, os.nice(0)))
    threading.Thread(target=_end_with_server, daemon=True).start()


def _end_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)
