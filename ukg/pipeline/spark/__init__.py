"""The Spark engine: a full run's normalising, candidate search and scoring, on executors."""

from .engine import spark_engine
from .session import require_spark, spark_context

__all__ = ["require_spark", "spark_context", "spark_engine"]
