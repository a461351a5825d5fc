"""What a reviewer sees and gives, in the terminal or on the page."""

from .answers import answers_to, read_answers
from .comparison import Comparison, clashes_among, compare
from .naming import decisions_named, find_pair, names_of
from .queue import Filters, Listed, Question, Queue, common_reasons, entities_of, open_queue
from .staleness import SEEN_PATTERN, Seen, Stale, require_unchanged

__all__ = [
    "SEEN_PATTERN",
    "Comparison",
    "Filters",
    "Listed",
    "Question",
    "Queue",
    "Seen",
    "Stale",
    "answers_to",
    "clashes_among",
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
