"""The overview, the decision log and the description of the API."""

from fastapi import APIRouter, Request
from fastapi.responses import Response

from ukg.admin.health import check_health
from ukg.store.attempts import read_attempts
from ukg.store.decisions import open_log

from .actions import Number, Text
from .forms import names_in
from .freshness import freshness_of
from .overview import RUNS_SHOWN, overview_of, runs_of
from .rendering import go_to, render
from .site import Visiting

router = APIRouter(include_in_schema=False)

ACTS_A_PAGE = 50


@router.get("/")
def home() -> Response:
    return go_to("/review")


@router.get("/overview")
def overview(visit: Visiting) -> Response:
    """Also with no graph, since that is when a failed run most needs explaining."""
    project = visit.project
    project.require_graph()
    graph = visit.graph if project.graph_file.exists() and visit.graph.fact("settings") else None
    health = check_health(project, graph)
    attempts = [each for each in reversed(read_attempts(project, RUNS_SHOWN)) if each.outcome][:RUNS_SHOWN]
    return render(
        visit.request,
        "overview.html",
        overview=graph and overview_of(project, graph),
        questions=graph and visit.view.queue().count(),
        types=graph and graph.settings.entities,
        sources=freshness_of(project, graph, health),
        health=health,
        attempts=attempts,
        made=runs_of(graph, attempts) if graph else {},
    )


@router.get("/decisions")
def decisions(visit: Visiting, by: Text = "", before: Number = 10**15) -> Response:
    with open_log(visit.project) as log:
        acts = log.acts(ACTS_A_PAGE + 1, "act < ?1 and ?2 in ('', decided_by)", before, by)
    shown = acts[:ACTS_A_PAGE]
    return render(
        visit.request,
        "decisions.html",
        acts=shown,
        names=names_in(visit.graph, shown),
        by=by,
        older=shown[-1][0].act if len(acts) > len(shown) else None,
    )


@router.get("/api")
def api(request: Request) -> Response:
    return render(request, "api.html", description=request.app.openapi())
