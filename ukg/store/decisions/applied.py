"""How much of the log the graph holds."""

import json
import re

from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.store import Draft, Graph

from .log import Log, log_file, open_log, rewrite_log
from .model import Decision, Mark

APPLIED = "decisions_applied"
TAUGHT = "decisions_taught"


def applied_mark(graph: Graph) -> Mark:
    return Mark(**json.loads(graph.fact(APPLIED) or "{}"))


def has_unapplied_decisions(project: Project, graph: Graph) -> bool:
    with open_log(project) as log:
        return log.mark() != applied_mark(graph)


def unapplied_decisions(log: Log, graph: Graph) -> list[Decision]:
    """Those in force that the graph lacks, and those undone that it still holds."""
    mark = applied_mark(graph)
    return [each for each in log.since(mark) if (each.decision > mark.decision) == (not each.undone_at)]


def note_taught(graph: Draft) -> None:
    """Call it after training. Any verdict may have taught: one on companies changes who counts as colleagues."""
    graph.set_fact(TAUGHT, graph.fact(APPLIED) or "{}")


def is_taught_undone(project: Project, graph: Graph) -> bool:
    """Whether a decision that the model learned from has since been withdrawn."""
    taught = Mark(**json.loads(graph.fact(TAUGHT) or "{}"))
    if not taught.decision:
        return False
    with open_log(project) as log:
        return bool(log.count("verdict <> 'pin' and decision <= ? and undoing > ?", taught.decision, taught.undoing))


def recover_log(project: Project, graph: Graph) -> int | None:
    """Make a lost or damaged log again from the graph's copy, and count its decisions. None if the log is sound."""
    try:
        require_log(project, graph)
        with open_log(project) as log:
            log.select()
    except UkgError as error:
        if not re.search("is (damaged|missing)", str(error)):
            raise
        held = [Decision(**row) for row in graph.fetch("from decisions order by decision")]
        rewrite_log(project, held, applied_mark(graph))
        return len(held)
    return None


def require_log(project: Project, graph: Graph) -> None:
    """Going on with an empty log would quietly undo every decision."""
    if not log_file(project).exists() and applied_mark(graph).decision:
        raise UkgError(
            f"{log_file(project)} is missing, and people's decisions with it. Nothing was changed. Bring it back "
            "from the graph's copy with `ukg restore`."
        )
