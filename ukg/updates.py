"""Writing only what differs, so that a delta costs what it changed."""

import numpy as np
import polars as pl

from ukg.frames import among, distinct
from ukg.store import Draft


def differing(old: pl.DataFrame, new: pl.DataFrame, key: str) -> pl.DataFrame:
    """The values of `key` whose rows are not the same in both frames."""
    if old.is_empty() or new.is_empty():
        return distinct(key, old[key], new[key])
    if old.schema != new.schema:
        old = old.select(new.columns).cast(new.schema)
    both = pl.concat([old, new], rechunk=True)
    is_old, digests = np.arange(len(both)) < len(old), both.hash_rows().to_numpy()
    in_both = np.isin(digests, np.intersect1d(digests[is_old], digests[~is_old]))
    return both[key][np.flatnonzero(~in_both)].unique().to_frame()


def update(graph: Draft, table: str, old: pl.DataFrame, new: pl.DataFrame, key: str) -> pl.DataFrame:
    """Put `new` in place of `old`, which are whole rows of `table`, and give the keys that differ."""
    if len(keys := differing(old, new, key)):
        graph.delete(table, among(keys, old[key], by=key))
        graph.append(table, among(new, keys[key], by=key))
    return keys


def refresh(graph: Draft, table: str, rows: pl.DataFrame, where: pl.DataFrame | None) -> pl.DataFrame | None:
    """`graph.replace`, giving the rows that came or went. None stands for all of them, in and out."""
    if where is None:
        graph.replace(table, rows)
        return None
    old = graph.rows(table, where, rows.columns).cast(rows.schema)
    keys = where.columns[0]
    changed = update(graph, table, old, rows, keys)
    return among(pl.concat([old, rows]), changed[keys], by=keys)
