"""Writing the public tables to files, and reading them back. Only reading needs Polars."""

from .after_run import write_exports
from .dry_run import write_changes
from .tables import export_tables

__all__ = ["export_tables", "write_changes", "write_exports"]
