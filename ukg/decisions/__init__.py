"""What people decided. It is keyed on records, and outlives any run."""

from .adoption import adopt_decisions
from .applied import applied_mark, has_unapplied_decisions
from .desk import Answer, Contradiction, Desk, deciding
from .loading import load_decisions
from .log import Log, log_file, open_log
from .model import Decision, Mark, Verdict

__all__ = [
    "Answer",
    "Contradiction",
    "Decision",
    "Desk",
    "Log",
    "Mark",
    "Verdict",
    "adopt_decisions",
    "applied_mark",
    "deciding",
    "has_unapplied_decisions",
    "load_decisions",
    "log_file",
    "open_log",
]
