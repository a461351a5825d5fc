"""DuckDB holds times before year 1 and after 9999, and earlier releases stored some. Python cannot: they are null."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa


def value_in_calendar(value: Any, kind: str) -> Any:
    """DuckDB gives such a time as text."""
    return None if isinstance(value, str) and kind == "TIMESTAMP" else value


def frame_in_calendar(rows: pl.DataFrame) -> pl.DataFrame:
    import polars as pl

    times = [pl.col(name) for name, kind in rows.schema.items() if kind == pl.Datetime("us")]
    held = [pl.when(time.is_between(datetime.min, datetime.max)).then(time) for time in times]
    return rows.with_columns(held) if held else rows


def table_in_calendar(rows: pa.Table) -> pa.Table:
    import pyarrow as pa
    import pyarrow.compute as pc

    for place, field in enumerate(rows.schema):
        if field.type == pa.timestamp("us"):
            times = rows.column(place)
            is_held = pc.and_(pc.greater_equal(times, datetime.min), pc.less_equal(times, datetime.max))
            rows = rows.set_column(place, field, pc.if_else(is_held, times, None))
    return rows
