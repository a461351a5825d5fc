"""What rollback, erase, rename, backup and restore share on the command line."""

from collections.abc import Iterator
from contextlib import contextmanager

from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.system.terminal import say, say_waiting


@contextmanager
def operating(project: Project, purpose: str) -> Iterator[None]:
    from ukg.admin.applying import apply_decisions_made_meanwhile
    from ukg.admin.pending import take_project
    from ukg.pipeline.erasures import require_erasures
    from ukg.store import read_graph

    with read_graph(project) as graph:  # refuses a project with no graph, before anything is written
        require_erasures(project, graph)
    with take_project(project, purpose, say_waiting):
        yield
    apply_decisions_made_meanwhile(project)


def apply_now(project: Project) -> None:
    from ukg.admin.applying import apply_decisions
    from ukg.store import read_graph
    from ukg.store.decisions import has_unapplied_decisions

    try:
        report = apply_decisions(project)
    except UkgError as error:
        raise UkgError(f"The decision is stored, and the next run will apply it. {error}") from error
    if report is None:
        say("A run is in progress. This takes effect as soon as it ends.")
    elif report.failures:
        raise UkgError("\n".join(["The decision has taken effect.", *report.failures]))
    elif not report.summary.run:
        with read_graph(project) as graph:
            if has_unapplied_decisions(project, graph):
                say("This takes effect with the next `ukg run`.")
