"""Sets of keys, and replacing a table's rows for them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from ukg.model.frames import PAIR, distinct, semi_join
from ukg.model.tables import Tables
from ukg.store import Draft
from ukg.system.memory import spill


@dataclass(frozen=True)
class Scope:
    """The records, entities or values whose rows are worked out again. Everything leads only to everything."""

    keys: pl.Series | None  # None for everything

    @classmethod
    def of(cls, *keys: pl.Series) -> "Scope":
        filled = [each for each in keys if len(each)] or keys[:1]
        return cls(distinct("key", *filled).to_series()) if keys else NOTHING

    def __bool__(self) -> bool:
        return self.keys is None or len(self.keys) > 0

    def __or__(self, other: "Scope") -> "Scope":
        if self.keys is None or other.keys is None:
            return EVERYTHING
        return Scope.of(self.keys, other.keys) if self and other else other or self

    def __sub__(self, other: "Scope") -> "Scope":
        if other.keys is None:
            return NOTHING
        if self.keys is None or not (self and other):
            return self
        return Scope(self.keys.filter(~self.keys.is_in(other.keys.implode())))

    def reach(self, follow: Callable[[pl.Series], Iterable[pl.Series]]) -> "Scope":
        """The keys that `follow` gives for these."""
        return self if self.keys is None else Scope.of(*follow(self.keys))

    def to(self, *keys: pl.Series) -> "Scope":
        """Keys that were derived from these; everything, if this is."""
        return self.reach(lambda _: keys)

    def through(self, tables: Tables, table: str, by: str, *to: str) -> "Scope":
        """The keys in some columns of the rows that hold one of these in another."""
        return self.reach(lambda _: tables.rows(table, self.on(by), to)) if self else self

    def on(self, column: str) -> pl.DataFrame | None:
        """As `Tables.rows` takes it."""
        return None if self.keys is None else self.keys.to_frame(column)

    def pairs(self, tables: Tables, table: str, columns: Sequence[str] | None = None) -> pl.DataFrame:
        """The rows of a table of pairs that hold one of these records on either side."""
        if self.keys is None:
            return tables.rows(table, None, columns)
        return pl.concat(tables.rows(table, self.on(side), columns) for side in PAIR).unique()

    def keep(self, rows: pl.DataFrame, by: str = "record") -> pl.DataFrame:
        return rows if self.keys is None else semi_join(rows, self.keys, by)

    def keep_pairs(self, pairs: pl.DataFrame) -> pl.DataFrame:
        return pairs if self.keys is None else pairs.filter(_holds_one_of(self.keys))

    def drop_pairs(self, pairs: pl.DataFrame) -> pl.DataFrame:
        return pairs.clear() if self.keys is None else pairs.filter(~_holds_one_of(self.keys))


def _holds_one_of(records: pl.Series) -> pl.Expr:
    return pl.any_horizontal(pl.col(PAIR).is_in(records.implode()))


EVERYTHING, NOTHING = Scope(None), Scope(pl.Series("key", dtype=pl.Int64))


def differing(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """The rows that only one of them has."""
    if old.schema != new.schema:
        old = old.select(new.columns).cast(new.schema)
    if old.is_empty() or new.is_empty():
        return new if old.is_empty() else old
    both = pl.concat([old.unique(), new.unique()])
    return both.filter(both.is_unique())


def rewrite(graph: Draft, table: str, rows: pl.DataFrame, scope: Scope, by: str = "record") -> pl.DataFrame:
    """Put `rows` in the place of the scope's, writing only the keys that differ.

    It gives the rows that came or went. For everything it gives none: follow them with `scope.to`.
    """
    if scope.keys is None:
        graph.replace(table, spill(rows))
        return rows.clear()
    if not scope:
        return rows.clear()
    old = graph.rows(table, scope.on(by), rows.columns)
    if len(changed := differing(old, rows)):
        keys = Scope.of(changed[by])
        graph.delete(table, keys.keep(old, by)[[by]].unique())
        graph.append(table, keys.keep(rows, by))
    return changed


def rewrite_whole(graph: Draft, table: str, rows: pl.DataFrame, scope: Scope) -> pl.DataFrame:
    """`rewrite` for a small table, all of whose rows are worked out again whatever the scope."""
    changed = rows.clear() if scope.keys is None else differing(graph.rows(table), rows)
    if scope.keys is None or len(changed):
        graph.replace(table, rows)
    return changed
