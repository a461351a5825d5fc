"""What a run learned of one entity type. It is frozen until the next training, so scores do not drift."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import polars as pl
from pydantic import BaseModel

from ukg.model.frames import hashed, hashes_of
from ukg.system.batches import in_threads
from ukg.system.positions import Positions

from .tfidf import TfIdf

# Estimates start from this many imagined ordinary records, so that three real ones are scored sensibly.
IMAGINED_RECORDS = 2000
FREQUENCIES = pl.Schema({"name": pl.String, "value": pl.Int64, "count": pl.Float32})


class Weights(BaseModel):
    records: int
    duplicates: float = 1  # other records of the same entity, for each record
    same: dict[str, float] = {}  # by level: its chance between records of one entity
    shifts: dict[str, float] = {}  # by level: log-odds that people's decisions added


@dataclass(frozen=True)
class Model:
    weights: Weights
    frequencies: pl.DataFrame
    _tfidf: dict[str, TfIdf] = field(default_factory=dict)
    _positions: dict[str, Positions] = field(default_factory=dict)

    @property
    def population(self) -> int:
        return self.weights.records + IMAGINED_RECORDS

    def with_weights(self, weights: Weights) -> "Model":
        return replace(self, weights=weights)

    def counts(self, name: str, values: pl.Series, default: float = 1) -> pl.Series:
        """How often training saw each value; `default` for one too rare to be kept."""
        known = self._by_name.get((name,))
        if known is None or values.null_count() == len(values):
            return pl.Series("count", [default], pl.Float32).new_from_index(0, len(values))
        if name not in self._positions:
            self._positions[name] = Positions(known["value"])
        return known["count"].gather(self._positions[name].of(hashes_of(values, name))).fill_null(default)

    def tfidf(self, name: str) -> TfIdf:
        if name not in self._tfidf:
            self._tfidf[name] = TfIdf.of(self._by_name[(f"idf:{name}",)])
        return self._tfidf[name]

    @cached_property
    def _by_name(self) -> dict[tuple[object, ...], pl.DataFrame]:
        return self.frequencies.partition_by("name", as_dict=True)


def column_of(profiles: pl.LazyFrame, name: str) -> pl.Series:
    return profiles.select(name).collect().to_series()


def tally(name: str, values: pl.Series, fewest: int = 3) -> pl.DataFrame:
    """Rows of `Model.frequencies` for `Model.counts`."""
    return counted(name, values.drop_nulls().alias("value").value_counts().filter(pl.col("count") >= fewest))


def tally_holders(profiles: pl.LazyFrame, identity: pl.Expr, *names: str) -> Iterator[pl.DataFrame]:
    """`tally` for some columns, as if every entity had equally many records: one with hundreds makes nothing common."""
    holders = profiles.select(pl.coalesce(identity, "record").hash()).collect().to_series()
    records_each = len(holders) / max(holders.n_unique(), 1)

    def tallied(name: str) -> pl.DataFrame:
        # Numbers are counted far more quickly than text, and in a fraction of the memory.
        values = profiles.select(value=hashed(pl.col(name), name)).collect().with_columns(holder=holders).drop_nulls()
        held = values.filter((pl.col("value").reinterpret(signed=False) ^ pl.col("holder")).is_first_distinct())
        counts = held["value"].value_counts().filter(pl.col("count") > 1)
        return counts.select(name=pl.lit(name), value="value", count=pl.col("count") * records_each).cast(FREQUENCIES)

    return in_threads(tallied, names)


def counted(name: str, counts: pl.DataFrame) -> pl.DataFrame:
    """The same, from a column of values and one of their counts."""
    return counts.select(name=pl.lit(name), value=hashed(pl.nth(0), name), count=pl.nth(1)).cast(FREQUENCIES)


def trigram_weights(name: str, texts: pl.Series) -> pl.DataFrame:
    """Rows of `Model.frequencies` for `Model.tfidf`."""
    return TfIdf.fit(texts).select(pl.lit(f"idf:{name}").alias("name"), pl.all())
