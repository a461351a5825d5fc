"""The log of what people decided. It is keyed on records, and outlives any run."""

from .applied import (
    has_unapplied_decisions,
    is_taught_undone,
    note_taught,
    recover_log,
    require_log,
    unapplied_decisions,
)
from .log import Log, log_file, open_log
from .model import Decision, Mark, Verdict, as_acts
from .sides import Sides, keys_in, sides_of

__all__ = [
    "Decision",
    "Log",
    "Mark",
    "Sides",
    "Verdict",
    "as_acts",
    "has_unapplied_decisions",
    "is_taught_undone",
    "keys_in",
    "log_file",
    "note_taught",
    "open_log",
    "recover_log",
    "require_log",
    "sides_of",
    "unapplied_decisions",
]
