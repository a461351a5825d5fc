"""Finding and describing single entities, for commands and pages. Only a search by text needs Polars."""

from .describing import describe_entity, outline_entity
from .finding import find_entities, find_id, find_record
from .model import Entity, PastEntity, Summary
from .past import entity_as_of, named_as_of, run_as_of
from .summaries import summarise

__all__ = [
    "Entity",
    "PastEntity",
    "Summary",
    "describe_entity",
    "entity_as_of",
    "find_entities",
    "find_id",
    "find_record",
    "named_as_of",
    "outline_entity",
    "run_as_of",
    "summarise",
]
