"""Writing only what differs, so that a delta costs what it changed."""

import polars as pl

from ukg.model.frames import distinct, semi_join
from ukg.store import Draft


def differing(old: pl.DataFrame, new: pl.DataFrame, key: str) -> pl.DataFrame:
    """The values of `key` whose rows are not the same in both frames."""
    if old.is_empty() or new.is_empty():
        return distinct(key, old[key], new[key])
    if old.schema != new.schema:
        old = old.select(new.columns).cast(new.schema)
    both = pl.concat([old.unique(), new.unique()])
    return both.filter(both.is_unique())[[key]].unique()


def update(graph: Draft, table: str, old: pl.DataFrame, new: pl.DataFrame, key: str) -> pl.DataFrame:
    """Put `new` in place of `old`, which are whole rows of `table`, and give the keys that differ."""
    if len(keys := differing(old, new, key)):
        graph.delete(table, semi_join(keys, old[key], by=key))
        graph.append(table, semi_join(new, keys[key], by=key))
    return keys


def refresh(graph: Draft, table: str, rows: pl.DataFrame, where: pl.DataFrame | None) -> pl.DataFrame | None:
    """`graph.replace`, giving the rows that came or went. None stands for all of them, in and out."""
    if where is None:
        graph.replace(table, rows)
        return None
    old = graph.rows(table, where, rows.columns).cast(rows.schema)
    keys = where.columns[0]
    changed = update(graph, table, old, rows, keys)
    return semi_join(pl.concat([old, rows]), changed[keys], by=keys)
