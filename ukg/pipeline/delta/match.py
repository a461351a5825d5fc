"""Bringing one entity type's blocking keys and scored pairs up to date."""

from dataclasses import dataclass

import polars as pl

from ukg.model.frames import PAIR
from ukg.pipeline.context import Run
from ukg.pipeline.match import Matcher, candidate_pairs, keys_of, match_pairs

from .matchers import store_model, stored_model, with_cached_profiles
from .scope import Scope, differing, rewrite


@dataclass(frozen=True)
class Matched:
    matcher: Matcher
    pairs: pl.DataFrame  # the new rows of state.pairs, without their evidence
    affected: Scope  # the records whose components may have changed


def of_type(run: Run, records: Scope, entity_type: str) -> Scope:
    """A record that is gone has no type any more, so every type clears up after it."""

    def of_others(keys: pl.Series) -> list[pl.Series]:
        rows = run.graph.rows("lookup", keys.to_frame("record"), ["record", "entity_type"])
        return [rows["record"].filter(rows["entity_type"] != entity_type)]

    return records - records.reach(of_others) if records.keys is not None and records else records


def match(run: Run, entity_type: str, changed: Scope) -> Matched:
    graph, changed = run.graph, of_type(run, changed, entity_type)
    model = None if run.trains else stored_model(graph, entity_type)
    if run.spark:
        matcher, pairs = run.spark.match(entity_type, model)
    else:
        matcher = with_cached_profiles(graph, Matcher(graph, run.settings, entity_type, model), changed)
        if not changed:
            return Matched(matcher, pl.DataFrame(), changed)
        candidates, changed = _candidates(run, matcher, changed)
        links = changed.pairs(graph, "state.links")
        named = changed.to(*candidates, *links.select(PAIR))
        present = matcher.profiles(named.on("record"), ["record", "source"])
        pairs = match_pairs(matcher, candidates, links, present, train=run.trains)
    if run.trains:
        store_model(graph, entity_type, matcher.model)

    is_edge = pl.col("score") >= run.settings.entities[entity_type].thresholds.review
    parted = changed.reach(lambda _: changed.pairs(graph, "state.pairs", [*PAIR, "score"]).filter(is_edge)[PAIR])
    for side in PAIR:  # a full run has begun with none
        if (where := changed.on(side)) is not None:
            graph.delete("state.pairs", where)
    graph.append("state.pairs", pairs)
    others = changed.reach(lambda _: changed.drop_pairs(pairs[PAIR]))
    return Matched(matcher, pairs.drop("evidence"), changed | parted | others)


def _candidates(run: Run, matcher: Matcher, changed: Scope) -> tuple[pl.DataFrame, Scope]:
    """The pairs to score, and the records whose stored pairs give way to them."""
    graph, table = run.graph, f"state.{matcher.entity_type}_keys"
    keys = keys_of(matcher.profiles(changed.on("record")), matcher.strategy, matcher.model)
    if changed.keys is None:
        graph.replace(table, keys)
        graph.release(table)
        return candidate_pairs(keys), changed

    touched = changed.through(graph, table, "record", "key") | Scope.of(keys["key"])
    before = graph.rows(table, touched.on("key"))
    blocks = pl.concat([before.filter(~before["record"].is_in(changed.keys.implode())), keys])
    rewrite(graph, table, keys, changed)
    pairs = candidate_pairs(blocks)

    # A block that is now joined another way makes and ends pairs of other records, of which few are worth keeping.
    reshaped = changed.drop_pairs(differing(candidate_pairs(before), pairs))
    stored = graph.rows("state.pairs", reshaped, PAIR)
    found = [changed.keep_pairs(pairs), reshaped.join(pairs, on=PAIR, how="semi").join(stored, on=PAIR, how="anti")]
    if ended := Scope.of(*stored.join(pairs, on=PAIR, how="anti")):  # another of their blocks may still pair them
        blocks = graph.rows(table, ended.through(graph, table, "record", "key").on("key"))
        found.append(ended.keep_pairs(candidate_pairs(blocks)))
    return pl.concat(found).unique().sort(PAIR), changed | ended
