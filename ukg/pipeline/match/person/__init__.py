"""Matching people, by their own values and by where they work."""

from .employers import EMPLOYER_COLUMNS, note_employers
from .scheme import PersonScheme

__all__ = ["EMPLOYER_COLUMNS", "PersonScheme", "note_employers"]
