"""What people decided. It is keyed on records, and outlives any run."""

from .adoption import adopt_decisions
from .applied import (
    has_unapplied_decisions,
    is_taught_undone,
    note_taught,
    recover_log,
    require_log,
    unapplied_decisions,
)
from .entering import Contradiction
from .loading import load_decisions
from .log import Log, log_file, open_log
from .model import Decision, Mark, Verdict, as_acts
from .pins import pinned_entities, pins_of, place_pins
from .reach import entities_holding, entity_of, entity_records, keeping_apart
from .sides import Sides, keys_in, sides_of

__all__ = [
    "Contradiction",
    "Decision",
    "Log",
    "Mark",
    "Sides",
    "Verdict",
    "adopt_decisions",
    "as_acts",
    "entities_holding",
    "entity_of",
    "entity_records",
    "has_unapplied_decisions",
    "is_taught_undone",
    "keeping_apart",
    "keys_in",
    "load_decisions",
    "log_file",
    "note_taught",
    "open_log",
    "pinned_entities",
    "pins_of",
    "place_pins",
    "recover_log",
    "require_log",
    "sides_of",
    "unapplied_decisions",
]
