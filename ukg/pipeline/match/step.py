import polars as pl

from ukg.model.frames import PAIR, semi_join
from ukg.pipeline.link import METHODS
from ukg.settings import Settings
from ukg.system.batches import batches_of, stacked
from ukg.system.memory import spill

from .answers import among_own
from .blocks import codes_of
from .candidates import distinct_keys
from .matcher import Matcher
from .model import Model
from .scoring import BATCH, SCORE, packed_evidence, weigh
from .strategy import Strategy

LOWEST_KEPT = 0.05
TRAINING_PAIRS = 150_000


def match_pairs(
    matcher: Matcher, candidates: pl.DataFrame, links: pl.DataFrame, present: pl.DataFrame, *, train: bool
) -> pl.DataFrame:
    """Rows of state.pairs. `present` has the source of each record of this type that the pairs name."""
    links = links.group_by(PAIR).agg(pl.col("method").min())
    for side in PAIR:  # the others are of another type
        links = semi_join(links, present["record"], by=side)
    pairs, kept = spill(pairs_to_compare(matcher.strategy.settings, candidates, links, present)), []
    is_done = pl.lit(False)
    if train:
        is_done = in_sample(share := training_share(len(pairs)))
        train_on(sample := compare(pairs.filter(is_done).sort(PAIR), matcher), share, matcher)
        kept.append(kept_pairs(sample, matcher.strategy, matcher.model))
        del sample

    def keep(batch: pl.DataFrame) -> pl.DataFrame:
        return kept_pairs(compare(batch.filter(~is_done), matcher), matcher.strategy, matcher.model)

    return pl.concat([*kept, stacked(keep, batches_of(pairs, BATCH))])


def keys_of(profiles: pl.DataFrame, strategy: Strategy, model: Model) -> pl.DataFrame:
    is_fuzzy = strategy.settings.entities[strategy.entity_type].fuzzy

    def keys(batch: pl.DataFrame) -> pl.DataFrame:
        coded = batch.with_columns(code=codes_of(batch, *strategy.splitting))
        return distinct_keys(coded, lambda ranked: strategy.keys(ranked, model) if is_fuzzy else [])

    return stacked(keys, batches_of(profiles, BATCH))


def pairs_to_compare(
    settings: Settings, candidates: pl.DataFrame, links: pl.DataFrame, present: pl.DataFrame
) -> pl.DataFrame:
    """Every pair once, with its `method` if it is a link. `present` has their records' sources."""
    candidates = _without_unique_twins(settings, candidates, present)
    may_be_link = candidates["left_record"].is_in(links["left_record"].implode())
    linked = candidates.filter(may_be_link).join(links, on=PAIR, how="full", coalesce=True).sort(PAIR)
    return pl.concat([linked, candidates.filter(~may_be_link)], how="diagonal")


def compare(pairs: pl.DataFrame, matcher: Matcher) -> pl.DataFrame:
    return matcher.compare(pairs).with_columns(pairs["method"])


def kept_pairs(compared: pl.DataFrame, strategy: Strategy, model: Model) -> pl.DataFrame:
    """Rows of state.pairs."""
    floor = min(LOWEST_KEPT, strategy.settings.entities[strategy.entity_type].thresholds.review)
    is_link = pl.col("method").is_not_null()
    kept = weigh(compared, strategy, model).filter(is_link | (SCORE >= floor))
    return kept.select(
        *PAIR,
        method=pl.lit(pl.Series(METHODS)).gather(pl.col("method")).fill_null("score"),
        score=pl.when(is_link).then(1.0).otherwise(SCORE),
        doubted=pl.col("doubted") & (pl.col("method") > METHODS.index("successor")).fill_null(False),
        evidence=packed_evidence(strategy, model),
    )


def _without_unique_twins(settings: Settings, pairs: pl.DataFrame, present: pl.DataFrame) -> pl.DataFrame:
    """Two records of a `unique` source can never be one, and would mislead training."""
    for source in (name for name, described in settings.sources.items() if described.is_unique):
        records = present.filter(source=source)["record"].implode()
        pairs = pairs.filter(~pl.all_horizontal(pl.col(PAIR).is_in(records)))
    return pairs


def training_share(compared: int) -> float:
    return min(1, TRAINING_PAIRS / max(compared, 1))


def in_sample(share: float) -> pl.Expr:
    """By the records' numbers, so that a pair stays in the sample as others come and go."""
    return (pl.col("left_record") ^ pl.col("right_record")) % 10_000 < share * 10_000


def train_on(sample: pl.DataFrame, share: float, matcher: Matcher) -> None:
    from .training import learn

    # People correct only what is wrong, so corrections would teach that every sure match is.
    verdicts = among_own(matcher.tables.rows("state.verdicts").filter("was_asked"), matcher)
    decided = matcher.compare(verdicts).with_columns(known=(verdicts["verdict"] == "same").cast(pl.Float64))
    is_sure = pl.col("method").is_not_null() & ~pl.col("doubted")
    sample = sample.with_columns(known=pl.when(is_sure).then(1.0))
    matcher.model = matcher.model.with_weights(learn(sample, share, decided, matcher.strategy, matcher.model))
