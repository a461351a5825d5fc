"""What requests share, and what one request sees."""

import logging
import threading
import time
import weakref
from contextlib import ExitStack
from copy import copy
from functools import cached_property
from typing import Annotated

from fastapi import Depends, Request

from ukg.model.project import Project
from ukg.model.records import RecordKey
from ukg.pipeline.decisions.successors import lines_of
from ukg.review.members import Entities
from ukg.review.naming import keys_of
from ukg.review.queue import View, common_reasons
from ukg.review.remembering import latest_change
from ukg.store import Graph, read_graph, stamp_of
from ukg.stream.follower import Follower

from .applier import Applier
from .prepared import Preparer
from .workers import Workers

LOOKING_SECONDS = 120
NAMES_KEPT = 200


class Site:
    def __init__(self, project: Project, may_start_workers: bool = False) -> None:
        self.project = project
        self.workers = Workers(project, may_start_workers)
        self.applier = Applier(project, self.workers, self._latest_graph)
        self.follower = Follower(project, logging.getLogger("ukg").warning)
        self.preparer = Preparer(project, self.workers)
        self.skipped: dict[str, list[RecordKey]] = {}  # by reviewer
        self.called: dict[str, dict[RecordKey, str]] = {}  # by reviewer: the names in their latest questions
        self._looking: dict[str, tuple[RecordKey, float]] = {}
        self._opening = threading.Lock()
        self._opened: tuple[object, Graph] | None = None

    def graph(self) -> Graph:
        """The published graph. It stays open, and so warm, until a newer one is published."""
        # What a worker publishes, the applier opens and warms first. Until then, the log makes up the difference.
        opened = self._opened
        return opened[1] if opened and self.applier.is_delegated else self._latest_graph()

    def _latest_graph(self) -> Graph:
        with self._opening:
            version = stamp_of(self.project.graph_file)
            if not self._opened or self._opened[0] != version:
                closing = ExitStack()
                graph = copy(closing.enter_context(read_graph(self.project)))  # `closing` holds the original
                weakref.finalize(graph, closing.close)  # when the last request that reads it has ended
                if self.applier.is_delegated:
                    self._warm(graph)
                self._opened = version, graph
            return self._opened[1]

    def _warm(self, graph: Graph) -> None:
        """Read from the file what the next answers and questions will need."""
        records = [*(record for record, _ in list(self._looking.values())), *self.preparer.coming]
        keys_of(graph, [record.number for record in records])
        lines_of(graph, records)
        Entities(graph, records, [])
        View(self.project, graph).queue().next(records)
        common_reasons(graph)
        latest_change(graph)

    def note_looking(self, reviewer: str, record: RecordKey) -> None:
        self._looking[reviewer] = record, time.monotonic() + LOOKING_SECONDS

    def note_names(self, reviewer: str, names: dict[RecordKey, str]) -> None:
        earlier = [each for each in self.called.get(reviewer, {}).items() if each[0] not in names]
        self.called[reviewer] = dict([*earlier[-NAMES_KEPT:], *names.items()])

    def with_others(self, reviewer: str) -> list[RecordKey]:
        """The questions on other reviewers' screens, so that two are not given the same one."""
        looking = list(self._looking.items())
        return [record for name, (record, until) in looking if name != reviewer and until > time.monotonic()]


class Visit:
    """One request's reviewer, and its one view of the graph and the log."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.site: Site = request.app.state.site
        self.project = self.site.project
        self.reviewer: str = request.state.reviewer

    @cached_property
    def graph(self) -> Graph:
        return self.site.graph()

    @cached_property
    def view(self) -> View:
        return View(self.project, self.graph)


Visiting = Annotated[Visit, Depends()]
