"""From members to what users read: values, lineage, relationships, roll-ups and the queue."""

from .activities import ActivityChanges, load_activities
from .step import materialise
from .views import stored_types

__all__ = ["ActivityChanges", "load_activities", "materialise", "stored_types"]
