"""Neo4j follows the stream in the background, so that the next batch need not wait for it."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from ukg.errors import TransientError, UkgError
from ukg.model.project import Project
from ukg.publish import neo4j

# After a refusal, unless the settings change. A wrong password with every batch would keep the user locked out.
PAUSE_SECONDS = 60


class Follower:
    def __init__(self, project: Project, say: Callable[[str], None]) -> None:
        self._project = project
        self._say = say
        self._thread = ThreadPoolExecutor(1, "follow in Neo4j")
        self._latest: Future[None] | None = None
        self._failure: str | None = None
        self._refused_at: neo4j.Address | None = None
        self._paused_until = 0.0

    @property
    def is_behind(self) -> bool:
        return self._failure is not None

    def wake(self) -> None:
        """A sync sends everything since the last, so one that is still waiting will do."""
        if self._latest and not (self._latest.running() or self._latest.done()):
            return
        if neo4j.is_configured(self._project):
            self._latest = self._thread.submit(self._sync)

    def wait(self) -> None:
        if self._latest:
            self._latest.result()

    def _sync(self) -> None:
        address = neo4j.address_of(self._project)
        if address == self._refused_at and time.monotonic() < self._paused_until:
            return
        try:
            neo4j.sync(self._project)
        except UkgError as error:
            if str(error) != self._failure:
                self._say(f"The records are stored, but Neo4j is behind. {error}")
            self._failure = str(error)
            if not isinstance(error, TransientError):
                self._refused_at, self._paused_until = address, time.monotonic() + PAUSE_SECONDS
        else:
            if self.is_behind:
                self._say("Neo4j has caught up.")
            self._failure, self._paused_until = None, 0.0
