"""Pairs, thresholds and decisions become groups without contradictions, and the questions to ask."""

from .contested import contradictions_between
from .step import QUESTIONS, Clustered, cluster, pairs_of

__all__ = ["QUESTIONS", "Clustered", "cluster", "contradictions_between", "pairs_of"]
