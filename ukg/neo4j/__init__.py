"""The copy of the graph in Neo4j. Importing this package loads neither the driver nor Polars."""

from .connection import is_configured, synced_run
from .links import browser_link

__all__ = ["browser_link", "is_configured", "synced_run"]
