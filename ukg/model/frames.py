"""Column operations that several steps share."""

import zlib
from collections.abc import Callable
from typing import Any, TypeVar

import polars as pl
import pyarrow as pa
from rapidfuzz.process import cpdist

from ukg.system.database import select
from ukg.system.positions import Positions

from .records import number_of

PAIR = ["left_record", "right_record"]
FEW_ROWS = 10_000  # with fewer, an operation costs about the same whatever their number
FEW_DIGESTS = 2_000  # Python makes these before DuckDB has started
NO_RECORDS = pl.DataFrame(schema={"record": pl.Int64})
Columns = TypeVar("Columns", pl.Series, pl.DataFrame)


def collected(plan: pl.LazyFrame, rows: int) -> pl.DataFrame:
    """Of about so many rows. Polars' streaming engine takes longer to start than a few of them take."""
    return plan.collect(engine="in-memory" if rows < FEW_ROWS else "auto")


def in_duckdb(expression: str, values: pl.Series) -> pl.Series:
    """An SQL expression of `value`, for what Polars has no function for."""
    return select(f"select {expression} from rows", rows=values.to_frame("value")).to_series()


def numbers_of(texts: pl.Series) -> pl.Series:
    """`number_of` for a column."""
    if len(texts) < FEW_DIGESTS:
        return pl.Series([text if text is None else number_of(text) for text in texts], dtype=pl.Int64)
    return in_duckdb("(md5_number_lower(value) >> 1)::bigint", texts)


def record_numbers(entity_type: pl.Expr, source: pl.Expr, source_id: pl.Expr) -> pl.Expr:
    """`RecordKey.number` for columns; null where a part is null."""
    key = pl.concat_str(entity_type, source, source_id, separator=":")
    return key.map_batches(numbers_of, return_dtype=pl.Int64)


def values_of(lookup: pl.DataFrame, attribute: str) -> pl.DataFrame:
    """Every usable value of one attribute: record, position (0 is the main one), value.

    Also raw_value, if `lookup` has the attribute's raw column.
    """
    raw = f"raw_{attribute}"
    main = lookup.select(
        "record",
        pl.lit(0, pl.Int32).alias("position"),
        pl.col(attribute).alias("value"),
        *([pl.coalesce(raw, attribute).alias("raw_value")] if raw in lookup.columns else []),
    ).drop_nulls("value")
    if lookup["more_values"].null_count() == len(lookup):
        return main
    more = (
        lookup.select("record", "more_values")
        .drop_nulls()
        .explode("more_values")
        .unnest("more_values")
        .filter(pl.col("attribute") == attribute)
    )
    return pl.concat([main, more.select(main.columns)])


def distinct(name: str, *columns: pl.Series) -> pl.DataFrame:
    """The distinct values of some columns, as a frame of keys with one column."""
    values = pl.concat([column.alias(name) for column in columns])
    return (values.drop_nulls() if values.has_nulls() else values).unique().to_frame()


def records_in(*frames: pl.DataFrame) -> pl.DataFrame:
    """The distinct records that the frames name, in any of their columns."""
    return distinct("record", *NO_RECORDS, *(column for frame in frames for column in frame))


def on_distinct(values: pl.Series, convert: Callable[[pl.Series], Columns]) -> Columns:
    """`convert(values)`, doing the work once for each distinct value. It is given no null."""
    encoded: pa.DictionaryArray = values.rechunk().to_arrow(compat_level=pl.CompatLevel.newest()).dictionary_encode()
    rows = pl.Series(encoded.indices.view(pa.uint32()))
    if isinstance(results := convert(pl.Series(values.name, encoded.dictionary)), pl.Series):
        return results.gather(rows).alias(values.name)
    return gathered(results, rows)


def gathered(frame: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
    """The rows at these positions; nulls where one is null."""
    if len(rows) < FEW_ROWS:
        return frame.gather(rows)
    # Many columns are empty, and need no moving.
    return pl.DataFrame(
        [column.rechunk().gather(rows) if column.count() else column.clear(len(rows)) for column in frame]
    )


def left_join(frame: pl.DataFrame, table: pl.DataFrame, by: str = "record") -> pl.DataFrame:
    """A left join that keeps the order. `table`'s first column holds distinct integers, which `by` names."""
    keys, *columns = table.get_columns()
    return frame.hstack(gathered(pl.DataFrame(columns), Positions(keys).of(frame[by])))


def semi_join(frame: pl.DataFrame, keys: pl.Series, by: str = "record") -> pl.DataFrame:
    """A semi join that keeps the order."""
    if frame.is_empty() or keys.is_empty():
        return frame.clear()
    return frame.filter(pl.col(by).is_in(pl.lit(keys).implode()))


def hashed(values: pl.Expr, purpose: str) -> pl.Expr:
    """Null where the value is. Hashes may differ between Polars versions, so a new one rebuilds the graph."""
    return pl.when(values.is_not_null()).then(values.hash(zlib.crc32(purpose.encode())).reinterpret(signed=True))


def hashes_of(values: pl.Series, purpose: str) -> pl.Series:
    """`hashed`, for a series."""
    if not values.count():
        return pl.Series(values.name, dtype=pl.Int64).clear(len(values))
    return values.to_frame().select(hashed(pl.first(), purpose).alias(values.name)).to_series()


def likeness(left: pl.Series, right: pl.Series, scorer: Callable[..., Any], **options: Any) -> pl.Series:
    """A RapidFuzz measure of each pair of texts, which must not be null."""
    if left.is_empty():
        return pl.Series(dtype=pl.Float32)
    return pl.Series(cpdist(left.to_list(), right.to_list(), scorer=scorer, **options), dtype=pl.Float32)


def pairs_within(members: pl.DataFrame, block: str) -> pl.DataFrame:
    """`block`, left_record and right_record, for every two records of one block."""
    members = members.filter(members[block].is_duplicated())
    left = members.lazy().select(block, left_record="record")
    right = members.lazy().select(block, right_record="record")
    return collected(left.join(right, on=block).filter(pl.col("left_record") < pl.col("right_record")), len(members))
