"""Making blocking keys. `blocks.py` turns them into pairs."""

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ukg.model.frames import hashed

from .tfidf import TfIdf

Packed = NDArray[np.uint64]
# A key and its record's rank make one number. With fewer bits, the keys of ten million records collide.
KEY_BITS, RANK_BITS = 36, 28
SHORTEST_WITH_TYPO = 6
NO_KEYS = pl.DataFrame(schema={"record": pl.UInt32, "key": pl.UInt64})


class Strength(IntEnum):
    """A key's two lowest bits."""

    PLAIN = 0
    STRONG = 1  # however many hold it, they are probably one entity, so each is compared with one of them
    LOOSE = 2  # it finds near spellings, which say nothing where many are near each other


STRENGTH = pl.col("key") % 4


def keyed(
    profiles: pl.DataFrame, purpose: str, *parts: str | pl.Expr, strength: Strength = Strength.PLAIN
) -> pl.DataFrame:
    """A key for each record that has all the parts."""
    if profiles.is_empty() or any(isinstance(part, str) and not profiles[part].count() for part in parts):
        return NO_KEYS
    key = pl.lit(0, pl.Int64)
    for position, part in enumerate(parts):
        key = key ^ hashed(pl.col(part) if isinstance(part, str) else part, f"{purpose}:{position}")
    short = key.reinterpret(signed=False) & pl.lit(2**KEY_BITS - 4, pl.UInt64)
    return profiles.select("record", key=short | pl.lit(strength.value, pl.UInt64)).drop_nulls()


def keyed_each(profiles: pl.DataFrame, column: str, strength: Strength = Strength.PLAIN) -> pl.DataFrame:
    """A key for `COLUMN`, and for each value in the list `COLUMN_all`."""
    keys = keyed(profiles, column, column, strength=strength)
    if not profiles[f"{column}_all"].count():
        return keys
    several = profiles.select("record", pl.col(f"{column}_all").alias(column)).drop_nulls().explode(column)
    return pl.concat([keys, keyed(several, column, column, strength=strength)])


def trigram_keys(profiles: pl.DataFrame, column: str, tfidf: TfIdf) -> pl.DataFrame:
    """Neighbours by TF-IDF share their rarest trigrams."""
    texts = profiles.select("record", column).drop_nulls()
    return keyed(texts, f"{column} trigrams", pl.lit(tfidf.rarest(texts[column], 4)), strength=Strength.LOOSE)


def typo_keys(profiles: pl.DataFrame, purpose: str, column: str) -> Iterator[pl.DataFrame]:
    """One typo spoils one third of a text, so the other two thirds make a key."""
    text, length = pl.col(column), pl.col(column).str.len_chars().cast(pl.Int32)
    texts = profiles.select("record", column).filter(length >= SHORTEST_WITH_TYPO)
    # A dropped letter can change the size of a third, so a text on that edge is cut both ways.
    on_edge = texts.filter(length % 3 == 0, length > SHORTEST_WITH_TYPO)
    for rows, third in ((texts, length // 3), (on_edge, length // 3 - 1)):
        cuts = [
            [text.str.head(2 * third)],
            [text.str.head(third), text.str.tail(third)],
            # Many texts end alike, so the first third is halved again.
            [text.str.tail(2 * third + third // 2)],
            [text.str.head(third - third // 2), text.str.tail(2 * third)],
        ]
        for number, parts in enumerate(cuts):
            yield keyed(rows, f"{purpose} cut {number}", *parts, strength=Strength.LOOSE)


def distinct_keys(profiles: pl.DataFrame, make: Callable[[pl.DataFrame], Iterable[pl.DataFrame]]) -> pl.DataFrame:
    """The keys that `make` gives the profiles, each once and with its record's `code`, in the order of the records."""
    records = profiles.select("record", "code").sort("record")
    ranked = profiles.with_columns(record=pl.col("record").rank("ordinal") - 1)
    packed = [pack(part["record"].to_numpy(), part["key"].to_numpy(), KEY_BITS) for part in make(ranked) if len(part)]
    ranks, keys = unpack(in_order(packed), KEY_BITS)
    return records[ranks].with_columns(key=keys)


def pack(high: NDArray[np.integer], low: NDArray[np.integer], low_bits: int = RANK_BITS) -> Packed:
    """Two numbers in one, since sorting these is ten times as quick as hashing pairs."""
    packed = high.astype(np.uint64)
    packed <<= np.uint64(low_bits)
    packed |= low.astype(np.uint64, copy=False)
    return packed


def unpack(packed: Packed, low_bits: int = RANK_BITS) -> tuple[Packed, Packed]:
    return packed >> np.uint64(low_bits), packed & np.uint64(2**low_bits - 1)


def in_order(parts: list[Packed]) -> Packed:
    """Their distinct numbers. It empties the list."""
    packed = np.concatenate([np.empty(0, np.uint64), *parts])
    parts.clear()
    packed.sort()
    return np.compress(np.append(True, packed[1:] != packed[:-1])[: len(packed)], packed)
