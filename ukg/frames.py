"""Column operations that several steps share."""

import duckdb
import polars as pl

from ukg.store import connect

NO_RECORDS = pl.DataFrame(schema={"record": pl.Int64})

_engine: duckdb.DuckDBPyConnection = connect()


def record_numbers(entity_type: pl.Expr, source: pl.Expr, source_id: pl.Expr) -> pl.Expr:
    """`RecordKey.number` for columns; null where a part is null."""

    def digest(keys: pl.Series) -> pl.Series:
        with _engine.cursor() as cursor:
            cursor.register("keys", keys.to_frame("key"))
            return cursor.sql("select (md5_number_lower(key) >> 1)::bigint from keys").pl().to_series()

    key = pl.concat_str(entity_type, source, source_id, separator=":")
    return key.map_batches(digest, return_dtype=pl.Int64)


def values_of(lookup: pl.DataFrame, attribute: str) -> pl.DataFrame:
    """Every usable value of one attribute: record, position (0 is the main one), value, raw_value."""
    main = lookup.filter(pl.col(attribute).is_not_null()).select(
        "record",
        position=pl.lit(0, pl.Int32),
        value=attribute,
        raw_value=pl.coalesce(f"raw_{attribute}", attribute),
    )
    more = (
        lookup.select("record", "more_values")
        .drop_nulls()
        .explode("more_values")
        .unnest("more_values")
        .filter(pl.col("attribute") == attribute)
    )
    return pl.concat([main, more.select(main.columns)])


def records_in(*frames: pl.DataFrame) -> pl.DataFrame:
    """The distinct records that the frames name, in any of their columns."""
    columns = [column.alias("record") for frame in frames for column in frame]
    return pl.concat([NO_RECORDS["record"], *columns]).drop_nulls().unique().to_frame()
