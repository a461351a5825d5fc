"""What a reviewer sees and gives, in the terminal or on the page."""

from .answers import read_answers
from .comparison import Comparison, compare
from .naming import decisions_named, find_pair, names_of
from .queue import CANDIDATES_SHOWN, Filters, Question, Queue, common_reasons, entities_of, open_queue
from .staleness import SEEN_PATTERN, Seen, Stale, require_unchanged

__all__ = [
    "CANDIDATES_SHOWN",
    "SEEN_PATTERN",
    "Comparison",
    "Filters",
    "Question",
    "Queue",
    "Seen",
    "Stale",
    "common_reasons",
    "compare",
    "decisions_named",
    "entities_of",
    "find_pair",
    "names_of",
    "open_queue",
    "read_answers",
    "require_unchanged",
]
