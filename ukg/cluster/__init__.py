"""Pairs, thresholds and decisions become groups without contradictions, and the questions to ask."""

from .contested import contradiction_between
from .step import QUESTIONS, Clustered, cluster, pairs_of

__all__ = ["QUESTIONS", "Clustered", "cluster", "contradiction_between", "pairs_of"]
