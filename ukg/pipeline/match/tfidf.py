"""TF-IDF over character trigrams: it finds neighbours, and measures how alike two texts are."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

BITS = 18
FEATURES = 1 << BITS
MAX_LENGTH = 60
FITTED_TEXTS = 60_000


def _trigrams(texts: pl.Series) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Every text's hashed trigrams in one array, and where each text starts. Texts must not be null."""
    texts = texts.str.head(MAX_LENGTH).set(texts == "", " ")
    letters = np.frombuffer(f" {texts.str.join('  ').item()} ".encode("utf-32-le"), np.uint32)
    mixed = (letters[:-2] * np.uint32(16_777_619) + letters[1:-1]) * np.uint32(16_777_619) + letters[2:]
    features = ((mixed * np.uint32(2_654_435_761)) >> np.uint32(32 - BITS)).astype(np.int32)
    ends = np.cumsum(texts.str.len_chars().to_numpy() + 2, dtype=np.int64)
    within = np.ones(len(letters), bool)
    within[ends - 1] = within[ends - 2] = False
    return features[within[:-2]], np.concatenate([[0], ends - 2 * np.arange(1, len(ends) + 1)])


def _entries(texts: pl.Series) -> NDArray[np.int64]:
    """Each distinct (text, trigram) as one number, in order."""
    features, starts = _trigrams(texts)
    entries = np.sort(np.repeat(np.arange(len(texts), dtype=np.int64) << BITS, np.diff(starts)) | features)
    return np.compress(np.append(True, entries[1:] != entries[:-1]), entries)


@dataclass(frozen=True)
class TfIdf:
    idf: NDArray[np.float32]

    @classmethod
    def fit(cls, texts: pl.Series) -> pl.DataFrame:
        """`value` and `count`: the weight of each trigram that was seen twice, and at -1 of any other."""
        texts = texts.drop_nulls().unique()
        if len(texts) > FITTED_TEXTS:  # by hash, so that a few more records hardly change the sample
            texts = texts.gather(texts.hash().arg_sort().head(FITTED_TEXTS))
        holders = np.bincount(_entries(texts.append(pl.Series([""]))) % FEATURES, minlength=FEATURES)
        # As scikit-learn smooths it, which takes longer to import than a small run does.
        idf = np.log(np.float32(len(texts) + 1) / (holders + 1).astype(np.float32)) + 1
        seen = np.flatnonzero(holders > 1)
        return pl.DataFrame(
            {"value": np.append(seen, -1), "count": np.append(idf[seen], idf.max() - np.log(2))},
            {"value": pl.Int64, "count": pl.Float32},
        )

    @classmethod
    def of(cls, weights: pl.DataFrame) -> "TfIdf":
        idf = np.full(FEATURES + 1, weights.filter(value=-1)["count"].item(), np.float32)
        idf[weights["value"].to_numpy()] = weights["count"].to_numpy()
        return cls(idf)

    def cosine(self, left: pl.Series, right: pl.Series) -> pl.Series:
        if left.is_empty():
            return pl.Series(dtype=pl.Float32)
        (left_entries, left_norms), (right_entries, right_norms) = self._vectors(left), self._vectors(right)
        merged = np.sort(np.concatenate([left_entries, right_entries]), kind="stable")
        shared = self._sum_of_squares(merged[1:][merged[1:] == merged[:-1]], len(left))
        return pl.Series(shared / np.sqrt(left_norms * right_norms), dtype=pl.Float32)

    def rarest(self, texts: pl.Series, count: int) -> pl.Series:
        """A number for each text's rarest trigrams, which its neighbours are likely to share."""
        if texts.is_empty():
            return pl.Series(dtype=pl.UInt64)
        features, starts = _trigrams(texts)
        ranked = self._ranks[features]
        number = np.zeros(len(texts), np.uint64)
        for _ in range(count):
            best = np.maximum.reduceat(ranked, starts[:-1])
            number = number * np.uint64(1_000_003) + best.astype(np.uint64)
            ranked[ranked == np.repeat(best, np.diff(starts))] = 0
        return pl.Series(number)

    @cached_property
    def _ranks(self) -> NDArray[np.int32]:
        """By rarity. A trigram that was hardly seen is more likely a typo than something that a neighbour has."""
        rarity = np.where(self.idf == self.idf[-1], 0, self.idf * 64).astype(np.int32) << BITS
        return rarity | np.arange(FEATURES + 1, dtype=np.int32) % FEATURES

    def _vectors(self, texts: pl.Series) -> tuple[NDArray[np.int64], NDArray[Any]]:
        """Their entries, and each text's squared length."""
        entries = _entries(texts)
        return entries, self._sum_of_squares(entries, len(texts))

    def _sum_of_squares(self, entries: NDArray[np.int64], texts: int) -> NDArray[Any]:
        return np.bincount(entries >> BITS, self.idf[entries % FEATURES] ** 2, minlength=texts)
