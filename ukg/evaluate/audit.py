"""Checking the merges with no labels: the most doubtful ones, and the precision of a random sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from polars import col

from ukg.connectors import read_columns
from ukg.errors import UkgError
from ukg.model.frames import PAIR, record_numbers
from ukg.model.project import Project
from ukg.pipeline.cluster.reasons import with_reasons
from ukg.publish.files.formats import write_rows
from ukg.publish.files.places import place_files
from ukg.review.answers import is_same
from ukg.review.pairs import pairs_query
from ukg.review.scoring import matcher_for
from ukg.search.totals import settled_pairs
from ukg.settings.base import nearest
from ukg.store import Graph
from ukg.store.runs import last_run

from .accuracy import ClusterLabels, with_sides
from .evaluation import entity_groups
from .thresholds import deciding_pairs

SAMPLE_COLUMNS = ["match", "sampled_run", "entity_type", "left_key", "right_key"]


@dataclass(frozen=True)
class Merge:
    entity_type: str
    records: tuple[int, int]
    score: float
    size: int  # of its entity
    reason: str


@dataclass(frozen=True)
class Judged:
    entity_type: str
    left: str
    right: str
    is_right: bool | None  # None if the person did not say


@dataclass(frozen=True)
class Estimate:
    right: int
    judged: int

    @property
    def precision(self) -> float:
        return self.right / self.judged

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        from scipy.stats import binomtest  # slow to import

        low, high = binomtest(self.right, self.judged).proportion_ci(method="wilson")
        return float(low), float(high)


def audited_types(graph: Graph, entity_type: str | None) -> list[str]:
    types = list(graph.settings.entities)
    if entity_type and entity_type not in types:
        raise UkgError(f"There is no entity type `{entity_type}`. {nearest(entity_type, types)}")
    return [entity_type] if entity_type else types


def doubtful_merges(graph: Graph, types: Sequence[str], limit: int) -> list[Merge]:
    """The lowest scores without which an entity would fall apart. A pair that a person looked at is not in doubt."""
    wholesale = _joined_wholesale(graph)
    decided = graph.rows("state.verdicts").filter(verdict="same").join(wholesale, on=PAIR, how="anti")
    stored = graph.rows("state.pairs", columns=[*PAIR, "method", "score", "doubted"]).filter(~col("doubted"))
    pairs = pl.concat([stored.drop("doubted"), decided.select(*PAIR, method=pl.lit("decision"), score=1.0)])
    weakest = pl.concat(_necessary(graph, name, pairs) for name in types)
    weakest = weakest.sort("score", -col("size"), *PAIR).head(limit)

    origins = dict.fromkeys(settled_pairs(graph, "same"), "Settled by answers to questions like it.")
    origins |= dict.fromkeys(wholesale.rows(), "Joined by the answer to a pattern.")
    origin = pl.Series([origins.get(pair, "") for pair in weakest.select(PAIR).rows()], dtype=pl.String)
    reasons: dict[tuple[int, int], str] = {}
    for (name,), own in weakest.with_columns(reason=origin, verdict=None).group_by("entity_type"):
        matcher = matcher_for(graph, name)
        worded = with_reasons(own, matcher.weigh(own.select(PAIR)), matcher)
        reasons |= {(left, right): reason.strip() for left, right, reason in worded.select(*PAIR, "reason").rows()}
    return [
        Merge(name, (left, right), score, size, reasons[left, right])
        for name, left, right, score, size in weakest.rows()
    ]


def _joined_wholesale(graph: Graph) -> pl.DataFrame:
    decisions = graph.rows("decisions").filter(col("undone_at").is_null(), via="pattern", verdict="same")
    ends = [record_numbers(col("entity_type"), col(f"{end}_source"), col(f"{end}_id")) for end in ("left", "right")]
    return decisions.select(left_record=pl.min_horizontal(ends), right_record=pl.max_horizontal(ends))


def _necessary(graph: Graph, entity_type: str, pairs: pl.DataFrame) -> pl.DataFrame:
    groups = entity_groups(graph, entity_type).with_columns(size=pl.len().over("group").cast(pl.Int64))
    inner = with_sides(pairs, groups, "group").filter(col("left_group") == col("right_group"))
    scored = with_sides(deciding_pairs(groups, inner).filter(method="score"), groups, "size")
    return scored.select(pl.lit(entity_type).alias("entity_type"), *PAIR, "score", size="left_size")


def draw_sample(graph: Graph, types: Sequence[str], size: int, seed: int | None) -> tuple[list[tuple[int, int]], int]:
    """Different pairs of records in one entity, each as likely as any other, and how many there are in all.

    Their order is random too, so the first few are a fair sample.
    """
    members = pl.concat(entity_groups(graph, name) for name in types).drop_nulls("entity")
    entities = ClusterLabels(members.select("record", cluster="entity"))
    if not (total := entities.pair_total()):
        raise UkgError("No entity has more than one record, so there are no merges to judge.")
    return entities.numbered_pairs(np.random.default_rng(seed).choice(total, min(size, total), False)).rows(), total


def sample_query(graph: Graph, pairs: Sequence[tuple[int, int]]) -> str:
    return pairs_query(graph, pairs, f"{last_run(graph)} as sampled_run, entity_type")


def write_sample(project: Project, graph: Graph, pairs: Sequence[tuple[int, int]], file: Path) -> None:
    if file.suffix.lower() != ".csv":
        raise UkgError(f"The sample is a CSV file, and {file} was left alone. Give a name that ends in .csv.")
    if file.exists():
        raise UkgError(f"{file} exists, and may hold somebody's work, so it was left alone. Give another name.")
    place_files(project, graph, {file.name: partial(write_rows, graph, sample_query(graph, pairs), "csv")}, file.parent)


def read_sample(file: Path) -> tuple[list[Judged], str]:
    """The pairs, and the run that they were drawn from. They count though they were mended since."""
    table = read_columns(file, SAMPLE_COLUMNS)
    if table.is_empty() or not set(SAMPLE_COLUMNS) <= set(table.columns):
        raise UkgError(
            f"{file.name} is not a sample of merges, which has the columns {', '.join(SAMPLE_COLUMNS)}. "
            "Write one with `ukg review audit --sample N --to FILE.csv`."
        )
    judged = []
    for line, match, _, *pair in table.fill_null("").iter_rows():
        try:
            judged.append(Judged(pair[0], pair[1], pair[2], is_same(match) if match else None))
        except UkgError as error:
            raise UkgError(f"{file.name}, line {line}: {error}") from None
    return list(dict.fromkeys(judged)), ", ".join(table["sampled_run"].drop_nulls().unique().sort())


def estimates(judged: Sequence[Judged]) -> dict[str, Estimate]:
    """For each entity type with a judged pair."""
    verdicts: dict[str, list[bool]] = {}
    for pair in judged:
        if pair.is_right is not None:
            verdicts.setdefault(pair.entity_type, []).append(pair.is_right)
    return {name: Estimate(sum(found), len(found)) for name, found in sorted(verdicts.items())}
