"""`graph.duckdb`. Readers see a finished graph; a writer changes a copy and renames it."""

from .draft import Draft, draft_graph
from .graph import FORMAT_VERSION, Graph, connect, identifier, read_graph, sql_text
from .lock import ProjectBusy, current_user, hold_project

__all__ = [
    "FORMAT_VERSION",
    "Draft",
    "Graph",
    "ProjectBusy",
    "connect",
    "current_user",
    "draft_graph",
    "hold_project",
    "identifier",
    "read_graph",
    "sql_text",
]
