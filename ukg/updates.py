"""Writing only what differs, so that a delta costs what it changed."""

import polars as pl

from ukg.store import Draft


def differing(old: pl.DataFrame, new: pl.DataFrame, key: str) -> pl.DataFrame:
    """The values of `key` whose rows are not the same in both frames."""
    if old.is_empty() or new.is_empty():
        return pl.concat([old.select(key), new.select(key)]).unique()
    old = old.select(new.columns).cast(new.schema)
    one_sided = [
        left.join(right, on=new.columns, how="anti", nulls_equal=True).select(key)
        for left, right in ((old, new), (new, old))
    ]
    return pl.concat(one_sided).unique()


def update(graph: Draft, table: str, old: pl.DataFrame, new: pl.DataFrame, key: str) -> pl.DataFrame:
    """Put `new` in place of `old`, which are whole rows of `table`, and give the keys that differ."""
    keys = differing(old, new, key)
    graph.delete(table, keys.join(old, on=key, how="semi"))
    graph.append(table, new.join(keys, on=key, how="semi", maintain_order="left"))
    return keys


def distinct(name: str, *columns: pl.Series) -> pl.DataFrame:
    """The distinct values of some columns, as a frame of keys with one column."""
    return pl.concat([column.alias(name) for column in columns]).drop_nulls().unique().to_frame()


def refresh(graph: Draft, table: str, rows: pl.DataFrame, where: pl.DataFrame | None) -> pl.DataFrame | None:
    """`graph.replace`, giving the rows that came or went. None stands for all of them, in and out."""
    if where is None:
        graph.replace(table, rows)
        return None
    old = graph.rows(table, where, rows.columns).cast(rows.schema)
    keys = where.columns[0]
    changed = update(graph, table, old, rows, keys)
    return pl.concat([old, rows]).join(changed, on=keys, how="semi")
