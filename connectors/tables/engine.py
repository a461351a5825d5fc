from functools import cache

import polars as pl

from ukg.store import connect

_connection = cache(connect)


def select(sql: str, rows: pl.DataFrame) -> pl.DataFrame:
    """DuckDB's answer, where the frame is the relation `rows`."""
    with _connection().cursor() as cursor:
        cursor.register("rows", rows.to_arrow(compat_level=pl.CompatLevel.newest()))
        answer: pl.DataFrame = cursor.sql(sql).pl()
        return answer
