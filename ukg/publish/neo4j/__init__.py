"""The copy of the graph in Neo4j. Importing this package loads neither the driver nor Polars."""

from ukg.model.project import Project

from .browser import browser_link
from .connection import Address, address_of, is_configured
from .receipt import synced_run

__all__ = ["Address", "address_of", "browser_link", "is_configured", "sync", "synced_run"]


def sync(project: Project, *, check_values: bool = False, force: bool = False) -> str:
    """Bring Neo4j up to date, and say in one line what was written. A failure that may pass is a TransientError.

    `check_values` also finds values that were edited in Neo4j. `force` syncs from a stale copy of the project.
    """
    from . import syncing

    return syncing.sync(project, check_values=check_values, force=force)
