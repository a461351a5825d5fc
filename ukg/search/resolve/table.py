"""Rows in memory that are found by an integer column in microseconds, without a query engine's threads."""

from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

Numbers = NDArray[np.int64]
Row = dict[str, Any]


def numbers(values: ArrayLike = ()) -> Numbers:
    return np.asarray(values, dtype=np.int64)


class Table:
    def __init__(self, rows: pl.DataFrame | pa.Table, *keys: str) -> None:
        # Arrow's text takes far less memory than Polars', above all where it is mostly null.
        if isinstance(rows, pl.DataFrame):
            rows = rows.to_arrow(compat_level=pl.CompatLevel.oldest())
        self._rows = rows.combine_chunks()
        self._keys: dict[str, Numbers] = {key: self._rows[key].to_numpy() for key in keys}
        self._orders = {key: np.argsort(values) for key, values in self._keys.items()}

    def column(self, key: str) -> Numbers:
        return self._keys[key]

    def find(self, key: str, wanted: ArrayLike) -> Numbers:
        """The places of the rows whose `key` is wanted, in the order of what is wanted."""
        values, order, wanted = self._keys[key], self._orders[key], numbers(wanted)
        starts = values.searchsorted(wanted, "left", order)
        counts = values.searchsorted(wanted, "right", order) - starts
        return numbers(order[np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())])

    def values(self, column: str, places: Numbers) -> list[Any]:
        return list(self._rows[column].take(places).to_pylist()) if len(places) else []

    def rows(self, places: Numbers) -> list[Row]:
        return list(self._rows.take(places).to_pylist()) if len(places) else []

    def where(self, key: str, wanted: ArrayLike) -> list[Row]:
        return self.rows(self.find(key, wanted))

    def frame(self, columns: list[str]) -> pl.DataFrame:
        return pl.DataFrame(self._rows.select(columns))
