"""Tables that are read by key. A step knows no more of the store than this."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import polars as pl

    from ukg.settings import Settings


class Tables(Protocol):
    def rows(self, table: str, where: pl.DataFrame | None = None, columns: Sequence[str] | None = None) -> pl.DataFrame:
        """The rows of a table that equal a row of `where` on its columns; all of them if it is None."""


class Frames(dict[str, "pl.DataFrame"]):
    """Tables in memory, by name."""

    def rows(self, table: str, where: pl.DataFrame | None = None, columns: Sequence[str] | None = None) -> pl.DataFrame:
        whole = self[table]
        rows = whole[list(columns or whole.columns)]
        if where is None:
            return rows
        if where.is_empty():
            return rows.clear()
        if where.width == 1:  # Unlike a join, this copies nothing where whole chunks are kept.
            return rows.filter(whole[where.columns[0]].is_in(where.to_series().implode()))
        return whole.join(where, on=where.columns, how="semi")[rows.columns]


# Gives some tables' rows for a slice of its input.
Step = Callable[[Tables, "Settings", "pl.DataFrame"], Sequence["pl.DataFrame"]]


@dataclass(frozen=True)
class Read:
    """Rows that a step asks its `Tables` for, told beforehand so that Spark can join them to the step's slice.

    In the column `by` they hold one of the `keys`, each a column of an earlier read. With no `by`, it is all rows.
    """

    table: str
    by: str | None = None
    keys: tuple[tuple[Read, str], ...] = ()
    columns: tuple[str, ...] = ()  # all, if none are named

    def to(self, table: str, key: str = "record", by: str | None = None, columns: Sequence[str] = ()) -> Read:
        return Read(table, by or key, ((self, key),), tuple(columns))


SLICE = Read("slice")
