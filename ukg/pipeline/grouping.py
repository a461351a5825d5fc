"""Linking, then matching and clustering one entity type after another: companies first, as they become employers."""

from dataclasses import dataclass
from functools import partial

import polars as pl

from ukg.model.frames import NO_RECORDS, PAIR, records_in
from ukg.model.runs import Runner
from ukg.store.decisions import note_taught

from .cluster import QUESTIONS, Clustered, cluster, pairs_of
from .context import Run
from .engine import Engine
from .link import link
from .match import (
    EMPLOYER_COLUMNS,
    Matcher,
    Model,
    delta_matcher,
    lend,
    load_models,
    match,
    note_employers,
    store_models,
)

GROUPS = pl.Schema(
    {"record": pl.Int64, "group": pl.Int64, "method": pl.String, "score": pl.Float64, "entity_type": pl.String}
)


@dataclass(frozen=True)
class Grouped:
    groups: pl.DataFrame
    scope: pl.DataFrame | None
    changed_domains: pl.DataFrame | None


def link_match_and_cluster(
    engine: Engine, runner: Runner, changed: pl.DataFrame | None, decided: pl.DataFrame, train: bool
) -> Grouped:
    """`changed` records are matched again; `decided` ones are only clustered again."""
    run, graph = engine.run, engine.run.graph
    dirty, changed_domains = runner("link", partial(_link, run, changed))
    models = {} if train else dict(graph.derived("state.frequencies", load_models))
    unsettled = decided
    if dirty is None:
        graph.replace("state.pairs", graph.rows("state.pairs", NO_RECORDS.rename({"record": "left_record"})))
    results = [Clustered(GROUPS.to_frame(), QUESTIONS.to_frame(), NO_RECORDS)]
    for entity_type in run.settings.entities:
        own = None if dirty is None else _not_of_other_types(run, dirty, entity_type)
        if own is not None and own.is_empty() and _not_of_other_types(run, unsettled, entity_type).is_empty():
            continue
        matcher, pairs, affected = runner(
            f"match {entity_type}", partial(_match, engine, entity_type, models.get(entity_type), own)
        )
        seeds = None
        if affected is not None:
            unsettled = records_in(unsettled, affected)
            seeds = _not_of_other_types(run, unsettled, entity_type)
        clustered = runner(f"cluster {entity_type}", partial(cluster, run, matcher, pairs, seeds))
        if entity_type == "company":
            profiles = matcher.profiles(clustered.scope, EMPLOYER_COLUMNS)
            people = note_employers(graph, clustered.groups, profiles, clustered.scope)
            dirty = _union(dirty, people)
        models[entity_type] = matcher.model
        results.append(clustered)
        del matcher, pairs  # they are large

    if train:
        store_models(graph, models)
        note_taught(graph)
    scope = _union(*(result.scope for result in results))
    questions = pl.concat(result.questions for result in results)
    graph.replace("state.questions", questions, None if scope is None else scope.rename({"record": "left_record"}))
    return Grouped(pl.concat(result.groups for result in results), scope, changed_domains)


def _union(*parts: pl.DataFrame | None) -> pl.DataFrame | None:
    """None, which stands for all records, takes in the rest."""
    frames = [part for part in parts if part is not None]
    return records_in(*frames) if len(frames) == len(parts) else None


def _link(run: Run, changed: pl.DataFrame | None) -> tuple[pl.DataFrame | None, pl.DataFrame | None]:
    dirty = changed if changed is not None and changed.is_empty() else link(run, changed)
    if dirty is not None and not _concerns_companies(run, dirty):
        return dirty, pl.DataFrame(schema={"domain": pl.String})
    companies, domains = lend(run, dirty)
    return _union(dirty, companies), domains


def _concerns_companies(run: Run, records: pl.DataFrame) -> bool:
    jobs = run.graph.rows("state.affiliations", records, ["record"])
    return bool(len(jobs) or len(_not_of_other_types(run, records, "company")))


def _match(
    engine: Engine, entity_type: str, model: Model | None, dirty: pl.DataFrame | None
) -> tuple[Matcher, pl.DataFrame, pl.DataFrame | None]:
    """The matcher, the new pairs, and the records whose components may have changed."""
    run, graph = engine.run, engine.run.graph
    if dirty is None:
        matcher, pairs = engine.match_all(entity_type, model)
        graph.append("state.pairs", pairs)
        return matcher, pairs.drop("evidence"), None
    assert model is not None
    matcher = delta_matcher(graph, run.settings, entity_type, model, dirty)
    if dirty.is_empty():
        return matcher, NO_RECORDS, dirty
    pairs, dirty = match(run, matcher, dirty, train=False)
    assert dirty is not None
    old = pairs_of(graph, dirty).filter(pl.col("score") >= run.settings.entities[entity_type].thresholds.review)
    for side in PAIR:
        graph.delete("state.pairs", dirty.rename({"record": side}))
    graph.append("state.pairs", pairs)
    return matcher, pairs, records_in(dirty, old.select(PAIR))


def _not_of_other_types(run: Run, records: pl.DataFrame, entity_type: str) -> pl.DataFrame:
    """A record that is gone has no type any more, so every type clears up after it."""
    others = run.graph.rows("lookup", records, ["record", "entity_type"]).filter(pl.col("entity_type") != entity_type)
    return records.join(others, on="record", how="anti")
