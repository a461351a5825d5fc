"""`/healthz` and `/metrics`. They hold counts, times and the names in ukg.yaml, and nothing of any record."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import get_args

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric

from ukg.admin.health import Health, ProblemKind, check_health, last_good_run
from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.publish.alerts import waiting_alerts
from ukg.review.queue import View
from ukg.search.totals import entity_totals
from ukg.settings import load_settings
from ukg.store import Graph
from ukg.system.clock import now

from .guard import HEALTHZ, METRICS
from .site import Site

router = APIRouter()


@router.get(HEALTHZ)
@router.head(HEALTHZ, include_in_schema=False)
def healthz(request: Request) -> Response:
    """Whether the server can serve. It needs no token, and a failed run is no reason to restart, so it says no more."""
    site: Site = request.app.state.site
    try:
        site.project.require_graph()
        if site.project.graph_file.exists():
            site.graph()
    except UkgError:
        return JSONResponse({"status": "unavailable"}, 503)
    return JSONResponse({"status": "ok"})


@router.get(METRICS, response_class=Response)
def metrics(request: Request) -> Response:
    """Runs, sources, the queue and destinations, for Prometheus. It answers even when there is no graph to read."""
    site: Site = request.app.state.site
    graph = None
    with suppress(UkgError):
        graph = site.graph() if site.graph().fact("settings") else None
    health = check_health(site.project, graph)
    found = list(_of_runs(site.project, health))
    with suppress(UkgError):  # `ukg_problems` counts it
        found.extend(_of_graph(site.project, graph, health) if graph else ())
    return Response(generate_latest(Scrape(found)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@dataclass(frozen=True)
class Scrape:
    metrics: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.metrics


def _of_runs(project: Project, health: Health) -> Iterator[Metric]:
    last, noted = health.last_attempt, project.last_attempt()
    yield _gauge("last_good_run_age_seconds", "Since a run last succeeded.", _age(last_good_run(project, health)))
    outcomes = {each: last.outcome == each for each in ("ok", "failed", "stopped")} if last else {}
    yield _gauges("last_run_outcome", "1 for how the last run ended.", "outcome", outcomes)
    yield _gauge("run_in_progress", "1 during a run.", bool(health.running))
    yield _gauges("step_duration_seconds", "Each step that the last run finished.", "step", noted.get("seconds", {}))
    read = {source: _age(datetime.fromisoformat(time)) for source, time in noted.get("pulled", {}).items()}
    with suppress(UkgError, OSError):
        sources = load_settings(project.settings_file).sources  # one that was taken out would grow old for ever
        read = {source: age for source, age in read.items() if source in sources}
    yield _gauges("source_read_age_seconds", "Since each source was last read.", "source", read)
    problems = Counter(problem.kind for problem in health.problems)
    kinds = {kind: problems[kind] for kind in get_args(ProblemKind)}
    yield _gauges("problems", "What `ukg status --check` finds.", "kind", kinds)
    yield _gauge("alerts_waiting", "Alerts that the webhook has not taken.", waiting_alerts(project))


def _of_graph(project: Project, graph: Graph, health: Health) -> Iterator[Metric]:
    sources = graph.fetch("select source, records, changed_at from sources order by source")
    changed = {row["source"]: _age(row["changed_at"]) for row in sources}
    yield _gauges("source_changed_age_seconds", "Since each source last brought a change.", "source", changed)
    records = {row["source"]: row["records"] for row in sources}
    yield _gauges("source_records", "Each source's records.", "source", records)
    yield _gauges("entities", "Entities of each type.", "entity_type", entity_totals(graph))

    # Two exports may share a name, and then the worse one counts.
    lags = dict(sorted((each.name, _age(each.behind_since) or 0) for each in health.destinations))
    yield _gauges("destination_lag_seconds", "The age of the oldest change that it lacks.", "destination", lags)
    down = {each.name for each in health.destinations if each.state == "unreachable"}
    yield _gauges("destination_up", "0 if it is unreachable.", "destination", {name: name not in down for name in lags})

    behind = {each.source: _age(each.behind_since) or 0 for each in health.write_back}
    yield _gauges("write_back_lag_seconds", "The age of the oldest change that was not tried.", "source", behind)
    waiting = {each.source: each.waiting for each in health.write_back}
    yield _gauges("write_back_waiting", "Values that are still to be written.", "source", waiting)

    view = View(project, graph)
    yield _gauge("open_questions", "Questions that wait for a person.", view.queue().count())
    yield _gauge("unapplied_decisions", "Decisions that the graph does not hold yet.", len(view.unapplied))


def _gauge(name: str, meaning: str, value: float | None) -> Metric:
    """What is not known has no sample."""
    return GaugeMetricFamily(f"ukg_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float | None]) -> Metric:
    gauge = GaugeMetricFamily(f"ukg_{name}", meaning, labels=[label])
    for labelled, value in values.items():
        if value is not None:
            gauge.add_metric([labelled], value)
    return gauge


def _age(time: datetime | None) -> float | None:
    return None if time is None else round((now() - time).total_seconds(), 3)
