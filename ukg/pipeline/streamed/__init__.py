"""A streamed source as a build sees it: its log, and extracts of that."""

from .erasing import clear_log, streamed_snapshot
from .extracts import logged_versions, position_of, prune_log, read_streamed, roll_up
from .log import log_file, open_log

__all__ = [
    "clear_log",
    "log_file",
    "logged_versions",
    "open_log",
    "position_of",
    "prune_log",
    "read_streamed",
    "roll_up",
    "streamed_snapshot",
]
