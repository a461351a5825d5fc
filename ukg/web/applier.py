"""Applies stored decisions in the background, so that no page waits for the graph."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import wait

from ukg.admin.applying import apply_decisions
from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.model.runs import Report
from ukg.store import Graph
from ukg.store.decisions import has_unapplied_decisions

from .workers import Workers

# The reviewer's next page gets the processor first, and quick answers are applied together.
HEAD_START_SECONDS = 0.25
LOOK_SECONDS = 2
RETRY_SECONDS = 30
WATCH_SECONDS = 0.05


class Applier:
    def __init__(self, project: Project, workers: Workers, current_graph: Callable[[], Graph]) -> None:
        self._project = project
        self._workers = workers
        self._current_graph = current_graph
        self._woken = threading.Event()
        self._stopping = threading.Event()
        self._applying = threading.Lock()
        self._thread = threading.Thread(target=self._work, name="apply decisions", daemon=True)
        self.problem: str | None = None  # why the last attempt failed
        self.is_delegated = False  # whether a worker is applying now

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Apply what is stored, and end."""
        self._stopping.set()
        self._woken.set()
        self._thread.join()

    def wake(self) -> None:
        self._woken.set()

    def apply(self) -> bool:
        """Whether the graph then holds every decision that was stored before the call."""
        with self._applying:
            try:
                if not self._project.graph_file.exists() or not has_unapplied_decisions(
                    self._project, self._current_graph()
                ):
                    self.problem = None
                    return True
                if self._current_graph().fact("needs_full_run") == "1":
                    raise UkgError("They take effect with the next run, as does an import that is waiting.")
                report = self._apply_somewhere()
                self.problem = None
                for failure in report.failures if report else ():
                    logging.getLogger("ukg").warning(failure)
                self._current_graph()  # opened here, so that no page has to
                return report is not None
            except (UkgError, OSError) as error:
                self.problem = str(error)
            except Exception:
                logging.getLogger("ukg").exception("Applying decisions failed.")
                self.problem = "Something went wrong inside ukg. The server's log has the details."
            return False

    def _apply_somewhere(self) -> Report | None:
        # Tables that are cached for streaming stay up to date only through this process's own changes.
        if not self._workers.are_wanted or self._current_graph().cached:
            return apply_decisions(self._project)
        applying = self._workers.submit(_apply_as_worker, self._project)
        self.is_delegated = True
        try:
            while True:
                is_done = wait([applying], WATCH_SECONDS).done
                self._current_graph()
                if is_done:
                    return applying.result()
        finally:
            self.is_delegated = False

    def _work(self) -> None:
        while True:
            if self._woken.wait(RETRY_SECONDS if self.problem else LOOK_SECONDS):
                self._stopping.wait(HEAD_START_SECONDS)
            self._woken.clear()
            # Read after clearing: a stop that comes later leaves the worker woken.
            is_last = self._stopping.is_set()
            self.apply()
            if is_last:
                return


def _apply_as_worker(project: Project) -> Report | None:
    try:
        return apply_decisions(project)
    except UkgError as error:  # Some of its kinds cannot be made again from their message, as pickling would.
        raise UkgError(str(error)) from None
