"""A pair's evidence as a person reads it: each piece with its weight, and the values that it compared."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from ukg.model.frames import PAIR
from ukg.model.records import RecordKey
from ukg.pipeline.link import METHODS
from ukg.pipeline.match import Matcher
from ukg.pipeline.match.comparison import levels_of
from ukg.pipeline.match.scoring import HIGHEST_SCORE, LOG_ODDS, SCORE, priors

from .compared import Compared, Row, Value
from .explain import LINKS

LEAST_WEIGHT = 0.25
PRIOR = "any two records are seldom one"
REST = "other records, earlier answers and small findings"


@dataclass(frozen=True)
class Piece:
    label: str
    weight: float | None  # in natural log-odds; None for a link, which is not weighed
    left: list[Value] = field(default_factory=list)
    right: list[Value] = field(default_factory=list)


@dataclass(frozen=True)
class Evidence:
    """Pieces are weighed against strangers, so that one finding points the same way for every pair."""

    left: RecordKey
    right: RecordKey
    score: float
    log_odds: float  # a score is rounded, so near its ends it no longer says what these were
    pieces: list[Piece]  # any link first, and then from the most for to the most against
    priors: dict[str, float]

    def scored(self, score: float) -> "Evidence":
        """For a question, whose score counts more than the two records."""
        is_plain = score != self.score and 0 < score < HIGHEST_SCORE
        return replace(self, score=score, log_odds=math.log(score / (1 - score)) if is_plain else self.log_odds)

    @property
    def allowances(self) -> list[Piece]:
        """These compare nothing. With them, the weights add up to the score. A link has none."""
        rest = self.log_odds - sum(self.priors.values()) - sum(piece.weight or 0 for piece in self.pieces)
        weights = self.priors | {REST: rest} if self.score < 1 else {}
        return [Piece(label, weight) for label, weight in weights.items() if abs(weight) >= LEAST_WEIGHT]


def evidence_on(matcher: Matcher, pairs: Sequence[tuple[RecordKey, RecordKey]]) -> list[Evidence]:
    numbers = pl.DataFrame([sorted((left.number, right.number)) for left, right in pairs], PAIR, orient="row")
    weighed = matcher.weigh(numbers).with_columns(score=SCORE, log_odds=LOG_ODDS).to_dicts()
    compared = Compared(matcher, [record for left, right in pairs for record in (left, right)])
    links = matcher.tables.rows("state.links", numbers.select("left_record"), [*PAIR, "method"])
    methods = {(low, high): METHODS[method] for low, high, method in links.sort("method", descending=True).rows()}
    found = []
    for (left, right), row, pair in zip(pairs, weighed, numbers.rows(), strict=True):
        pieces = _pieces(matcher, compared, row, left, right)
        if method := methods.get(pair):
            pieces.insert(0, Piece(LINKS[method], None, *compared.link(method, left, right)))
        found.append(Evidence(left, right, row["score"], row["log_odds"], pieces, _priors(matcher, row)))
    return found


def _pieces(matcher: Matcher, compared: Compared, row: Row, left: RecordKey, right: RecordKey) -> list[Piece]:
    comparisons, pieces = matcher.strategy.comparisons, []
    levels = levels_of(comparisons)
    for name in (comparison.name for comparison in comparisons if row[comparison.name] is not None):
        label, weight = levels[row[name]].label, row[f"{name}:stranger"]
        # Where the names say as much already, all that a likeness of domains adds is that they are not equal.
        if name == "domain" and weight < 0 and label.startswith(("same brand", "similar", "domains one")):
            label = "domains alike, but not the same"
        # Unlike addresses help to cast doubt on a link, however little they weigh.
        if abs(weight) >= LEAST_WEIGHT or row["doubted"] and name in ("domain", "their email"):
            pieces.append((weight, Piece(label, weight, *compared.values(name, label, left, right))))
    return [piece for _, piece in sorted(pieces, key=lambda each: -each[0])]


def _priors(matcher: Matcher, row: Row) -> dict[str, float]:
    return {
        PRIOR: priors(matcher.strategy, matcher.model)["stranger"],
        matcher.strategy.related_label: min(row["related"] - row["stranger"], 0),
    }
