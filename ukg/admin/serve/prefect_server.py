"""The Prefect server: the one that the user configured, or the project's own on loopback."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from filelock import BaseFileLock, FileLock, Timeout

from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.system.local import LOOPBACK, free_port, write_private

from .children import child_process

START_SECONDS = 300
SERVER_SETTINGS = {
    "PREFECT_SERVER_LOGGING_LEVEL": "WARNING",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "events,flow_runs",  # 90 days of history
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
}


@dataclass(frozen=True)
class PrefectApi:
    url: str
    auth_string: str | None = field(default=None, repr=False)
    key: str | None = field(default=None, repr=False)

    def settings(self) -> dict[str, str]:
        given = {"URL": self.url, "AUTH_STRING": self.auth_string, "KEY": self.key}
        return {f"PREFECT_API_{name}": value for name, value in given.items() if value}


def prefect_home(project: Project) -> Path:
    project.create_state()
    (home := project.state / "prefect").mkdir(exist_ok=True)
    return home


def password_file(project: Project) -> Path:
    return project.state / "prefect" / "password"


def url_file(project: Project) -> Path:
    """It names the server of `ukg serve`, but only while `serve_lock` is held."""
    return project.state / "prefect" / "url"


def serve_lock(project: Project) -> BaseFileLock:
    return FileLock(project.state / "serve.lock")


def configured_api(project: Project) -> PrefectApi | None:
    environment = project.environment()
    if (url := environment.get("PREFECT_API_URL")) is None:
        return None
    return PrefectApi(url, environment.get("PREFECT_API_AUTH_STRING"), environment.get("PREFECT_API_KEY"))


def prefect_api(project: Project) -> PrefectApi | None:
    """The server that is configured, or else that of a running `ukg serve`."""
    if (configured := configured_api(project)) or not url_file(project).exists():
        return configured
    with suppress(Timeout), serve_lock(project).acquire(blocking=False):
        return None
    with suppress(FileNotFoundError):  # it is stopping
        return PrefectApi(url_file(project).read_text(), password_file(project).read_text().strip())
    return None


@contextmanager
def local_prefect(project: Project, *, with_ui: bool, stopping: Event | None = None) -> Iterator[PrefectApi]:
    """The project's own server, for as long as the block lasts. Its history stays in .ukg/prefect/."""
    import httpx

    home = prefect_home(project)
    if not password_file(project).exists():
        write_private(password_file(project), f"ukg:{secrets.token_hex(16)}\n")
    port = free_port(4200 if with_ui else 0)
    origin = f"http://{LOOPBACK}:{port}"
    api = PrefectApi(f"{origin}/api", password_file(project).read_text().strip())
    # The user's own Prefect settings may name another database, which this server must not touch.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    environment |= SERVER_SETTINGS | {
        "PREFECT_HOME": str(home),
        "PREFECT_API_URL": api.url,
        "PREFECT_SERVER_API_AUTH_STRING": str(api.auth_string),
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": origin,
        "PREFECT_SERVER_UI_ENABLED": str(with_ui),
    }
    command = ["ukg.flows.server", "server", "start", "--host", LOOPBACK, "--port", str(port)]
    stopping, deadline = stopping or Event(), time.monotonic() + START_SECONDS
    with (
        (home / "server.log").open("wb") as log,
        child_process(command, home, environment, log) as process,
        httpx.Client(trust_env=False) as client,
    ):
        while True:
            if stopping.wait(0.25) or process.poll() is not None or time.monotonic() > deadline:
                raise UkgError(f"The local Prefect server did not start. {log.name} says why.")
            with suppress(httpx.HTTPError):
                client.get(f"{api.url}/health").raise_for_status()
                break
        yield api
