"""Questions are made ready while the one before is being read, since each takes a dozen queries."""

import threading
from collections import OrderedDict
from dataclasses import dataclass

from ukg.review.comparison import Comparison, clashes_among, compare
from ukg.review.evidence import Evidence, evidence_on
from ukg.review.queue import Question
from ukg.review.scoring import matcher_for
from ukg.store import Graph
from ukg.system.database import is_among, sql_text

KEPT = 64


@dataclass(frozen=True)
class Prepared:
    comparison: Comparison
    candidates: list[Evidence]
    clashes: list[tuple[int, int, str]]  # two candidates' numbers, and what stands between them
    run: int
    run_id: str

    def holds_in(self, graph: Graph) -> bool:
        sql = sql_text("review/is_untouched").format(shown=is_among("entity", self.comparison.entities))
        return bool(graph.fetch(sql, run=self.run, run_id=self.run_id)[0]["is_untouched"])


class Preparer:
    def __init__(self) -> None:
        self._kept = OrderedDict[tuple[Question, ...], Prepared]()
        self._keeping = threading.Lock()
        # Or quick page loads would all prepare the same questions at once, and hold up every other page.
        self.looking_ahead = threading.Lock()

    def prepare(self, graph: Graph, questions: list[Question]) -> Prepared:
        """The questions are those of one entity, which is on the left of each."""
        key = tuple(questions)
        if (prepared := self._kept.get(key)) and prepared.holds_in(graph):
            return prepared
        prepared = Prepared(
            compare(graph, [questions[0].left, *(question.right for question in questions)]),
            evidence_on(
                matcher_for(graph, questions[0].left.entity_type), [(*each.records, each.score) for each in questions]
            ),
            clashes_among(graph, questions),
            **graph.fetch("select run, run_id from runs order by run desc limit 1")[0],
        )
        with self._keeping:
            self._kept[key] = prepared
            if len(self._kept) > KEPT:
                self._kept.popitem(last=False)
        return prepared
