"""What other thresholds would give, worked out from the stored scores without matching again."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from polars import col
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from ukg.model.frames import PAIR
from ukg.settings import Thresholds

from .accuracy import with_sides

CHOICES = (*(step / 100 for step in range(1, 100)), 0.995, 0.998, 0.999, 0.9999, 1.0)


@dataclass(frozen=True)
class Costs:
    """In questions: what each error costs, if asking a person costs 1."""

    wrong_merge: float
    missed_match: float


@dataclass(frozen=True)
class Trial:
    """What two thresholds do to the labelled pairs that decide a merge."""

    review: float
    merge: float
    wrong_merges: int
    questions: int
    missed_matches: int
    cost: float


def _network(groups: pl.DataFrame, pairs: pl.DataFrame) -> coo_array:
    """The pairs as edges between groups, each weighing its position, from 1."""
    ends = with_sides(pairs.select(PAIR), groups, "group").with_row_index("position", offset=1)
    # A matrix would add up the weights of parallel edges.
    ends = ends.unique(["left_group", "right_group"], keep="first")
    size = groups["group"].to_numpy().max(initial=0) + 1
    edges = (ends["left_group"].to_numpy(), ends["right_group"].to_numpy())
    return coo_array((ends["position"].to_numpy().astype(float), edges), shape=(size, size))


def alone(records: pl.DataFrame) -> pl.DataFrame:
    """Each record in a group of its own."""
    return records.select("record", group=pl.int_range(pl.len()))


def joined(groups: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """The groups, which are numbered from 0, after joining those that the pairs connect."""
    _, components = connected_components(_network(groups, pairs), directed=False)
    return groups.select("record", group=pl.Series(components)[groups["group"]])


def deciding_pairs(groups: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """The pairs that each join two groups, taken best first. The others only repeat what is known by then."""
    ranked = pairs.sort(col("method") != "score", "score", *PAIR, descending=True)
    forest = minimum_spanning_tree(_network(alone(groups), ranked))
    return ranked[pl.Series(forest.data).cast(pl.Int64).sort() - 1]


def try_thresholds(judged: pl.DataFrame, costs: Costs, current: Thresholds) -> tuple[Trial, Trial]:
    """The current thresholds, and the cheapest: among equals, the nearest to the current ones."""
    choices = np.unique([*CHOICES, current.review, current.merge])
    true, false = (np.sort(judged.filter(match=match)["score"].to_numpy()) for match in (True, False))
    true_below, false_below = np.searchsorted(true, choices), np.searchsorted(false, choices)
    review, merge = np.triu_indices(len(choices))
    wrong, missed = len(false) - false_below[merge], true_below[review]
    asked = (true_below + false_below)[merge] - (true_below + false_below)[review]
    trials = pl.DataFrame(
        {
            "review": choices[review],
            "merge": choices[merge],
            "wrong_merges": wrong,
            "questions": asked,
            "missed_matches": missed,
            "cost": wrong * costs.wrong_merge + asked + missed * costs.missed_match,
        }
    )
    distance = (col("review") - current.review).abs() + (col("merge") - current.merge).abs()
    return Trial(*trials.sort(distance).row(0)), Trial(*trials.sort("cost", distance, "merge").row(0))
