"""The queue as it stands, counting decisions that the graph does not hold yet."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.model.records import RecordKey
from ukg.settings.base import nearest
from ukg.store import Graph, once_a_graph
from ukg.store.decisions import Decision, open_log, unapplied_decisions
from ukg.system.database import is_among, sql_text

from .members import numbers_in
from .remembering import latest_run
from .scoring import FewRows
from .staleness import Seen

CONDITIONS = {
    "entity_type": "entity_type = $entity_type",
    "source": "$source in (left_source, right_source)",
    "reason": "contains(lower(reason), lower($reason))",
}
REASONS_OFFERED = 20
ORDER = "priority desc, score desc, left_record, right_record"


@dataclass(frozen=True)
class Question:
    left: RecordKey
    right: RecordKey
    left_rox_id: str | None  # None for a reference record that is in no entity
    right_rox_id: str | None
    score: float
    reason: str

    @property
    def records(self) -> tuple[RecordKey, RecordKey]:
        return self.left, self.right

    @property
    def likelihood(self) -> str:
        """A link's score of 1 is no measure of it, or it would not be asked about."""
        return "link" if self.score == 1 else f"{min(self.score, 0.99):.0%}"

    def turned(self) -> "Question":
        return Question(self.right, self.left, self.right_rox_id, self.left_rox_id, self.score, self.reason)


@dataclass(frozen=True)
class Listed(Question):
    rivals: list[Question]  # the other questions about either entity


@dataclass(frozen=True)
class Filters:
    entity_type: str | None = None
    source: str | None = None
    reason: str | None = None


def entities_of(graph: Graph, records: list[RecordKey]) -> dict[RecordKey, int]:
    """For those of the records that are in an entity."""
    by_number = {record.number: record for record in records}
    if not by_number:
        return {}
    rows = FewRows(graph).rows("state.members", numbers_in(by_number.values()), ["record", "entity"])
    return {by_number[record]: entity for record, entity in rows.iter_rows()}


def sides_of_records(graph: Graph, records: list[RecordKey]) -> dict[RecordKey, int]:
    return {record: record.number for record in records} | entities_of(graph, records)


class Queue:
    """A side of a question is an entity, or a record that is in none. Here it goes by that one's number."""

    def __init__(self, graph: Graph, unapplied: list[Decision], filters: Filters | None = None) -> None:
        self._graph = graph
        filters = filters or Filters()
        for what, name, known in (
            ("entity type", filters.entity_type, graph.settings.entities),
            ("source", filters.source, graph.settings.sources),
        ):
            if name is not None and name not in known:
                raise UkgError(f"There is no {what} `{name}`. {nearest(name, known)}")
        pairs = [decision for decision in unapplied if decision.verdict != "pin"]
        sides = self._sides([record for decision in pairs for record in decision.records])
        settled, self._changing = [], set[int]()
        for decision in pairs:
            pair = sorted(sides[record] for record in decision.records)
            if not decision.undone_at:
                settled.append(pair)
            if decision.undone_at or decision.verdict == "same" or pair[0] == pair[1]:
                self._changing.update(pair)
        self._filters = {name: value for name, value in vars(filters).items() if value is not None}
        listed = ", ".join(f"({low}, {high})" for low, high in settled)
        is_unsettled = f"(least(left_side, right_side), greatest(left_side, right_side)) not in (values {listed})"
        self._relations = sql_text("review/open_questions").format(
            is_unsettled=is_unsettled if settled else "true",
            is_wanted=" and ".join(CONDITIONS[name] for name in self._filters) or "true",
        )

    def count(self) -> int:
        return int(self._fetch("select count(*) as questions from wanted")[0]["questions"])

    def questions(self, limit: int, offset: int = 0) -> list[Question]:
        rows = self._fetch(f"from wanted order by {ORDER} limit {limit:d} offset {offset:d}")
        return [_question(row) for row in rows]

    def touching(self, records: list[RecordKey]) -> list[Question]:
        """Those that pass the filters, and are about the entity of any of the records."""
        rows = self._fetch(f"from wanted where {_touching(self._sides(records).values())} order by {ORDER}")
        return [_question(row) for row in rows]

    def count_asked(self, records: list[RecordKey]) -> int:
        """How many of the records' entities have a question that passes the filters."""
        if not (sides := set(self._sides(records).values())):
            return 0
        rows = self._fetch(f"select left_side, right_side from wanted where {_touching(sides)}")
        return len(sides.intersection(side for row in rows for side in row.values()))

    def changing(self, records: list[RecordKey]) -> set[RecordKey]:
        """Those whose entities an unapplied decision will change."""
        sides = self._sides(records) if self._changing else {}
        return {record for record, side in sides.items() if side in self._changing}

    def by_reason(self) -> list[tuple[int, Question]]:
        """For each entity type and reason, how many questions have it, and the least likely. The most come first."""
        return [(row["questions"], _question(row)) for row in self._fetch(sql_text("review/patterns"))]

    def must_wait(self, record: RecordKey) -> bool:
        """Whether its entity or one of its candidates is about to change, so that nobody could see the choice."""
        return self._sides([record])[record] in self._waiting

    def about(self, records: list[RecordKey]) -> list[list[Question]]:
        """For each record, all its entity's questions whatever the filters: likeliest first, that entity on the left."""
        sides = self._sides(records)
        return self._about([sides[record] for record in records])

    def next(self, passed_over: list[RecordKey]) -> list[Question]:
        """The most valuable question, with all the other candidates of whichever of its sides has more."""
        return next(iter(self.coming(passed_over, 1)), [])

    def coming(self, passed_over: list[RecordKey], limit: int) -> list[list[Question]]:
        """What `next` would give for each of the most valuable questions."""
        held = [*self._waiting, *self._sides(passed_over).values()]
        top = self._fetch(
            f"select left_side, right_side from wanted where not {_touching(held)} order by {ORDER} limit {limit:d}"
        )
        about = iter(self._about([side for row in top for side in row.values()]) if top else [])
        return [self.fullest(list(both)) for both in zip(about, about, strict=True)]

    def fullest(self, choices: list[list[Question]]) -> list[Question]:
        """Of the questions about each of some entities, those that show the most candidates."""
        rank = self._graph.settings.rank
        return max(
            filter(None, choices),
            key=lambda found: (len(found), bool(found[0].left_rox_id), -rank(found[0].left.source)),
            default=[],
        )

    def with_rivals(self, questions: list[Question]) -> list[Listed]:
        about = iter(self.about([record for question in questions for record in question.records]))
        return [
            Listed(
                **vars(question), rivals=[each for each in (*left, *right) if {*each.records} != {*question.records}]
            )
            for question, left, right in zip(questions, about, about, strict=True)
        ]

    def score(self, left: RecordKey, right: RecordKey) -> float | None:
        """Of the question between the two records' entities, if there is one."""
        sides = self._sides([left, right])
        rows = self._fetch(
            "select score from open where [$left, $right] in ([left_side, right_side], [right_side, left_side])",
            left=sides[left],
            right=sides[right],
        )
        return rows[0]["score"] if rows else None

    @cached_property
    def _waiting(self) -> set[int]:
        sql = f"select left_side, right_side from open where {_touching(self._changing)}"
        return self._changing.union(*(row.values() for row in self._fetch(sql))) if self._changing else set()

    def _about(self, sides: list[int]) -> list[list[Question]]:
        found = defaultdict(list)
        for row in self._fetch(f"from open where {_touching(sides)} order by score desc, {ORDER}"):
            found[row["left_side"]].append(_question(row))
            found[row["right_side"]].append(_question(row).turned())
        return [found[side] for side in sides]

    def _sides(self, records: list[RecordKey]) -> dict[RecordKey, int]:
        return sides_of_records(self._graph, records)

    def _fetch(self, sql: str, **bindings: Any) -> list[dict[str, Any]]:
        return self._graph.fetch(f"{self._relations} {sql}", **self._filters, **bindings)


def _touching(sides: Collection[int]) -> str:
    return f"({is_among('left_side', sides)} or {is_among('right_side', sides)})"


@once_a_graph
def common_reasons(graph: Graph) -> list[str]:
    """The commonest clauses of the questions' reasons, to filter by."""
    clauses = Counter[str]()
    sql = "select reason, count(*) as questions from review group by all order by questions desc, reason limit 100"
    for row in graph.fetch(sql):
        for clause in filter(None, re.split(r"\. ?|, (?!and )(?:but )?", row["reason"])):
            clauses[clause[0].upper() + clause[1:]] += row["questions"]
    return sorted(clause for clause, _ in clauses.most_common(REASONS_OFFERED))


class View:
    """The log, read once the graph is open, so that it is never behind that."""

    def __init__(self, project: Project, graph: Graph) -> None:
        self._graph = graph
        with open_log(project) as log:
            self.seen = Seen(latest_run(graph)[0], log.mark())
            self.unapplied = unapplied_decisions(log, graph)

    @property
    def is_applying(self) -> bool:
        """Whether the graph has yet to take in a decision that may end questions, or raise new ones."""
        return any(decision.verdict != "pin" for decision in self.unapplied)

    def queue(self, filters: Filters | None = None) -> Queue:
        return Queue(self._graph, self.unapplied, filters)


def _question(row: dict[str, Any]) -> Question:
    left, right = (
        RecordKey(row["entity_type"], row[f"{side}_source"], row[f"{side}_id"]) for side in ("left", "right")
    )
    return Question(left, right, row["left_rox_id"], row["right_rox_id"], row["score"], row["reason"])
