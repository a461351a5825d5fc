"""Why a question is asked, in plain words."""

import polars as pl

from ukg.model.frames import PAIR
from ukg.pipeline.match import Matcher
from ukg.pipeline.match.comparison import levels_of

WORTH_SAYING = 0.7  # in log-odds: it doubles or halves them
MOST_SAID = 3


def with_reasons(questions: pl.DataFrame, weighed: pl.DataFrame, matcher: Matcher) -> pl.DataFrame:
    """Each reason starts with what agrees and what does not."""
    comparisons = matcher.strategy.comparisons
    if questions.is_empty():
        return questions
    labels = [level.label for level in levels_of(comparisons)]
    asked = weighed.join(questions, on=PAIR, how="semi")
    pieces = pl.concat(
        asked.select(*PAIR, level=name, label=pl.lit(pl.Series(labels)).gather(pl.col(name)), weight=f"{name}:stranger")
        for name in (comparison.name for comparison in comparisons)
    ).drop_nulls()
    pieces = pieces.filter(~pl.col("label").is_in([level.label for level in matcher.strategy.within_source.levels]))
    weight = pl.col("weight")

    def listed(side: pl.Expr) -> pl.Expr:
        """The weightiest, in a fixed order, so that like questions have one reason."""
        levels = pl.col("level").filter(side).head(MOST_SAID).sort()
        return levels.replace_strict(dict(enumerate(labels)), return_dtype=pl.String).str.join(", ").replace("", None)

    said = (
        pieces.sort(-weight.abs(), "label")
        .group_by(PAIR)
        .agg(agree=listed(weight > WORTH_SAYING), differ=listed(weight < -WORTH_SAYING))
    )
    agree, differ, reason = pl.col("agree"), pl.col("differ"), pl.col("reason")
    doubt = pl.coalesce(
        ", but " + differ, pl.when(reason.is_null()).then(pl.lit(", but little else to go by")), pl.lit("")
    )
    evidence = agree.str.head(1).str.to_uppercase() + agree.str.slice(1) + doubt + "."
    sentences = pl.concat_str(pl.when(pl.col("score") < 1).then(evidence), reason, separator=" ", ignore_nulls=True)
    return questions.join(said, on=PAIR, how="left").select(
        *PAIR, "score", reason=sentences.replace("", "They agree on too little to be sure."), verdict="verdict"
    )
