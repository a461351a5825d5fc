"""The pairs that carry out `same` decisions.

A side is held whole while none of its records has changed. Once one has, the side is what its own links and scores
still hold together, so that a record can leave. The other side never has a say in that.
"""

import polars as pl

from ukg.model.frames import PAIR

from .components import components


def spanning_pairs(sides: pl.DataFrame) -> pl.DataFrame:
    """Pairs that connect all the records of each decision."""
    return sides.select(left_record=pl.col("record").first().over("decision"), right_record="record")


def decided_pairs(sides: pl.DataFrame, digests: dict[int, str], merging: pl.DataFrame) -> pl.DataFrame:
    """`digests` are of the records as they are now, and `merging` the pairs that would merge with no decision."""
    if sides.is_empty():
        return sides.select(left_record="record", right_record="record", is_within_side="is_named")
    now = pl.col("record").replace_strict(digests, default=None, return_dtype=pl.String)
    sides = sides.with_columns(
        is_unchanged=pl.col("digest").is_null() | pl.col("digest").eq_missing(now),
        is_present=now.is_not_null(),
    )
    is_whole = pl.col("is_unchanged").all().over("decision", "is_left")
    changed = sides.filter(~is_whole)
    # A side that is wholly gone stays in by its named record, so that a chain of decisions still holds.
    changed = changed.filter(
        pl.col("is_present") | ~pl.col("is_present").any().over("decision", "is_left") & pl.col("is_named")
    )
    held = pl.concat([sides.filter(is_whole), _main_parts(changed, merging)])
    held = held.sort("is_named", "record", descending=[True, False]).with_columns(
        head=pl.col("record").first().over("decision", "is_left")
    )
    across = held.group_by("decision").agg(left_record=pl.col("head").min(), right_record=pl.col("head").max())
    within = held.select(
        left_record=pl.min_horizontal("head", "record"), right_record=pl.max_horizontal("head", "record")
    )
    pairs = pl.concat([across.select(*PAIR, is_within_side=False), within.with_columns(is_within_side=True)])
    return pairs.filter(pl.col("left_record") != pl.col("right_record")).unique(PAIR, keep="first")


def _main_parts(sides: pl.DataFrame, merging: pl.DataFrame) -> pl.DataFrame:
    """Of each side's connected parts: one with an unchanged record, then that of the named one, then the largest."""
    if sides.is_empty():
        return sides
    side = ["decision", "is_left"]
    # A record may be on several sides, so each of its rows is a node.
    nodes = sides.sort("record").with_columns(node=pl.int_range(pl.len(), dtype=pl.Int64))
    left, right = (
        nodes.select(*side, pl.col("record").alias(end), pl.col("node").alias(f"{end}_node")) for end in PAIR
    )
    edges = merging.join(left, on="left_record")
    edges = edges.join(right, on=[*side, "right_record"]).select(pl.col(f"{end}_node").alias(end) for end in PAIR)
    parts = components(nodes.select(record="node"), edges).rename({"record": "node"})
    merits = [pl.col("is_unchanged").any(), pl.col("is_named").any(), pl.len(), -pl.col("record").min()]
    ranked = nodes.join(parts, on="node").sort([merit.over("component") for merit in merits], descending=True)
    return ranked.filter(pl.col("component") == pl.col("component").first().over(side)).select(sides.columns)
