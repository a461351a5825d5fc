"""`graph.duckdb`. Readers see a finished graph; a writer changes a copy and renames it."""

from .calendar import frame_in_calendar
from .draft import Draft, draft_graph
from .faults import damaged, explaining_full_disk, too_new
from .graph import FORMAT_VERSION, Graph, read_graph, run_step, sql_text
from .lock import ProjectBusy, current_user, hold_project
from .memory import Memory, is_loaded, keep_tables, memory_of, read_remembered, recall_graph, stamp_of

__all__ = [
    "FORMAT_VERSION",
    "Draft",
    "Graph",
    "Memory",
    "ProjectBusy",
    "current_user",
    "damaged",
    "draft_graph",
    "explaining_full_disk",
    "frame_in_calendar",
    "hold_project",
    "is_loaded",
    "keep_tables",
    "memory_of",
    "read_graph",
    "read_remembered",
    "recall_graph",
    "run_step",
    "sql_text",
    "stamp_of",
    "too_new",
]
