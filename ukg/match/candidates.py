"""Candidates are the pairs that share a key. No record's arrival displaces another's candidates by rank."""

from collections.abc import Iterable, Iterator

import polars as pl

from ukg.frames import PAIR, hashed, pairs_within

MAX_BLOCK = 40
SHORTEST_WITH_SLIP = 6


def keyed(profiles: pl.DataFrame, purpose: str, *parts: str | pl.Expr, strong: bool = False) -> pl.DataFrame:
    """A key for each record that has all the parts. The lowest bit says whether it is `strong`.

    However many hold a strong key, they are probably one entity, so each is still compared with one of them.
    """
    key = pl.lit(0, pl.Int64)
    for position, part in enumerate(parts):
        key = key ^ hashed(pl.col(part) if isinstance(part, str) else part, f"{purpose}:{position}")
    short = key.cast(pl.UInt32, wrap_numerical=True) & pl.lit(0xFFFF_FFFE, pl.UInt32) | pl.lit(
        strong, pl.UInt32
    )
    return profiles.select("record", key=short).drop_nulls()


def keyed_each(profiles: pl.DataFrame, column: str, *parts: str, strong: bool = False) -> pl.DataFrame:
    """A key for `COLUMN`, and for each value in the list `COLUMN_all`."""
    several = (
        profiles.select("record", *parts, pl.col(f"{column}_all").alias(column)).drop_nulls().explode(column)
    )
    return pl.concat(keyed(rows, column, column, *parts, strong=strong) for rows in (profiles, several))


def slip_keys(profiles: pl.DataFrame, purpose: str, column: str) -> Iterator[pl.DataFrame]:
    """One slip spoils one third of a text, so the other two thirds make a key."""
    text, length = pl.col(column), pl.col(column).str.len_chars().cast(pl.Int32)
    texts = profiles.select("record", column).filter(length >= SHORTEST_WITH_SLIP)
    # A dropped letter can change the size of a third, so a text on that edge is cut both ways.
    on_edge = texts.filter(length % 3 == 0, length > SHORTEST_WITH_SLIP)
    for rows, third in ((texts, length // 3), (on_edge, length // 3 - 1)):
        yield keyed(rows, f"{purpose} start", text.str.head(2 * third))
        yield keyed(rows, f"{purpose} end", text.str.tail(2 * third))
        yield keyed(rows, f"{purpose} ends", text.str.head(third), text.str.tail(third))


def distinct_keys(parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat([pl.DataFrame(schema={"record": pl.Int64, "key": pl.UInt32}), *parts]).unique()


def candidate_pairs(keys: pl.DataFrame) -> pl.DataFrame:
    """`keys` holds every record of its blocks. A block is counted before it is built, so none is quadratic."""
    sized = keys.with_columns(size=pl.len().over("key")).filter(pl.col("size") > 1)
    large = sized.filter(pl.col("size") > MAX_BLOCK, pl.col("key") % 2 == 1)
    spokes = large.select(left_record=pl.col("record").min().over("key"), right_record="record")
    return pl.concat(
        [
            pairs_within(sized.filter(pl.col("size") <= MAX_BLOCK), "key").select(PAIR),
            spokes.filter(pl.col("left_record") < pl.col("right_record")),
        ]
    ).unique()


def reshaped(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    """The records whose candidates changed because a block crossed the limit, or has a new first record."""
    is_large = pl.col("size") > MAX_BLOCK
    shapes = [
        keys.group_by("key")
        .agg(size=pl.len(), first=pl.col("record").min())
        .filter(is_large)
        .select("key", pl.when(pl.col("key") % 2 == 1).then("first"))
        for keys in (before, after)
    ]
    changed = pl.concat(shapes).filter(pl.struct(pl.all()).is_unique())
    return after.join(changed, on="key", how="semi").select("record")
