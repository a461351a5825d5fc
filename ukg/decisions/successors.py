"""Decisions follow a record to the one that its source put in its place."""

from collections.abc import Iterable, Sequence

import polars as pl

from ukg.records import RecordKey
from ukg.store import Graph


def numbered(records: Iterable[RecordKey], column: str = "record") -> pl.DataFrame:
    return pl.DataFrame({column: [record.number for record in records]}, schema={column: pl.Int64})


class Successors:
    def __init__(self, rows: pl.DataFrame, different: Iterable[Sequence[RecordKey]] = ()) -> None:
        """`rows` are from state.successors, and `different` are the pairs that people hold apart."""
        self._ends: dict[int, int] = dict(rows.select("record", "successor").iter_rows())
        self._merged = set(rows.filter(kind="merged")["record"])
        # A person outranks an ID: a lead that was parted from its contact keeps its decisions to itself.
        parted = {
            record.number
            for left, right in different
            if self.follow(left) == self.follow(right)
            for record in (left, right)
        }
        for number in parted - self._merged:
            self._ends.pop(number, None)

    def follow(self, record: RecordKey) -> int:
        number = record.number
        return self._ends.get(number, number)

    def bearers(self, record: RecordKey) -> set[int]:
        """The records that a decision on this one binds. A converted lead may outlast its contact."""
        return {self.follow(record)} | ({record.number} - self._merged)


def lines_of(graph: Graph, records: Iterable[RecordKey]) -> pl.DataFrame:
    """The rows of state.successors that end where these records do."""
    given = numbered(records, "successor")
    ends = graph.rows("state.successors", given.rename({"successor": "record"}), ["successor"])
    return graph.rows("state.successors", pl.concat([given, ends]))


def records_of(lines: pl.DataFrame) -> set[RecordKey]:
    rows = lines.select("entity_type", "source", "source_id", "successor_id").iter_rows()
    return {RecordKey(entity_type, source, id_) for entity_type, source, *ids in rows for id_ in ids}
