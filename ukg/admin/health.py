"""Whether the project keeps itself up to date: its last attempt, its schedule and its destinations."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Literal

from cronsim import CronSim

from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.publish import exports, neo4j
from ukg.publish.alerts import waiting_alerts, webhook_of
from ukg.publish.lag import behind_since
from ukg.publish.write_back import Lag, write_back_lags
from ukg.settings import Settings, load_settings
from ukg.store import Graph
from ukg.store.attempts import Attempt, read_attempts
from ukg.store.causes import cause_of
from ukg.store.decisions import has_unapplied_decisions, require_log
from ukg.store.decisions.suggestions import open_suggestions
from ukg.system.clock import ago, now

STARTING_TIME = timedelta(minutes=5)  # for a scheduled run to begin
RUNNING_TIME = timedelta(days=1)  # one that goes on for longer hangs, and holds the others up
STREAM_LAG = timedelta(seconds=10)  # by which Neo4j may follow a stream

ProblemKind = Literal["graph", "settings", "attempt", "schedule", "destination", "alerts"]


@dataclass(frozen=True)
class Destination:
    name: str  # Neo4j, or an export's place
    state: Literal["up to date", "behind", "unreachable"]
    run: int | None  # the last that reached it
    behind_since: datetime | None = None  # the end of the oldest run that it lacks


@dataclass(frozen=True)
class Problem:
    kind: ProblemKind
    cause: str  # with nothing of any record
    detail: str = ""  # it may quote one, so it is only for those who may read the graph


@dataclass
class Health:
    last_attempt: Attempt | None = None
    running: Attempt | None = None
    schedule: str | None = None
    due_at: datetime | None = None
    # Whatever `_add` puts here is in `ukg status`, on the overview and, with its lag, in /metrics.
    destinations: list[Destination] = field(default_factory=list)
    write_back: list[Lag] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def check_health(project: Project, graph: Graph | None) -> Health:
    health = Health()
    _check_attempts(project, health)
    if graph is None:
        health.problems.append(Problem("graph", "There is no graph yet. Run `ukg run`."))
    else:
        _check_decisions(project, graph, health)
        _check_suggestions(project, health)
    try:
        settings = load_settings(project.settings_file)
    except OSError as error:
        health.problems.append(Problem("settings", f"ukg.yaml cannot be read. {cause_of(error, project)}"))
    except UkgError as error:
        if not (health.last_attempt and health.last_attempt.step == "settings"):
            health.problems.append(Problem("settings", cause_of(error, project), str(error)))
    else:
        _check_schedule(project, settings, health)
        _check_alerts(project, settings, health)
        if graph:
            _check_exports(project, graph, settings, health)
            _check_write_back(project, graph, settings, health)
    if graph and neo4j.is_configured(project):
        _check_neo4j(project, graph, health)
    return health


def last_good_run(project: Project, health: Health) -> datetime | None:
    """When it ended, whether or not it found a change."""
    last = health.last_attempt
    attempts = [last] if last and last.outcome == "ok" else read_attempts(project)
    return next((each.finished_at for each in reversed(attempts) if each.outcome == "ok"), None)


def overdue_since(project: Project, cron: str, earliest: datetime) -> datetime | None:
    """When a scheduled run was due, if that was after `earliest` and it has not begun."""
    attempts = read_attempts(project, last=5)
    due = _next_due(cron, max([earliest, *(each.finished_at or each.started_at for each in attempts)]))
    return due if _is_late(due, is_running=any(not each.outcome for each in attempts)) else None


def _next_due(cron: str, since: datetime) -> datetime | None:
    due = next(CronSim(cron, since.replace(tzinfo=UTC)), None)
    return due and due.replace(tzinfo=None)


def _is_late(due: datetime | None, *, is_running: bool) -> bool:
    return due is not None and now() > due + (RUNNING_TIME if is_running else STARTING_TIME)


def _check_attempts(project: Project, health: Health) -> None:
    attempts, noted = read_attempts(project, last=5), project.last_attempt()
    noted_at = noted and datetime.fromisoformat(noted["finished_at"])
    ended = [attempt for attempt in attempts if attempt.outcome]
    if noted_at and not ended:  # an earlier release kept only that note
        is_ok = noted["outcome"] == "ok"
        ended = [Attempt(started_at=noted_at, finished_at=noted_at, outcome="ok" if is_ok else "failed")]
    health.running = next((attempt for attempt in attempts if not attempt.outcome), None)
    health.last_attempt = last = ended[-1] if ended else None
    if last and last.outcome != "ok":
        verb = "was stopped" if last.outcome == "stopped" else "failed"
        cause = f"The last run {verb}{f' at `{last.step}`' if last.step else ''}. {last.cause or ''}".strip()
        message = noted["outcome"] if noted_at == last.finished_at and noted["outcome"] != last.cause else ""
        health.problems.append(Problem("attempt", cause, message))


def _check_decisions(project: Project, graph: Graph, health: Health) -> None:
    try:
        require_log(project, graph)
        has_unapplied_decisions(project, graph)
    except UkgError as error:
        health.problems.append(Problem("graph", cause_of(error, project), str(error)))


def _check_suggestions(project: Project, health: Health) -> None:
    try:
        with open_suggestions(project) as stored:
            stored.connection.execute("select count(reason) from suggestions").fetchall()
    except UkgError as error:
        cause = "Suggestions cannot be read, so none is shown. Restore them, or delete .ukg/suggestions.sqlite."
        health.problems.append(Problem("graph", cause, str(error)))


def _check_alerts(project: Project, settings: Settings, health: Health) -> None:
    if not settings.alerts:
        return
    try:
        webhook_of(project)
    except UkgError as error:
        return health.problems.append(Problem("alerts", f"No alert can be sent. {error}"))
    if count := waiting_alerts(project):
        cause = f"The webhook has not taken {count:,} alert{'s' * (count > 1)}. `ukg alerts test` tries again."
        health.problems.append(Problem("alerts", cause))


def _check_schedule(project: Project, settings: Settings, health: Health) -> None:
    if not settings.schedule:
        return
    if last := health.running or health.last_attempt:
        since = last.finished_at or last.started_at
    else:
        since = datetime.fromtimestamp(project.settings_file.stat().st_mtime, UTC)
    health.schedule, health.due_at = settings.schedule, _next_due(settings.schedule, since)
    if health.due_at and _is_late(health.due_at, is_running=bool(health.running)):
        remedy = "The one before it has not ended." if health.running else "Check that `ukg serve` is running."
        cause = f"A scheduled run is overdue: it was due at {health.due_at:%Y-%m-%d %H:%M} UTC, {ago(health.due_at)}."
        health.problems.append(Problem("schedule", f"{cause} {remedy}"))


def _check_exports(project: Project, graph: Graph, settings: Settings, health: Health) -> None:
    """Decisions and streamed records reach them with the next run."""
    for export in settings.exports:
        name, run = export.place, exports.exported_run(project, graph, export)
        if run and export.is_folder and not (project.folder / export.to).is_dir():
            _add(health, graph, Destination(name, "unreachable", run), "Its folder is gone. `ukg run` writes it again.")
            continue
        try:
            run = run if export.is_folder else exports.held_run(project, graph, export)
        except UkgError as error:
            _add(health, graph, Destination(name, "unreachable", run), "", str(error))
        else:
            is_behind = behind_since(graph, run, "decision", "stream")
            _add(health, graph, Destination(name, "behind" if is_behind else "up to date", run), "`ukg run` writes it.")


def _check_write_back(project: Project, graph: Graph, settings: Settings, health: Health) -> None:
    try:
        health.write_back = write_back_lags(project, settings, graph)
    except UkgError as error:
        health.problems.append(Problem("destination", cause_of(error, project), str(error)))
    for lag in health.write_back:
        if lag.state != "up to date" and not (lag.state == "behind" and health.running):
            health.problems.append(Problem("destination", f"Write-back to {lag.source} is {lag}. {lag.remedy}"))


def _check_neo4j(project: Project, graph: Graph, health: Health) -> None:
    from ukg.publish.neo4j.syncing import held_run  # which loads the driver

    try:
        run = held_run(project, graph)
    except UkgError as error:
        destination = Destination("Neo4j", "unreachable", neo4j.synced_run(project))
        return _add(health, graph, destination, "", str(error))
    lacks = "from runs where run > $run and not (kind = 'stream' and finished_at > $lately) limit 1"
    is_behind = graph.fetch(lacks, run=run or 0, lately=now() - STREAM_LAG)
    _add(health, graph, Destination("Neo4j", "behind" if is_behind else "up to date", run), "Run `ukg neo4j sync`.")


def _add(health: Health, graph: Graph, destination: Destination, remedy: str, detail: str = "") -> None:
    name, state, run = destination.name, destination.state, destination.run
    since = None if state == "up to date" else behind_since(graph, run)
    health.destinations.append(replace(destination, behind_since=since))
    name = name if name == "Neo4j" else f"The export to {name}"
    # A run that goes on brings it up to date, or fails.
    if state == "unreachable" or (state == "behind" and not health.running):
        place = f", at run {run}" if run and state == "behind" else ""
        health.problems.append(Problem("destination", f"{name} is {state}{place}. {remedy}".strip(), detail))
