from functools import partial

import numpy as np
import polars as pl

from ukg.model.frames import PAIR, left_join, records_in, semi_join
from ukg.pipeline.link import METHODS
from ukg.pipeline.match import Matcher
from ukg.pipeline.match.answers import Shifts, shift_of
from ukg.pipeline.normalise import digests_of
from ukg.system.batches import in_threads
from ukg.system.positions import Positions

from .components import components
from .contested import MAX_COMPLETED, all_pairs, settle
from .contradictions import births_of, marks_of, suspect_components
from .decided import decided_pairs
from .linkages import SCORED, disagreement
from .reasons import with_reasons

SOME_DISAGREEMENT = -1.5
BATCH_PAIRS = 90_000
UNPAIRED = 2**31 - 1
QUESTIONS = pl.Schema(
    {"left_record": pl.Int64, "right_record": pl.Int64, "score": pl.Float64, "reason": pl.String, "verdict": pl.String}
)
GROUPS = pl.Schema(
    {"record": pl.Int64, "group": pl.Int64, "method": pl.String, "score": pl.Float64, "entity_type": pl.String}
)
PROFILE_COLUMNS = ["record", "source", "ids", "series", "born"]
NOTHING_SETTLED = pl.DataFrame(schema={"record": pl.Int64, "group": pl.Int64}), QUESTIONS.to_frame()


def cluster_records(
    matcher: Matcher, profiles: pl.DataFrame, pairs: pl.DataFrame, sides: pl.DataFrame, shifts: Shifts
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The GROUPS and QUESTIONS of whole components, given their rows of state.pairs and state.sides.

    A question that the `shifts` settle has a verdict.
    """
    settings = matcher.strategy.settings
    thresholds = settings.entities[matcher.entity_type].thresholds
    same = _decided(matcher, sides, pairs)
    edges = pl.concat(
        [
            pairs.select(
                *PAIR,
                pl.col("method").cast(pl.Enum(METHODS)).to_physical().cast(pl.Int8),
                "score",
                "doubted",
                is_within_side=False,
            ).filter(pl.col("score") >= thresholds.review),
            same.select(
                *PAIR, pl.lit(0, pl.Int8).alias("method"), score=1.0, doubted=False, is_within_side="is_within_side"
            ),
        ]
    )
    # Decisions on records that are gone stay in, so that a chain of them still holds.
    nodes = components(profiles, edges)
    nodes = semi_join(nodes, semi_join(nodes, profiles["record"])["component"], by="component") if len(same) else nodes
    edges = left_join(edges, nodes, by="left_record").drop_nulls("component")
    shared = nodes.filter(pl.col("component").is_duplicated())
    marks = marks_of(matcher.tables, settings, matcher.entity_type, profiles, shared, edges.filter("doubted"))
    births = births_of(profiles).join(shared, on="record")

    present = semi_join(shared, profiles["record"])
    suspects = pl.concat(
        [suspect_components(marks, births), edges.filter(pl.col("score") < thresholds.merge)["component"]]
    )

    def settle_batch(batch: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
        own_edges = semi_join(edges, batch, by="component")
        contested, weighed = _contested(matcher, semi_join(present, batch, by="component"), own_edges, suspects)
        if contested.is_empty():
            return NOTHING_SETTLED
        weighed = weighed.with_columns(shift=shift_of(shifts, matcher.strategy))
        within = partial(semi_join, keys=contested, by="component")
        groups, questions = settle(
            within(shared), within(own_edges), weighed, within(marks), within(births), matcher, thresholds
        )
        return groups, with_reasons(questions, weighed, matcher)

    settled = [NOTHING_SETTLED, *in_threads(settle_batch, _unsure(present, edges, suspects))]
    groups, questions = map(pl.concat, zip(*settled, strict=True))
    plain = nodes.filter(~pl.col("record").is_in(groups["record"].implode())).rename({"component": "group"})
    groups = semi_join(pl.concat([plain, groups]), profiles["record"])

    references = [name for name, source in settings.sources.items() if source.reference]
    if references:
        groups = left_join(groups, profiles.select("record", "source"))
        groups = groups.filter((~pl.col("source").is_in(references)).any().over("group"))
    placed = semi_join(groups, records_in(questions.select(PAIR))["record"])["record"]
    questions = questions.filter(pl.any_horizontal(pl.col(PAIR).is_in(placed.implode())))
    groups = _with_methods(groups.select("record", "group"), edges.filter(~pl.col("is_within_side")))
    return groups.with_columns(entity_type=pl.lit(matcher.entity_type)), questions


def _decided(matcher: Matcher, sides: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    settings, entity_type = matcher.strategy.settings, matcher.entity_type
    watched = sides.drop_nulls("digest").select("record")
    digests = digests_of(matcher.tables, settings, entity_type, watched) if len(watched) else {}
    is_merging = (pl.col("score") >= settings.entities[entity_type].thresholds.merge) & ~pl.col("doubted")
    return decided_pairs(sides, digests, semi_join(pairs, watched["record"], by="left_record").filter(is_merging))


def _unsure(nodes: pl.DataFrame, edges: pl.DataFrame, suspects: pl.Series) -> list[pl.Series]:
    """The suspect components, and those in which scores chain records that were not compared. In batches."""
    edges = semi_join(edges.filter(pl.col("method") > 0), nodes["record"], by="left_record")
    counts = edges.lazy().group_by("component").agg(edges=pl.len(), last_method=pl.col("method").max()).collect()
    size = pl.col("size").cast(pl.Int64)
    sizes = nodes.lazy().group_by("component").agg(size=pl.len()).with_columns(pairs=size * (size - 1) // 2).collect()
    is_chained = (pl.col("last_method") == SCORED) & (pl.col("edges") < pl.col("pairs"))
    unsure = left_join(sizes, counts, by="component").filter(is_chained | pl.col("component").is_in(suspects.implode()))
    pairs = pl.min_horizontal("pairs", size * MAX_COMPLETED)
    batches = unsure.with_columns(batch=(pairs.cum_sum() - pairs) // BATCH_PAIRS).partition_by("batch")
    return [batch["component"] for batch in batches]


def _contested(
    matcher: Matcher, nodes: pl.DataFrame, edges: pl.DataFrame, suspects: pl.Series
) -> tuple[pl.Series, pl.DataFrame]:
    """Those of some unsure components that need care, and their weighed pairs. The others are each one group."""
    edges = semi_join(edges.filter(pl.col("method") > 0), nodes["record"], by="left_record").select(PAIR)
    unscored = all_pairs(nodes, edges).join(edges, on=PAIR, how="anti")
    weighed = left_join(matcher.weigh(pl.concat([unscored, edges])), nodes, by="left_record")
    disagreeing = weighed.head(len(unscored)).filter(disagreement(matcher) < SOME_DISAGREEMENT)["component"]
    contested = pl.concat([semi_join(nodes, suspects, by="component")["component"], disagreeing]).unique()
    return contested, semi_join(weighed, contested, by="component")


def _with_methods(groups: pl.DataFrame, edges: pl.DataFrame) -> pl.DataFrame:
    """Each record with the surest pair that holds it in its group."""
    positions = Positions(groups["record"])
    sides = [positions.of(edges[side]) for side in PAIR]
    inside = (groups["group"].gather(sides[0]) == groups["group"].gather(sides[1])).fill_null(False)
    # A surer method, then a higher score, gives a smaller number.
    rank = pl.col("method").cast(pl.Int32) * 2_000_000 + ((1 - pl.col("score")) * 1_000_000).round().cast(pl.Int32)
    ranks = edges.filter(inside).select(rank).to_series().to_numpy()
    best = np.full(len(groups), UNPAIRED, np.int32)
    for side in sides:
        np.minimum.at(best, side.filter(inside).to_numpy(), ranks)
    return groups.with_columns(rank=pl.Series(best).replace(UNPAIRED, None)).select(
        "record",
        "group",
        method=pl.lit(pl.Series(METHODS)).gather(pl.col("rank") // 2_000_000).fill_null("single"),
        score=(1 - pl.col("rank") % 2_000_000 / 1_000_000).round(6).fill_null(1.0),
    )
