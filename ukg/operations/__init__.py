"""Looking after a project: rollback, erasure, renaming a source, backup and restore."""

from .backup import back_up
from .erase import Erasure, counted
from .pending import begin, finish_unless_busy, take_project
from .person import Person, find_person
from .rename import plan_renaming
from .restore import restore_backup
from .rollback import roll_back

__all__ = [
    "Erasure",
    "Person",
    "back_up",
    "begin",
    "counted",
    "find_person",
    "finish_unless_busy",
    "plan_renaming",
    "restore_backup",
    "roll_back",
    "take_project",
]
