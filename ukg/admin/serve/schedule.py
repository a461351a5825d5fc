"""Keeping the schedule going beside the review pages."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from threading import Event

from filelock import Timeout

from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.system.local import write_private
from ukg.system.threads import in_background

from .children import child_process
from .prefect_server import configured_api, local_prefect, password_file, prefect_home, serve_lock, url_file
from .watching import watching

RESTART_SECONDS = 30

Tell = Callable[[str], None]


@contextmanager
def run_schedule(project: Project, cron: str | None, tell: Tell, warn: Tell, *, prefect: bool) -> Iterator[None]:
    """Start Prefect in the background, without waiting for it, and stop it when the block ends.

    With no schedule, that happens only if `prefect` asks for it, or the user has a server of their own.
    """
    is_wanted = bool(cron or prefect or configured_api(project))
    project.create_state()
    try:
        held = serve_lock(project).acquire(timeout=1)
    except Timeout:
        raise UkgError("`ukg serve` is already running for this project. Stop that one first.") from None

    def keep_going(stopping: Event) -> None:
        while not stopping.is_set():
            try:
                _run_once(project, cron, tell, stopping)
            except (UkgError, OSError) as error:
                if not stopping.is_set():
                    warn(f"{error} Nothing runs on schedule meanwhile. Trying again in {RESTART_SECONDS} s.")
            stopping.wait(RESTART_SECONDS)

    with held, watching(project, cron, warn):
        url_file(project).unlink(missing_ok=True)  # left by one that was killed
        with in_background(keep_going) if is_wanted else nullcontext():
            yield


def _run_once(project: Project, cron: str | None, tell: Tell, stopping: Event) -> None:
    home = prefect_home(project)
    with ExitStack() as started:
        environment = dict(os.environ)
        if (api := configured_api(project)) is None:
            api = started.enter_context(local_prefect(project, with_ui=True, stopping=stopping))
            environment["PREFECT_HOME"] = str(home)
            write_private(url_file(project), api.url)
            started.callback(url_file(project).unlink, missing_ok=True)
            tell(f"Prefect: {api.url.removesuffix('/api')} (the password is in {password_file(project)})")
        command = ["ukg.flows.scheduler", str(project.folder), cron or ""]
        scheduler = started.enter_context(child_process(command, home, environment))
        while not stopping.wait(0.5):
            if scheduler.poll() is not None:
                raise UkgError("The scheduler has stopped.")
