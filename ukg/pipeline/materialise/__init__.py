"""From members to what users read: masters, values, relationships, roll-ups, families and the queue."""

from .activities import ALIASES, ENTITIES, REFERENCES, activity_rows, attached, usage_rows
from .aliases import ALIAS_COLUMNS, aliases_of
from .declared import has_periods
from .edges import RECORD_COLUMNS, relate, statements_of
from .families import families_of
from .jobs import job_changes
from .leads import LEAD_COLUMNS
from .masters import master_columns, masters_of
from .membership import with_entities
from .queue import review_rows
from .roll_ups import Days, newest_day, roll_ups_of
from .survivorship import lookup_columns
from .values import derived_columns, entity_values, family_totals
from .views import views_of
from .worth import MONEY, with_worth

__all__ = [
    "ALIASES",
    "ALIAS_COLUMNS",
    "ENTITIES",
    "LEAD_COLUMNS",
    "MONEY",
    "RECORD_COLUMNS",
    "REFERENCES",
    "Days",
    "activity_rows",
    "aliases_of",
    "attached",
    "derived_columns",
    "entity_values",
    "families_of",
    "family_totals",
    "has_periods",
    "job_changes",
    "lookup_columns",
    "master_columns",
    "masters_of",
    "newest_day",
    "relate",
    "review_rows",
    "roll_ups_of",
    "statements_of",
    "usage_rows",
    "views_of",
    "with_entities",
    "with_worth",
]
