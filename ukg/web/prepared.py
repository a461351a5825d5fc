"""Questions are made ready while those before are being read, since each takes some thirty queries."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from ukg.model.project import Project
from ukg.model.records import RecordKey
from ukg.review.comparison import Comparison, clashes_among, compare
from ukg.review.evidence import Evidence, evidence_on
from ukg.review.naming import keys_of
from ukg.review.queue import Question, Queue
from ukg.review.remembering import latest_run
from ukg.review.scoring import matcher_for
from ukg.store import Graph, read_graph
from ukg.system.database import is_among, sql_text

from .workers import Workers

KEPT = 200
AHEAD, AHEAD_WITH_WORKERS = 2, 24
BATCH = 6  # scoring takes about as long for so many as for one

Pairs = tuple[tuple[RecordKey, RecordKey], ...]  # an entity's questions, without the scores that each answer may move


@dataclass(frozen=True)
class Prepared:
    comparison: Comparison
    candidates: list[Evidence]
    clashes: list[tuple[int, int, str]]  # two candidates' numbers, and what stands between them
    verdicts: list[object]  # between the candidates
    run: int
    run_id: str
    checked: str  # the ID of a run after which it is known to hold

    def holds_in(self, graph: Graph) -> bool:
        if self.checked == latest_run(graph)[1]:
            return True
        shown = self.comparison.entities
        sql = sql_text("review/is_untouched")
        sql = sql.format(shown=is_among("entity", shown), shown_as_other=is_among("other_entity", shown))
        is_untouched = graph.fetch(sql, run=self.run, run_id=self.run_id)[0]["is_untouched"]
        return bool(is_untouched) and self.verdicts == _verdicts(graph, self.comparison)


class Preparer:
    def __init__(self, project: Project, workers: Workers) -> None:
        self._project, self._workers = project, workers
        self._kept = OrderedDict[Pairs, Prepared]()
        self._keeping = threading.Lock()
        # Or quick page loads would all prepare the same questions at once, and hold up every other page.
        self._looking_ahead = threading.Lock()
        self.coming: list[RecordKey] = []  # the records of the next few questions

    def prepare(self, graph: Graph, questions: list[Question]) -> Prepared:
        """The questions are those of one entity, which is on the left of each."""
        pairs = _pairs(questions)
        prepared = self._keep(_renewed(graph, {pairs: self._kept.get(pairs)}))[pairs]
        scored = zip(prepared.candidates, questions, strict=True)
        return replace(prepared, candidates=[evidence.scored(question.score) for evidence, question in scored])

    def look_ahead(self, graph: Graph, queue: Queue, passed_over: list[RecordKey]) -> None:
        if not self._looking_ahead.acquire(blocking=False):
            return
        try:
            is_delegated = self._workers.are_wanted
            coming = [*map(_pairs, queue.coming(passed_over, AHEAD_WITH_WORKERS if is_delegated else AHEAD))]
            self.coming = [record for pairs in coming[:BATCH] for pair in pairs for record in pair]
            # The very next cannot wait for a worker to start.
            self._keep(_renewed(graph, {pairs: None for pairs in coming[:1] if pairs not in self._kept}))
            kept = ((pairs, self._kept.get(pairs)) for pairs in coming)
            due = ((pairs, old) for pairs, old in kept if not old or old.checked != latest_run(graph)[1])
            while batch := dict(islice(due, BATCH)):
                if is_delegated:
                    self._keep(self._workers.submit(_renewed_in, self._project, batch).result())
                else:
                    self._keep(_renewed(graph, batch))
        finally:
            self._looking_ahead.release()

    def _keep(self, made: dict[Pairs, Prepared]) -> dict[Pairs, Prepared]:
        with self._keeping:
            for pairs, prepared in made.items():
                self._kept[pairs] = prepared
                self._kept.move_to_end(pairs)
            while len(self._kept) > KEPT:
                self._kept.popitem(last=False)
        return made


def _pairs(questions: Sequence[Question]) -> Pairs:
    return tuple(question.records for question in questions)


def _renewed_in(project: Project, kept: dict[Pairs, Prepared | None]) -> dict[Pairs, Prepared]:
    with read_graph(project) as graph:
        # A run may have dropped some of the records since they were chosen.
        present = keys_of(graph, [record.number for pairs in kept for pair in pairs for record in pair]).values()
        return _renewed(graph, {pairs: old for pairs, old in kept.items() if set(present).issuperset(chain(*pairs))})


def _renewed(graph: Graph, kept: dict[Pairs, Prepared | None]) -> dict[Pairs, Prepared]:
    """Each as it is if it still holds, and otherwise made anew."""
    run, run_id = latest_run(graph)
    made = {pairs: replace(old, checked=run_id) for pairs, old in kept.items() if old and old.holds_in(graph)}
    for entity_type in {pairs[0][0].entity_type for pairs in kept if pairs not in made}:
        own = [pairs for pairs in kept if pairs not in made and pairs[0][0].entity_type == entity_type]
        evidence = iter(evidence_on(matcher_for(graph, entity_type), [*chain(*own)]))
        for pairs in own:
            candidates = [right for _, right in pairs]
            comparison = compare(graph, [pairs[0][0], *candidates])
            clashes, verdicts = clashes_among(graph, candidates), _verdicts(graph, comparison)
            made[pairs] = Prepared(comparison, [*islice(evidence, len(pairs))], clashes, verdicts, run, run_id, run_id)
    return made


def _verdicts(graph: Graph, comparison: Comparison) -> list[object]:
    """A `different` between two candidates changes no entity, yet it is a contradiction to show."""
    if len(comparison.sides) < 3:
        return []
    members = [member.number for side in comparison.sides[1:] for member in side.members]
    is_inner = f"{is_among('left_record', members)} and {is_among('right_record', members)}"
    return [*graph.fetch(f"from state.verdicts where {is_inner} order by all")]
