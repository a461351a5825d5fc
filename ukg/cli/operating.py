"""What rollback, erase, rename, backup and restore share on the command line."""

from collections.abc import Iterator
from contextlib import contextmanager

from ukg.project import Project
from ukg.terminal import say_waiting


@contextmanager
def operating(project: Project, purpose: str) -> Iterator[None]:
    from ukg.erasures import require_erasures
    from ukg.operations import take_project
    from ukg.pipeline import apply_decisions_made_meanwhile
    from ukg.store import read_graph

    with read_graph(project) as graph:  # refuses a project with no graph, before anything is written
        require_erasures(project, graph)
    with take_project(project, purpose, say_waiting):
        yield
    apply_decisions_made_meanwhile(project)
