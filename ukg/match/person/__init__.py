"""Matching people, by their own values and by where they work."""

from .employers import note_employers
from .scheme import PersonScheme

__all__ = ["PersonScheme", "note_employers"]
