"""Finding and describing single entities, for commands and pages. Nothing here needs Polars."""

from .describing import describe_entity, summarise
from .finding import find_entities, find_id, find_record
from .model import Activity, Entity, Event, LostValue, Member, Neighbour, Summary, Value

__all__ = [
    "Activity",
    "Entity",
    "Event",
    "LostValue",
    "Member",
    "Neighbour",
    "Summary",
    "Value",
    "describe_entity",
    "find_entities",
    "find_id",
    "find_record",
    "summarise",
]
