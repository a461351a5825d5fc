"""What the decisions in the log mean for the graph."""

from .adoption import adopt_decisions
from .entering import Contradiction
from .loading import load_decisions
from .pins import pinned_entities, pins_of, place_pins
from .reach import entities_holding, entity_of, entity_records, keeping_apart

__all__ = [
    "Contradiction",
    "adopt_decisions",
    "entities_holding",
    "entity_of",
    "entity_records",
    "keeping_apart",
    "load_decisions",
    "pinned_entities",
    "pins_of",
    "place_pins",
]
