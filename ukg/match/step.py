import json

import polars as pl

from ukg.frames import PAIR, records_in
from ukg.link import METHODS
from ukg.run import Run
from ukg.store import sql_text
from ukg.updates import distinct, refresh

from .candidates import candidate_pairs, distinct_keys, reshaped
from .company.lending import links_of
from .matcher import Matcher, scheme_for
from .scoring import SCORE, evidence_labels, packed_evidence, weigh

LOWEST_KEPT = 0.05
TRAINING_PAIRS = 200_000


def match(
    run: Run, matcher: Matcher, dirty: pl.DataFrame | None, train: bool
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    """The rows of state.pairs for the dirty records, and those records: blocks that changed shape add to them."""
    profiles = matcher.profiles(dirty)
    candidates, dirty = _candidates(run, matcher, profiles, dirty)
    present = matcher.profiles(None if dirty is None else records_in(dirty, candidates)).select(
        "record", "source"
    )

    links = links_of(run.graph, dirty).group_by(PAIR).agg(pl.col("method").min())
    links = (
        links.join(present, left_on="left_record", right_on="record", how="semi")
        if dirty is None
        else _of_type(links, matcher)
    )
    pairs = (
        _without_unique_twins(run, candidates, present)
        .join(links, on=PAIR, how="full", coalesce=True)
        .sort(PAIR)
    )
    compared = matcher.compare(pairs).with_columns(method=pairs["method"])
    if train:
        _train(run, matcher, compared)

    floor = min(LOWEST_KEPT, run.settings.entities[matcher.entity_type].thresholds.review)
    is_link = pl.col("method").is_not_null()
    kept = weigh(compared, matcher.scheme, matcher.model).filter(is_link | (SCORE >= floor))
    rows = kept.select(
        *PAIR,
        method=pl.lit(pl.Series(METHODS)).gather(pl.col("method")).fill_null("score"),
        score=pl.when(is_link).then(1.0).otherwise(SCORE),
        doubted=pl.col("doubted") & (pl.col("method") > METHODS.index("successor")).fill_null(False),
        evidence=packed_evidence(matcher.scheme, matcher.model),
    )
    return rows, dirty


def _of_type(pairs: pl.DataFrame, matcher: Matcher) -> pl.DataFrame:
    records = matcher.profiles(records_in(pairs.select(PAIR)))["record"].implode()
    return pairs.filter(pl.col("left_record").is_in(records), pl.col("right_record").is_in(records))


def _candidates(
    run: Run, matcher: Matcher, profiles: pl.DataFrame, dirty: pl.DataFrame | None
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    graph, table = run.graph, f"state.{matcher.entity_type}_keys"
    is_fuzzy = run.settings.entities[matcher.entity_type].fuzzy
    keys = distinct_keys(
        profiles, lambda ranked: matcher.scheme.keys(ranked, matcher.model) if is_fuzzy else []
    )
    if dirty is None:
        graph.replace(table, keys)
        return candidate_pairs(keys), None

    old = graph.rows(table, dirty)
    touched = distinct("key", old["key"], keys["key"])
    before = graph.rows(table, touched)
    blocks = pl.concat([before.join(dirty, on="record", how="anti"), keys])
    refresh(graph, table, keys, dirty)
    if len(others := reshaped(before, blocks).join(dirty, on="record", how="anti")):
        dirty = records_in(dirty, others)
        blocks = graph.rows(table, graph.rows(table, dirty, ["key"]).unique())
    is_dirty = pl.col(PAIR).is_in(dirty["record"].implode())
    return candidate_pairs(blocks).filter(pl.any_horizontal(is_dirty)), dirty


def _without_unique_twins(run: Run, pairs: pl.DataFrame, present: pl.DataFrame) -> pl.DataFrame:
    """Two records of a `unique` source can never be one, and would mislead training."""
    for source in (name for name, settings in run.settings.sources.items() if settings.is_unique):
        records = present.filter(source=source)["record"].implode()
        pairs = pairs.filter(~pl.all_horizontal(pl.col(PAIR).is_in(records)))
    return pairs


def _train(run: Run, matcher: Matcher, compared: pl.DataFrame) -> None:
    from .training import learn

    verdicts = _of_type(run.graph.rows("state.verdicts"), matcher).sort(PAIR)
    decided = matcher.compare(verdicts).with_columns(known=(verdicts["verdict"] == "same").cast(pl.Float64))
    share = min(1, TRAINING_PAIRS / max(len(compared), 1))
    # By the records' numbers, so that a pair stays in the sample as others come and go.
    sample = compared.filter((pl.col("left_record") ^ pl.col("right_record")) % 10_000 < share * 10_000)
    is_sure = pl.col("method").is_not_null() & ~pl.col("doubted")
    sample = sample.join(decided.select(*PAIR, "known"), on=PAIR, how="left", maintain_order="left")
    sample = sample.with_columns(known=pl.coalesce("known", pl.when(is_sure).then(1.0)))
    matcher.model = matcher.model.with_weights(learn(sample, share, decided, matcher.scheme, matcher.model))


def publish_matches(run: Run) -> None:
    """Make the `matches` view, which spells out the evidence."""
    labels = {name: evidence_labels(scheme_for(run.settings, name)) for name in run.settings.entities}
    rows = {
        "entity_type": list(labels),
        "labels": [[json.dumps(label) for label in names] for names in labels.values()],
    }
    run.graph.replace("state.evidence_labels", pl.DataFrame(rows))
    run.graph.execute(sql_text("views/matches"))
