"""The outer join of new groups to the existing graph, which gives every group a lasting `rox_id`."""

from .history import History, read_history
from .result import Identified
from .step import identify

__all__ = ["History", "Identified", "identify", "read_history"]
