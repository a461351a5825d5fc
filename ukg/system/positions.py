"""Finding rows by an integer key, which most joins here do. It takes a third of a general join's time."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
SCRAMBLE = 0x9E37_79B9_7F4A_7C15
NOWHERE = -1


def _numbers(values: pl.Series) -> Numbers:
    return (values.fill_null(0) if values.has_nulls() else values).to_numpy().astype(np.int64, copy=False)


def _slots(numbers: Numbers, table: NDArray[np.int32], level: int) -> Numbers:
    scrambled = numbers.view(np.uint64) * np.uint64(pow(SCRAMBLE, level + 1, 2**64))
    scrambled >>= np.uint64(65 - len(table).bit_length())
    return scrambled.view(np.int64)


def _tables(keys: Numbers) -> Iterator[NDArray[np.int32]]:
    """Hash tables of positions. A key whose slot another took is in one of the next."""
    positions, level = np.arange(len(keys), dtype=np.int32), 0
    while len(keys):
        table = np.full(2 << len(keys).bit_length(), NOWHERE, np.int32)
        slots = _slots(keys, table, level)
        table[slots] = positions
        yield table
        displaced = np.flatnonzero(table.take(slots) != positions)
        keys, positions, level = keys.take(displaced), positions.take(displaced), level + 1


class Positions:
    def __init__(self, keys: pl.Series) -> None:
        """`keys` are distinct, and none is null."""
        self._keys = _numbers(keys)
        self._tables = list(_tables(self._keys))

    def of(self, values: pl.Series) -> pl.Series:
        """Where each value is among the keys; null if it is not."""
        found = self._find(_numbers(values), 0)
        positions = pl.Series(values.name, found.view(np.uint32))
        is_missing = found == NOWHERE
        if values.has_nulls():
            is_missing |= values.is_null().to_numpy()
        return positions.set(pl.Series(is_missing), None) if is_missing.any() else positions

    def _find(self, numbers: Numbers, level: int) -> NDArray[np.int32]:
        if level == len(self._tables) or not len(numbers):
            return np.full(len(numbers), NOWHERE, np.int32)
        table = self._tables[level]
        found = table.take(_slots(numbers, table, level))
        others = np.flatnonzero((self._keys.take(found) != numbers) & (found != NOWHERE))
        found[others] = self._find(numbers.take(others), level + 1)
        return found
