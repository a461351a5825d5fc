"""The outer join of new groups to the existing graph, which gives every group a lasting `rox_id`."""

from .result import Identified
from .step import identify

__all__ = ["Identified", "identify"]
