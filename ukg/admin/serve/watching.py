"""Alerts that no run can send: of a run that was killed or never began, and those that the webhook did not take."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from datetime import datetime
from threading import Event

from ukg.admin.health import overdue_since
from ukg.model.project import Project
from ukg.publish.alerts import send_alerts
from ukg.store.attempts import Attempt
from ukg.system.clock import now
from ukg.system.threads import in_background

LOOK_SECONDS = 60


def watching(project: Project, cron: str | None, warn: Callable[[str], None]) -> AbstractContextManager[None]:
    started_at = now()

    def watch(stopping: Event) -> None:
        told = None
        while not stopping.wait(LOOK_SECONDS):
            if (fault := look(project, cron, started_at)) and fault != told:
                warn(fault)
            told = fault

    return in_background(watch)


def look(project: Project, cron: str | None, started_at: datetime) -> str | None:
    """A run that is overdue counts as one that failed, unless it fell due before the server started."""
    missed = None
    with suppress(OSError):
        if cron and (due := overdue_since(project, cron, started_at)):
            cause = "It is overdue: the scheduler is down, or the run before it hangs."
            missed = Attempt(started_at=due, finished_at=now(), outcome="failed", step="schedule", cause=cause)
    return send_alerts(project, missed)
