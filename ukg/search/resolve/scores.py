"""zentity's identity confidence scores. They order what a look-up finds, and never merge anything."""

from collections.abc import Iterable
from math import prod

# How sure one equal value makes us, by its kind. 0.5 says nothing.
BASE_SCORES = {
    "id": 0.99,
    "email": 0.95,
    "domain": 0.95,
    "phone": 0.85,
    "company_name": 0.8,
    "person_name": 0.75,
    "street": 0.75,
    "date": 0.75,
    "work_domain": 0.7,
    "postcode": 0.65,
}
OTHER_BASE_SCORE = 0.55
MATCHER_QUALITIES = {"exact": 1.0, "normalised": 0.95, "nickname": 0.8, "fuzzy_1": 0.75, "fuzzy_2": 0.55}
FURTHER_VALUE_QUALITY = 0.9  # the field quality of any value but a record's main one


def attribute_score(base: float, matcher_quality: float = 1, field_quality: float = 1) -> float:
    return 0.5 + (base - 0.5) * matcher_quality * field_quality if base else 0.0


def composite_score(scores: Iterable[float]) -> float | None:
    """Of each matched attribute's best score."""
    if not (scores := list(scores)):
        return None
    same, different = prod(scores), prod(1 - score for score in scores)
    return same / (same + different) if same + different else 0.5
