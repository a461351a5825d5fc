"""Who is in an entity, counting the decisions that the graph does not hold yet."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

import polars as pl

from ukg.model.records import RecordKey
from ukg.pipeline.decisions.reach import entities_holding
from ukg.pipeline.normalise import digests_of
from ukg.store import Graph
from ukg.store.decisions.model import Decision
from ukg.store.decisions.sides import UNSURE, Side, Sides, after_undoing, keys_in, without

from .scoring import FewRows

Members = frozenset[RecordKey]


def entities_with(graph: Graph, entity_type: str, records: Collection[RecordKey]) -> dict[RecordKey, Members]:
    """The members of each record's entity, as the graph has them. A record that is in none stands alone."""
    entities = map(Members, entities_holding(graph, entity_type, [record.number for record in records]))
    held = {member: members for members in entities for member in members}
    return {record: held.get(record, Members([record])) for record in records}


def numbers_in(members: Iterable[RecordKey]) -> pl.DataFrame:
    return pl.DataFrame({"record": [member.number for member in members]})


class Entities:
    def __init__(self, graph: Graph, records: Collection[RecordKey], unapplied: Sequence[Decision]) -> None:
        sames = [decision for decision in unapplied if decision.verdict == "same"]
        by_type: defaultdict[str, set[RecordKey]] = defaultdict(set)
        for record in (*records, *(record for same in sames for record in same.records)):
            by_type[record.entity_type].add(record)
        self._of: dict[RecordKey, Side] = {}
        for entity_type in by_type.keys() & graph.settings.entities.keys():
            entities = set(entities_with(graph, entity_type, by_type[entity_type]).values())
            numbers = numbers_in(member for members in entities for member in members)
            digests = digests_of(FewRows(graph), graph.settings, entity_type, numbers)
            for members in entities:
                self._put({str(each): digests.get(each.number, UNSURE) for each in sorted(members)}, entity_type)
        for same in sorted(sames, key=lambda same: not same.undone_at):
            if same.undone_at:
                self.part(same)
            else:
                self.join(*same.records)
        for record in {each.records[0] for each in unapplied if each.via == "detach" and not each.undone_at}:
            if whole := self._of.get(record):
                self._put(without(whole, [str(record)]), record.entity_type)
                self._put({str(record): whole[str(record)]}, record.entity_type)

    def members(self, record: RecordKey) -> list[RecordKey]:
        return keys_in(self._of[record], record.entity_type)

    def are_one(self, left: RecordKey, right: RecordKey) -> bool:
        return str(right) in self._of[left]

    def sides(self, left: RecordKey, right: RecordKey, at: datetime) -> Sides:
        """Both are empty if they are one already, so that undoing the decision takes nobody away."""
        return Sides(at, {}, {}) if self.are_one(left, right) else Sides(at, self._of[left], self._of[right])

    def join(self, left: RecordKey, right: RecordKey) -> None:
        if left in self._of and right in self._of:
            self._put(self._of[left] | self._of[right], left.entity_type)

    def part(self, same: Decision) -> None:
        """As if the decision were undone."""
        whole = next((self._of[record] for record in same.records if record in self._of), {})
        for record in keys_in(whole, same.entity_type):
            self._of[record] = after_undoing(whole, record, same)

    def _put(self, side: Side, entity_type: str) -> None:
        self._of |= dict.fromkeys(keys_in(side, entity_type), side)
