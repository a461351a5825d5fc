"""Summing a pair's evidence. Everything here is a pure function of profiles and a frozen model."""

import math

import numpy as np
import polars as pl
import pyarrow as pa

from ukg.model.frames import FEW_ROWS, PAIR, gathered
from ukg.model.weights import shipped_shifts
from ukg.system.batches import batches_of, in_threads
from ukg.system.positions import Positions

from .comparison import by_level, compare, levels_of
from .model import Model
from .strategy import Strategy

BATCH = 100_000
SIDES = ("left", "right")
UNCOMPARED = ("source", "ids")  # of profiles
SPARSE_SHARE = 0.4  # of a column's rows that have a value
RIVALS = ("stranger", "related")
HIGHEST_SCORE = 0.999999  # 1 is for links


def is_sparse(column: pl.Series) -> bool:
    return len(column) >= FEW_ROWS and 0 < column.count() < SPARSE_SHARE * len(column)


def _packed(column: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Its values without the nulls, which take as much room, and each row's place among them."""
    return column.drop_nulls().rechunk(), (column.is_not_null().cum_sum() - 1).set(column.is_null(), None).rechunk()


class Comparer:
    """Compares any two of some profiles."""

    def __init__(self, profiles: pl.DataFrame, strategy: Strategy, model: Model) -> None:
        self.profiles, self._strategy, self._model = profiles, strategy, model
        self._positions = Positions(profiles["record"])
        values = profiles.drop(UNCOMPARED)
        self._sparse = {column.name: _packed(column) for column in values if is_sparse(column)}
        self._dense = values.drop(self._sparse).rechunk()

    def compare(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """For each pair, in order: whether its values would cast doubt on a link, and the columns of `compare`."""
        return pl.concat(in_threads(self._compare_batch, batches_of(pairs, BATCH)))

    def _side(self, pairs: pl.DataFrame, side: str) -> pl.DataFrame:
        rows = self._positions.of(pairs[f"{side}_record"])
        sparse = [values.gather(places.gather(rows)) for values, places in self._sparse.values()]
        profiles = gathered(self._dense, rows).hstack(sparse)
        return profiles.rename({name: f"{side}_{name}" for name in profiles.columns})

    def _compare_batch(self, pairs: pl.DataFrame) -> pl.DataFrame:
        one, other = (self._side(pairs, side) for side in SIDES)
        batch = one.hstack(other).with_columns(population=pl.lit(self._model.population, pl.Float32))
        described = self._strategy.describe(batch, self._model)
        doubts = described.select(*PAIR, doubted=self._strategy.doubted.fill_null(False))
        return doubts.hstack(compare(described, self._strategy.comparisons))


def priors(strategy: Strategy, model: Model) -> dict[str, float]:
    """The log-odds, against each rival, of two records of which nothing is known."""
    duplicates = model.weights.duplicates
    return {
        "stranger": math.log(duplicates / model.population),
        "related": math.log(duplicates / (strategy.related_share * (duplicates + 1))),
    }


def weigh(compared: pl.DataFrame, strategy: Strategy, model: Model) -> pl.DataFrame:
    """`compared` with weights in place of chances, and each rival's sum under its name."""
    learned, shipped = model.weights, shipped_shifts().get(strategy.entity_type, {})
    gains = [
        math.log(learned.same.get(level.label, level.same or 1))
        + shipped.get(level.label, 0)
        + learned.shifts.get(level.label, 0)
        for level in levels_of(strategy.comparisons)
    ]
    names = [comparison.name for comparison in strategy.comparisons]
    return compared.with_columns(
        (by_level(pl.col(name), gains) - pl.col(f"{name}:{rival}")).alias(f"{name}:{rival}")
        for name in names
        for rival in RIVALS
    ).with_columns(
        # One by one: `sum_horizontal` adds in an order that depends on the threads, which moves the last digit.
        sum((pl.col(f"{name}:{rival}").fill_null(0) for name in names), pl.lit(prior, pl.Float32)).alias(rival)
        for rival, prior in priors(strategy, model).items()
    )


LOG_ODDS = pl.min_horizontal(RIVALS).cast(pl.Float64)
SCORE = (1 / (1 + (-LOG_ODDS).exp())).round(6).clip(upper_bound=HIGHEST_SCORE)


def evidence_labels(strategy: Strategy) -> list[str]:
    """By the numbers that `packed_evidence` uses: the levels, then the two priors."""
    levels = [level.label for level in levels_of(strategy.comparisons)]
    return [*levels, "any two records are seldom one", strategy.related_label]


def packed_evidence(strategy: Strategy, model: Model) -> pl.Expr:
    """Of a weighed pair: the `evidence` column of state.pairs, against the rival that fits better."""

    def pack(level: pl.Expr, weight: pl.Expr) -> pl.Expr:
        return level.cast(pl.Int32) * 1000 + 500 + (weight * 10).round().clip(-499, 499).cast(pl.Int32)

    is_related = pl.col("related") < pl.col("stranger")
    prior = priors(strategy, model)
    pieces = [
        pack(
            len(levels_of(strategy.comparisons)) + is_related.cast(pl.Int32),
            pl.when(is_related).then(prior["related"]).otherwise(prior["stranger"]),
        )
    ]
    for name in (comparison.name for comparison in strategy.comparisons):
        weight = pl.when(is_related).then(f"{name}:related").otherwise(f"{name}:stranger")
        pieces.append(pl.when(weight.abs() >= 0.05).then(pack(pl.col(name), weight)))
    return pl.struct(piece.alias(str(place)) for place, piece in enumerate(pieces)).map_batches(
        _present, pl.List(pl.Int32)
    )


def _present(pieces: pl.Series) -> pl.Series:
    """Each row's numbers that are not null, as a list. `concat_list` takes five times as long."""
    numbers = pieces.struct.unnest().fill_null(0).to_numpy(order="c")
    is_present = numbers != 0
    ends = np.append(0, is_present.sum(axis=1).cumsum())
    return pl.Series(pa.LargeListArray.from_arrays(ends, numbers[is_present]))
