"""A table in memory, whose reads and writes cost what they touch."""

import re
from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl
import pyarrow as pa

Numbers = npt.NDArray[np.int64]
USUAL_KEY = re.compile(r"(\w+_)?record|(from_)?entity|key|value|target|rox_id")
GROWTH = 8  # a segment is merged into the one before once that is less than this many times its size


def _numbers(values: pl.Series) -> Numbers:
    """Integers as they are, and text by its hash. A null becomes a number that is never asked for."""
    if not values.dtype.is_integer():
        values = values.hash().set(values.is_null(), None)
    if values.has_nulls():
        values = values.cast(pl.Int64, wrap_numerical=True).fill_null(np.iinfo(np.int64).min)
    return values.to_numpy().astype(np.int64, copy=False)


class Segment:
    """Rows that never change. As Arrow, they take a third of the room that they would in Polars."""

    def __init__(self, rows: pa.Table) -> None:
        self.rows = rows.combine_chunks()
        self.is_live = np.ones(len(rows), dtype=bool)
        self._indexes: dict[str, tuple[Numbers, npt.NDArray[np.uint32]]] = {}

    def index(self, column: str) -> tuple[Numbers, npt.NDArray[np.uint32]]:
        """The column's numbers in order, and the position of each."""
        if column not in self._indexes:
            numbers = _numbers(pl.Series(self.rows[column]))
            order = np.argsort(numbers).astype(np.uint32)
            self._indexes[column] = numbers[order], order
        return self._indexes[column]

    def find(self, column: str, wanted: Numbers) -> npt.NDArray[np.uint32]:
        """The positions of the live rows that hold one of some distinct values."""
        numbers, order = self.index(column)
        starts = numbers.searchsorted(wanted)
        counts = numbers.searchsorted(wanted, "right") - starts
        if not counts.any():
            return order[:0]
        found = order[np.arange(counts.sum()) + (starts - counts.cumsum() + counts).repeat(counts)]
        return np.sort(found[self.is_live[found]])

    def without(self, positions: npt.NDArray[np.uint32]) -> "Segment":
        segment = copy(self)
        segment.is_live = self.is_live.copy()
        segment.is_live[positions] = False
        return segment

    def live(self, columns: Sequence[str]) -> pa.Table:
        rows = self.rows.select(columns)
        return rows if self.is_live.all() else rows.filter(self.is_live)


class Table:
    """Segments of falling size, so that an append indexes few rows again. Its methods are a Draft's.

    A shallow copy goes on showing the rows as they were.
    """

    def __init__(self, rows: pa.Table) -> None:
        self._schema = rows.schema
        self._segments = [Segment(rows)]
        self._none = pl.DataFrame(rows.slice(0, 0))
        self.derived: Any = None  # what somebody made of the rows, until they change

    def rows(self, where: pl.DataFrame | None, columns: Sequence[str] | None) -> pl.DataFrame:
        columns = list(columns or self._schema.names)
        if where is None:
            parts = [segment.live(columns) for segment in self._segments]
        else:
            parts = [segment.rows.select(columns).take(found) for segment, found in self._find(where)]
        if not parts:
            return pl.DataFrame([self._none.get_column(name) for name in columns])
        return pl.DataFrame(pa.concat_tables(parts).combine_chunks().to_reader())

    def index_keys(self) -> None:
        """Ahead of time. Any other column is indexed when rows are first looked up by it."""
        for column in filter(USUAL_KEY.fullmatch, self._schema.names):
            self._segments[0].index(column)

    def append(self, rows: pl.DataFrame) -> None:
        if rows.is_empty():
            return
        given, self.derived = rows.to_arrow(), None
        columns = [
            given[field.name] if field.name in given.schema.names else pa.nulls(len(rows), field.type)
            for field in self._schema
        ]
        segments = self._segments = [*self._segments, Segment(pa.table(columns, schema=self._schema))]
        while len(segments) > 1 and len(segments[-2].rows) < GROWTH * len(segments[-1].rows):
            merged = pa.concat_tables(segment.live(self._schema.names) for segment in segments[-2:])
            segments[-2:] = [Segment(merged)]

    def delete(self, where: pl.DataFrame) -> bool:
        """Whether there was any such row."""
        if places := dict(self._find(where)):
            self._segments = [each.without(places[each]) if each in places else each for each in self._segments]
            self.derived = None
        return bool(places)

    def _find(self, where: pl.DataFrame) -> list[tuple[Segment, npt.NDArray[np.uint32]]]:
        if where.is_empty():
            return []
        first = where.to_series()
        wanted = np.unique(_numbers(first.drop_nulls() if first.has_nulls() else first))
        places = []
        for segment in self._segments:
            found = segment.find(first.name, wanted)
            if len(found) and where.width > 1:
                keys = pl.DataFrame(segment.rows.select(where.columns).take(found).to_reader()).with_row_index("@row")
                found = found[keys.join(where, on=where.columns, how="semi")["@row"].sort().to_numpy()]
            if len(found):
                places.append((segment, found))
        return places
