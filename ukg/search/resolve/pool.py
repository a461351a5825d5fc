"""The values that a look-up knows, and how a record's values match them."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from .likeness import allowed_edits, edits_between
from .records import Held, Record
from .resolvers import Field
from .scores import (
    BASE_SCORES,
    FURTHER_VALUE_QUALITY,
    MATCHER_QUALITIES,
    OTHER_BASE_SCORE,
    attribute_score,
    composite_score,
)


class Known(NamedTuple):
    value: str
    key: int
    form: str | None = None  # of a name
    edits: int = 0  # how far a name may be from that
    matcher: str = "normalised"  # what a match on the key is called, unless the values are equal too
    params: dict[str, Any] | None = None  # None for a value that was learnt from a hit


class Match(NamedTuple):
    field: Field
    held: Held
    known: Known
    matcher: str
    score: float


class Pool(dict[Field, dict[int, Known]]):
    def add(self, field: Field, values: Iterable[Known]) -> None:
        for known in values:
            self.setdefault(field, {}).setdefault(known.key, known)

    def merged(self, other: "Pool") -> "Pool":
        pool = Pool()
        for field, values in (*self.items(), *other.items()):
            pool.add(field, values.values())
        return pool

    def matches(self, record: Record) -> list[Match]:
        """The best for each pair of a known value and one of the record's."""
        best: dict[tuple[str, str, str], Match] = {}
        for field, values in record.held.items():
            for held in values if field in self else ():
                for known, matcher in self._matching(field, held) if held.is_evidence else ():
                    score = attribute_score(
                        BASE_SCORES.get(field.kind, OTHER_BASE_SCORE),
                        MATCHER_QUALITIES[matcher],
                        FURTHER_VALUE_QUALITY if held.position else 1,
                    )
                    pair = field.attribute, held.value, known.value
                    if pair not in best or score > best[pair].score:
                        best[pair] = Match(field, held, known, matcher, score)
        return [best[pair] for pair in sorted(best)]

    def _matching(self, field: Field, held: Held) -> Iterator[tuple[Known, str]]:
        if known := self[field].get(held.key):
            yield known, "exact" if known.value.casefold() == held.value.casefold() else known.matcher
        for known in self[field].values() if held.form else ():
            if known.edits and (edits := edits_between(known.form or "", held.form or "", known.edits)):
                yield known, f"fuzzy_{edits}"


def as_known(values: list[Held], fuzziness: int | None = None, params: dict[str, Any] | None = None) -> Iterator[Known]:
    """A name may be as far out as its shortest form allows, since `Incorporated` makes it no rarer."""
    for held in values:
        edits = min(
            (allowed_edits(other.form) for other in values if other.form and other.value == held.value), default=0
        )
        yield Known(held.value, held.key, held.form, edits if fuzziness is None else fuzziness, params=params)


def score_of(matches: Iterable[Match]) -> float | None:
    best: dict[str, float] = {}
    for match in matches:
        best[match.field.attribute] = max(match.score, best.get(match.field.attribute, 0))
    return composite_score(best[attribute] for attribute in sorted(best))
