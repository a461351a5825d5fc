"""Candidate pairs, and their scores with the evidence for them."""

from .company import lend
from .keeping import delta_matcher, keep_profiles
from .matcher import Matcher, reached_scorer
from .model import IMAGINED_RECORDS, Model, load_models, store_models
from .person import EMPLOYER_COLUMNS, note_employers
from .step import match, publish_matches

__all__ = [
    "EMPLOYER_COLUMNS",
    "IMAGINED_RECORDS",
    "Matcher",
    "Model",
    "delta_matcher",
    "keep_profiles",
    "lend",
    "load_models",
    "match",
    "note_employers",
    "publish_matches",
    "reached_scorer",
    "store_models",
]
