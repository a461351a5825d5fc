from collections.abc import Iterable

import polars as pl


def source_rank(sources: Iterable[str]) -> pl.Expr:
    """The place of the `source` column among `sources`: 0 for the most trusted, and last for any other."""
    names = list(sources)
    return pl.col("source").replace_strict(names, range(len(names)), default=len(names), return_dtype=pl.Int32)
