"""What people decided. It is keyed on records, and outlives any run."""

from .adoption import adopt_decisions
from .applied import has_unapplied_decisions, require_log, unapplied_decisions
from .desk import Answer, Contradiction, Desk, deciding
from .loading import load_decisions
from .log import Log, log_file, open_log
from .model import Decision, Mark, Verdict, as_acts
from .reach import entity_records, keeping_apart

__all__ = [
    "Answer",
    "Contradiction",
    "Decision",
    "Desk",
    "Log",
    "Mark",
    "Verdict",
    "adopt_decisions",
    "as_acts",
    "deciding",
    "entity_records",
    "has_unapplied_decisions",
    "keeping_apart",
    "load_decisions",
    "log_file",
    "open_log",
    "require_log",
    "unapplied_decisions",
]
