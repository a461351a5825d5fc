"""`graph.duckdb`. A `Graph` reads rows by key. A `Draft` also replaces rows by key, and is then published whole."""

from .cache import stamp_of
from .calendar import frame_in_calendar
from .draft import Draft, draft_graph
from .faults import damaged, explaining_full_disk, too_new
from .graph import Graph, cache_graph, once_a_graph, read_graph, selection
from .lock import ProjectBusy, current_user, hold_project

__all__ = [
    "Draft",
    "Graph",
    "ProjectBusy",
    "cache_graph",
    "current_user",
    "damaged",
    "draft_graph",
    "explaining_full_disk",
    "frame_in_calendar",
    "hold_project",
    "once_a_graph",
    "read_graph",
    "selection",
    "stamp_of",
    "too_new",
]
