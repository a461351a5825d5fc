"""How much of the log the graph holds."""

import json

from ukg.errors import UkgError
from ukg.project import Project
from ukg.store import Graph

from .log import log_file, open_log
from .model import Mark

APPLIED = "decisions_applied"


def applied_mark(graph: Graph) -> Mark:
    return Mark(**json.loads(graph.fact(APPLIED) or "{}"))


def has_unapplied_decisions(project: Project, graph: Graph) -> bool:
    with open_log(project) as log:
        return log.mark() != applied_mark(graph)


def require_log(project: Project, graph: Graph) -> None:
    """Going on with an empty log would quietly undo every decision."""
    if not log_file(project).exists() and applied_mark(graph).decision:
        raise UkgError(
            f"{log_file(project)} is missing, and people's decisions with it. Nothing was changed. Bring it back "
            "with `ukg restore`, or from the graph's copy with `ukg export decisions --to DIR` and `ukg import DIR`."
        )
