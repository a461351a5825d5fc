"""From members to what users read: values, lineage, relationships, roll-ups and the queue."""

from .activities import ActivityChanges, load_activities
from .feed import LEAST_CURSOR, add_changes
from .roll_ups import MONEY, roll_ups_of, with_worth
from .step import materialise
from .views import stored_types

__all__ = [
    "LEAST_CURSOR",
    "MONEY",
    "ActivityChanges",
    "add_changes",
    "load_activities",
    "materialise",
    "roll_ups_of",
    "stored_types",
    "with_worth",
]
