"""Neo4j follows the stream in the background, so that the next batch need not wait for it."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from ukg import neo4j
from ukg.errors import UkgError
from ukg.project import Project


class Follower:
    def __init__(self, project: Project, say: Callable[[str], None]) -> None:
        self._project = project
        self._say = say
        self._thread = ThreadPoolExecutor(1, "follow in Neo4j")
        self._latest: Future[None] | None = None
        self.is_behind = False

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
        try:
            neo4j.sync(self._project)
        except UkgError as error:
            if not self.is_behind:
                self._say(f"The records are stored, but Neo4j is behind. {error}")
            self.is_behind = True
        else:
            if self.is_behind:
                self._say("Neo4j has caught up.")
            self.is_behind = False
