"""Clustering again the whole components of the records that a change has unsettled."""

from dataclasses import dataclass, field
from functools import partial

import polars as pl

from ukg.model.frames import PAIR
from ukg.model.tables import SLICE, Read, Tables
from ukg.pipeline.cluster import GROUPS, PROFILE_COLUMNS, QUESTIONS, cluster_records, spanning_pairs
from ukg.pipeline.context import Run
from ukg.pipeline.match import EMPLOYER_COLUMNS, Matcher, Model, employers_of
from ukg.pipeline.match.answers import Shifts
from ukg.pipeline.spark import Spark
from ukg.settings import Settings
from ukg.store import Graph
from ukg.system.memory import spill

from .learning import refit
from .match import Matched, of_type
from .scope import NOTHING, Scope, rewrite
from .slices import in_slices

PAIR_COLUMNS = [*PAIR, "method", "score", "doubted"]


@dataclass(frozen=True)
class Clustered:
    groups: pl.DataFrame = field(default_factory=GROUPS.to_frame)
    questions: pl.DataFrame = field(default_factory=QUESTIONS.to_frame)
    scope: Scope = NOTHING  # the records reconsidered: whole components, and those that are gone
    employees: Scope = NOTHING  # the people whose employer now looks different

    def __add__(self, other: "Clustered") -> "Clustered":
        groups, questions = pl.concat([self.groups, other.groups]), pl.concat([self.questions, other.questions])
        return Clustered(groups, questions, self.scope | other.scope, self.employees | other.employees)


def cluster(run: Run, matched: Matched, unsettled: Scope) -> Clustered:
    graph, matcher = run.graph, matched.matcher
    entity_type = matcher.entity_type
    sides = graph.rows("state.sides").filter(entity_type=entity_type)
    shifts, refitted = refit(run, matcher)
    scope, pairs = of_type(run, unsettled | refitted, entity_type), matched.pairs
    if scope.keys is not None:
        review = run.settings.entities[entity_type].thresholds.review
        scope, pairs = _components(graph, scope, spanning_pairs(sides), review)
    if run.spark:
        groups, questions, employers = _on_spark(run, run.spark, matched, sides, shifts)
    else:
        groups, questions, employers = map(spill, _clustered(matcher, scope, pairs, scope.keep(sides), shifts))
    if entity_type != "company":
        return Clustered(groups, questions, scope)
    changed = scope.to(rewrite(graph, "state.employers", employers, scope)["record"])
    return Clustered(groups, questions, scope, changed.through(graph, "state.affiliations", "target", "record"))


def _clustered(
    matcher: Matcher, scope: Scope, pairs: pl.DataFrame, sides: pl.DataFrame, shifts: Shifts
) -> list[pl.DataFrame]:
    """The groups and questions of whole components, and the rows of state.employers if they are companies."""
    profiles = matcher.profiles(scope.on("record"), PROFILE_COLUMNS)
    groups, questions = cluster_records(matcher, profiles, pairs, sides, shifts)
    if matcher.entity_type != "company":
        return [groups, questions, groups.clear()]
    return [groups, questions, employers_of(groups, matcher.profiles(scope.on("record"), EMPLOYER_COLUMNS))]


def _on_spark(run: Run, spark: Spark, matched: Matched, sides: pl.DataFrame, shifts: Shifts) -> list[pl.DataFrame]:
    matcher = matched.matcher
    described = run.settings.entities[matcher.entity_type]
    nodes = spark.components(spanning_pairs(sides), described.thresholds.review)
    reads = [
        SLICE.to("profiles"),
        SLICE.to("lookup", columns=["record", "ids", "more_values", *described.attributes]),
        SLICE.to("state.pairs", by="left_record", columns=PAIR_COLUMNS),
        SLICE.to("state.affiliations"),
        *map(Read, ("state.shared_values", "state.verdicts")),
    ]
    step = partial(_cluster_slice, entity_type=matcher.entity_type, model=matcher.model, sides=sides, shifts=shifts)
    return in_slices(run, step, nodes, "component", reads)


def _cluster_slice(
    tables: Tables,
    settings: Settings,
    nodes: pl.DataFrame,
    entity_type: str,
    model: Model,
    sides: pl.DataFrame,
    shifts: Shifts,
) -> list[pl.DataFrame]:
    scope = Scope(nodes["record"])
    matcher = Matcher(tables, settings, entity_type, model, partial(tables.rows, "profiles"))
    pairs = tables.rows("state.pairs", scope.on("left_record"), PAIR_COLUMNS)
    return _clustered(matcher, scope, pairs, scope.keep(sides), shifts)


def _components(graph: Graph, seeds: Scope, same: pl.DataFrame, review: float) -> tuple[Scope, pl.DataFrame]:
    """The seeds' whole components, and the pairs in them."""
    reached = frontier = seeds
    found: list[pl.DataFrame] = []
    while frontier or not found:
        found.append(frontier.pairs(graph, "state.pairs", PAIR_COLUMNS).filter(pl.col("score") >= review))
        frontier = Scope.of(*found[-1].select(PAIR), *frontier.keep_pairs(same)) - reached
        reached |= frontier
    return reached, pl.concat(found).unique(PAIR)
