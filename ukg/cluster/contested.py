"""The few components whose records do not simply all agree."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from ukg.frames import PAIR, pairs_within
from ukg.link import METHODS
from ukg.match import Matcher
from ukg.match.comparison import by_level, levels_of
from ukg.match.scheme import SOURCE
from ukg.match.scoring import LOG_ODDS, RIVALS, SCORE, priors
from ukg.settings import Thresholds
from ukg.store import Graph

from .contradictions import EXPLANATIONS, births_of, marks_of
from .groups import OFFSET, Group, Tie
from .joining import SCORED, SUCCESSOR, Joining, Question

MAX_COMPLETED = 120  # in a larger component, only records with a neighbour in common are compared
MAX_NEIGHBOURS = 40
PLAIN_DISAGREEMENT = -5


def all_pairs(nodes: pl.DataFrame, edges: pl.DataFrame) -> pl.DataFrame:
    """Every pair that could show two groups to be different, whether or not it was a candidate."""
    is_small = pl.len().over("component") <= MAX_COMPLETED
    large = edges.join(nodes.filter(~is_small), left_on="left_record", right_on="record", how="semi")
    neighbours = pl.concat(large.select(centre=one, record=other) for one, other in (PAIR, PAIR[::-1]))
    neighbours = neighbours.filter(pl.len().over("centre") <= MAX_NEIGHBOURS)
    around = pl.concat([large.select(PAIR), pairs_within(neighbours, "centre").select(PAIR)]).unique()
    return pl.concat([pairs_within(nodes.filter(is_small), "component").select(PAIR), around])


def disagreement(matcher: Matcher) -> pl.Expr:
    """Of a weighed pair: the sum of the weights against it. A missing value has none."""
    names = (comparison.name for comparison in matcher.scheme.comparisons if comparison.name != SOURCE)
    against = [pl.min_horizontal(*(f"{name}:{rival}" for rival in RIVALS), 0) for name in names]
    return sum(against, pl.lit(0.0))


@contextmanager
def _without_collector() -> Iterator[None]:
    """Python would otherwise search all the ties for garbage again and again while they are made."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_collector()
def settle(
    nodes: pl.DataFrame,
    edges: pl.DataFrame,
    weighed: pl.DataFrame,
    marks: pl.DataFrame,
    births: pl.DataFrame,
    matcher: Matcher,
    thresholds: Thresholds,
) -> tuple[pl.DataFrame, list[Question]]:
    """Each record's `group`, and the questions. `edges` has `method` as a number, and includes decisions."""
    groups = _single_groups(nodes, marks, births)
    ties = _ties(weighed, edges, matcher, thresholds).sort("method", "cost", *PAIR)
    for method, cost, left, right, source, supports, opposes, *weights in ties.drop("is_edge").iter_rows():
        one, other = groups[left], groups[right]
        one.ties[other] = other.ties[one] = Tie((method, cost, left, right), weights, source, supports, opposes)

    joining = Joining(groups, thresholds, list(priors(matcher.scheme, matcher.model).values()))
    for left, right in edges.filter(pl.col("method") <= SUCCESSOR).sort("method", *PAIR).select(PAIR).iter_rows():
        joining.join_decided(left, right)
    joining.join_pairs(ties.filter("is_edge", pl.col("method") < SCORED).select(PAIR).rows())
    joining.join_pairs(ties.filter("is_edge", pl.col("method") == SCORED).select(PAIR).rows())

    labels = {group: min(group.records) for group in set(groups.values())}
    rows = {"record": list(groups), "group": [labels[group] for group in groups.values()]}
    return pl.DataFrame(rows, dict.fromkeys(rows, pl.Int64)), list(joining.questions())


def _ties(weighed: pl.DataFrame, edges: pl.DataFrame, matcher: Matcher, thresholds: Thresholds) -> pl.DataFrame:
    offsets = [OFFSET * level.is_vague for level in levels_of(matcher.scheme.comparisons)]
    names = [comparison.name for comparison in matcher.scheme.comparisons if comparison.name != SOURCE]
    weights = [
        (pl.col(f"{name}:{rival}").cast(pl.Float64) - by_level(pl.col(name), offsets)).fill_null(-2 * OFFSET)
        for rival in RIVALS
        for name in names
    ]
    methods = edges.filter(pl.col("method") > METHODS.index("decision")).select(*PAIR, "method")
    return weighed.join(methods, on=PAIR, how="left").select(
        pl.col("method").fill_null(SCORED),
        (-LOG_ODDS).alias("cost"),
        *PAIR,
        pl.col(f"{SOURCE}:stranger").fill_null(0),
        (SCORE >= thresholds.review).cast(pl.Int32).alias("supports"),
        ((LOG_ODDS < -1) & (disagreement(matcher) < PLAIN_DISAGREEMENT)).cast(pl.Int32).alias("opposes"),
        *weights,
        is_edge=pl.col("method").is_not_null(),
    )


def contradiction_between(graph: Graph, matcher: Matcher, groups: list[pl.DataFrame]) -> str | None:
    """What keeps two sets of records apart, in words."""
    nodes = pl.concat(groups).with_columns(component=pl.lit(0, pl.Int64))
    profiles = matcher.profiles(nodes.select("record"))
    no_doubts = nodes.select(left_record="record", right_record="record").clear()
    marks = marks_of(graph, graph.settings, matcher.entity_type, profiles, nodes, no_doubts, is_whole=False)
    singles = _single_groups(nodes, marks, births_of(profiles))
    one, other = Group([]), Group([])
    for whole, members in zip((one, other), groups, strict=True):
        for record in members["record"]:
            whole.absorb(singles[record])
    cause = one.contradiction(other)
    return None if cause is None else EXPLANATIONS[cause]


def _single_groups(nodes: pl.DataFrame, marks: pl.DataFrame, births: pl.DataFrame) -> dict[int, Group]:
    groups = {record: Group([record]) for record in nodes["record"].to_list()}
    for record, cause, subject, side in marks.select("record", "cause", "subject", "side").iter_rows():
        groups[record].marks.setdefault((cause, subject), set()).add(side)
    for record, born in births.select("record", "born").iter_rows():
        groups[record].births.add(born)
    return groups
