"""From blocking keys to candidate pairs. A block is the records that share a key.

A record's `code` tells how it stands to others in its blocks. Its high bits are of its main value, such as its name,
the next are of its place, and the rest are of all its values.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ukg.model.frames import PAIR, pairs_within

from .candidates import STRENGTH, Packed, Strength, in_order, pack, unpack

BATCH_KEYS = 2_000_000
MAX_BLOCK = 40
MAX_LOOSE_BLOCK = 6
# Two of some identical records stand for them all, so that a decision on either leaves the rest together.
REPRESENTATIVES = 2
# A value that this many of a block's records hold, and this share of them, is what the others may be variants of.
HUB_RECORDS, HUB_SHARE = 5, 0.2
VALUE, PLACE = pl.col("code") // 2**48, pl.col("code") // 2**40 % 2**8


def codes_of(profiles: pl.DataFrame, value: pl.Expr, place: pl.Expr) -> pl.Series:
    numbers = pl.col(pl.List(pl.Int64)).list.sum()  # in no fixed order
    filled = profiles[[column.name for column in profiles if column.name != "record"]].with_columns(numbers)
    parts = profiles.select(value=value.hash() % 2**16, place=(place.hash() % 255 + 1) * place.is_not_null())
    return parts["value"] * 2**48 + parts["place"] * 2**40 + filled.hash_rows() % 2**40


def first_twins(keys: pl.DataFrame) -> pl.DataFrame:
    """`record`, and the `first` of the records that are identical to it."""
    return keys.unique("record").select("record", first=pl.col("record").min().over("code"))


def candidate_pairs(keys: pl.DataFrame) -> pl.DataFrame:
    """In order. `keys` holds every record of its blocks. A block is counted before it is built."""
    keys = keys if keys["record"].is_sorted() else keys.sort("record")
    is_first = keys["record"].ne_missing(keys["record"].shift())
    records = keys.select("record", "code").filter(is_first).with_row_index("rank").rechunk()
    twins = records.filter(pl.col("code").is_duplicated()).with_columns(
        turn=pl.int_range(pl.len()).over("code"), twins=pl.len().over("code")
    )
    packed = [_packed(twins.join(twins.filter(pl.col("turn") < REPRESENTATIVES), on="code"), "rank", "rank_right")]
    weights = np.ones(len(records), np.float32)
    weights[twins["rank"]] = twins.select((pl.col("turn") < REPRESENTATIVES) * pl.col("twins") / REPRESENTATIVES)[:, 0]
    for blocks in _whole_blocks(keys.select("key", is_first=is_first), weights):
        packed += _within(blocks, records["code"], weights)
    return pl.DataFrame(dict(zip(PAIR, map(records["record"].gather, unpack(in_order(packed))), strict=True)))


def _whole_blocks(keys: pl.DataFrame, weights: NDArray[np.float32]) -> Iterator[Packed]:
    """Each key with its record's rank, in order and in batches."""
    packed, filled, last = np.empty(len(keys), np.uint64), 0, -1
    for batch in keys.iter_slices(BATCH_KEYS):
        ranks = np.cumsum(batch["is_first"].to_numpy(), dtype=np.int64) + last
        own = pack(batch["key"].to_numpy(), ranks)[weights[ranks] > 0]
        packed[filled : filled + len(own)] = own
        filled, last = filled + len(own), ranks[-1]
    packed = packed[:filled]
    packed.sort()
    cuts, _ = unpack(packed[BATCH_KEYS::BATCH_KEYS])
    yield from np.split(packed, np.searchsorted(packed, pack(cuts, np.zeros_like(cuts))))


def _within(blocks: Packed, codes: pl.Series, weights: NDArray[np.float32]) -> Iterator[Packed]:
    key, rank = unpack(blocks)
    starts = np.flatnonzero(np.append(True, key[1:] != key[:-1])[: len(key)])
    sizes = np.diff(starts, append=len(key))
    fits = sizes <= np.where(key[starts] % 4 == Strength.LOOSE, MAX_LOOSE_BLOCK, MAX_BLOCK)
    built_starts, built_sizes = starts[fits & (sizes > 1)], sizes[fits & (sizes > 1)]
    for size in np.flatnonzero(np.bincount(built_sizes)).tolist():
        members = rank[built_starts[built_sizes == size][:, None] + np.arange(size)]
        one, other = np.triu_indices(size, 1)
        yield pack(members[:, one].ravel(), members[:, other].ravel())
    if (is_large := np.repeat(~fits, sizes)).any():
        key, rank = key[is_large], rank[is_large]
        rows = {"key": key, "record": rank, "code": codes.gather(rank), "weight": weights[rank]}
        yield from map(_packed, _in_large_blocks(pl.DataFrame(rows)))


def _in_large_blocks(rows: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Each is joined through its distinct values, and then the holders of each value through their places."""
    limit = pl.when(STRENGTH == Strength.LOOSE).then(MAX_LOOSE_BLOCK).otherwise(MAX_BLOCK)
    rows = rows.with_columns(block=pl.col("key").cast(pl.UInt64), limit=limit)
    yield _stars(rows.filter(STRENGTH == Strength.STRONG))
    for level, part in enumerate((VALUE, PLACE)):
        if rows.is_empty():
            return
        rows = rows.with_columns(part=pl.struct("block", part).hash())
        parts = rows.group_by("part").agg(pl.col("block", "limit", "record").min(), pl.col("weight").sum())
        parts = parts.with_columns(are_few=pl.len().over("block") <= pl.col("limit"))
        yield pairs_within(parts.filter("are_few"), "block")
        many, weight = parts.filter(~pl.col("are_few")), pl.col("weight")
        has_hub = (weight.max() >= pl.max_horizontal(HUB_RECORDS, HUB_SHARE * weight.sum())).over("block")
        yield _stars(many.filter(has_hub).sort("weight", "record", descending=[True, False]))
        if not level:
            placed = rows.filter(PLACE > 0, pl.col("block").is_in(many["block"].implode()), STRENGTH == Strength.LOOSE)
            yield _pairs_if_few(placed.with_columns(block=pl.struct("block", PLACE).hash()))
        # A loose key adds nothing for the holders of one value, who share a closer key.
        rows = rows.filter(STRENGTH != Strength.LOOSE).with_columns(block="part")
        yield _pairs_if_few(rows)
        rows = rows.filter(pl.len().over("block") > pl.col("limit"))
    yield _stars(rows)


def _pairs_if_few(rows: pl.DataFrame) -> pl.DataFrame:
    return pairs_within(rows.filter(pl.len().over("block") <= pl.col("limit")), "block")


def _stars(rows: pl.DataFrame) -> pl.DataFrame:
    """Each record with the first of its block."""
    return rows.select(left_record=pl.col("record").first().over("block"), right_record="record")


def _packed(pairs: pl.DataFrame, left: str = PAIR[0], right: str = PAIR[1]) -> Packed:
    one, other = pairs[left].to_numpy(), pairs[right].to_numpy()
    return np.compress(one != other, pack(np.minimum(one, other), np.maximum(one, other)))
