"""Matching people, by their own values and by where they work."""

from .employers import EMPLOYER_COLUMNS, note_employers
from .strategy import PersonStrategy

__all__ = ["EMPLOYER_COLUMNS", "PersonStrategy", "note_employers"]
