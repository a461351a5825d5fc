"""A local Neo4j Community server for one project, on loopback, in the background."""

import json
import secrets
import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

import neo4j
import psutil
from filelock import FileLock

from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.system.local import LOOPBACK, free_port, write_private

from .browser import browser_settings, install_browser
from .connection import LocalServer
from .database import open_driver
from .failures import explained
from .jars import cache_folder, fetch_jars, find_java

START_SECONDS = 300
STOP_SECONDS = 120
REWRITTEN = "data.rewritten"  # a whole store, which is to take the place of `data`
JAVA_OPTIONS = [
    "-Xmx1g",
    "-XX:+UseParallelGC",
    # Thirty times the defaults. Java would spend a core for minutes on optimising code that seldom runs.
    "-XX:Tier4InvocationThreshold=150000",
    "-XX:Tier4MinInvocationThreshold=18000",
    "-XX:Tier4CompileThreshold=450000",
    "-XX:Tier4BackEdgeThreshold=1200000",
    "-Dfile.encoding=UTF-8",
    *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")),
]
SETTINGS = {
    "server.default_listen_address": LOOPBACK,
    "server.default_advertised_address": LOOPBACK,
    "server.memory.pagecache.size": "1g",
    "db.tx_log.preallocate": "false",
    "db.tx_log.rotation.retention_policy": "keep_none",
    "dbms.usage_report.enabled": "false",
    "client.allow_telemetry": "false",
}


def start(project: Project, tell: Callable[[str], None] = lambda line: None, *, read_only: bool = False) -> LocalServer:
    """The project's server, once it answers. One that runs already is left running."""
    java, jars = find_java(), fetch_jars(tell)
    # One start at a time for each user, or two would choose the same free port.
    with FileLock(cache_folder() / "neo4j-start.lock"):
        if (server := LocalServer.of(project)) is None or running_process(project) is None:
            tell("Starting Neo4j")
            server = _launch(project, java, jars, server or LocalServer(7687, 7474, secrets.token_hex(16)), read_only)
        try:
            _wait_until_ready(project, server)
        except BaseException:
            stop(project)
            raise
    return server


def stop(project: Project) -> bool:
    """False if it was not running."""
    if (process := running_process(project)) is None:
        return False
    deadline = time.monotonic() + STOP_SECONDS
    with suppress(psutil.NoSuchProcess):
        process.terminate()
        while process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                process.kill()  # Neo4j recovers from its log at the next start
            time.sleep(0.1)
        # Java's first thread ends before the others have let go of the ports and files.
        while process.num_threads() > 1:
            time.sleep(0.05)
    return True


def running_process(project: Project) -> psutil.Process | None:
    """Known by its command line too: process IDs are reused, and project folders are copied."""
    if server := LocalServer.of(project):
        with suppress(psutil.Error):
            process = psutil.Process(server.pid)
            if _home_option(project) in process.cmdline():
                return process
    return None


def save(project: Project, server: LocalServer) -> None:
    write_private(LocalServer.file(project), json.dumps(asdict(server)))


def take_rewritten(home: Path) -> None:
    """While the server is stopped. After a crash, the next start finishes it."""
    if (home / REWRITTEN).exists():
        for old in filter(Path.exists, (home / "data", home / "logs")):
            shutil.rmtree(old)
        (home / REWRITTEN).rename(home / "data")


def _home_option(project: Project) -> str:
    return f"--home-dir={LocalServer.home(project)}"


def _launch(project: Project, java: str, jars: Path, last: LocalServer, read_only: bool) -> LocalServer:
    home = LocalServer.home(project)
    home.mkdir(mode=0o700, exist_ok=True)
    (home / ".gitignore").write_text("*\n")
    take_rewritten(home)
    server = replace(last, bolt_port=free_port(last.bolt_port), http_port=free_port(last.http_port))
    settings = (
        SETTINGS | browser_settings(project, server) | {"server.databases.default_to_read_only": str(read_only).lower()}
    )
    for protocol, port in ("bolt", server.bolt_port), ("http", server.http_port):
        settings[f"server.{protocol}.listen_address"] = f":{port}"
        settings[f"server.{protocol}.advertised_address"] = f":{port}"
    (home / "neo4j.conf").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    install_browser(jars, home / "web")
    with (home / "console.log").open("wb") as log:
        process = subprocess.Popen(
            [java, *JAVA_OPTIONS, "-cp", str(jars / "*"), "org.neo4j.server.CommunityEntryPoint"]
            + [_home_option(project), f"--config-dir={home}", "--console-mode"],
            cwd=home,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    server = replace(server, pid=process.pid)
    save(project, server)
    return server


def _wait_until_ready(project: Project, server: LocalServer) -> None:
    log = LocalServer.home(project) / "console.log"
    deadline = time.monotonic() + START_SECONDS
    while True:
        time.sleep(0.2)
        if running_process(project) is None or time.monotonic() > deadline:
            raise UkgError(f"Neo4j did not start. {log} says why. The project is unchanged.")
        if " Started." in log.read_text(errors="replace"):
            break
    try:
        _secure(server)
    except neo4j.exceptions.AuthError:
        raise UkgError(
            "The local Neo4j's password was changed by hand. It holds only a copy of the graph: "
            f"to start afresh, delete {LocalServer.home(project)} and start it again."
        ) from None
    except (neo4j.exceptions.Neo4jError, neo4j.exceptions.DriverError) as error:
        raise explained(error, server.address) from error


def _secure(server: LocalServer) -> None:
    """Replace the factory password over Bolt, since a command line is visible to every user."""
    with suppress(neo4j.exceptions.AuthError), open_driver(server.address) as driver:
        driver.verify_connectivity()
        return
    with open_driver(replace(server.address, password="neo4j")) as driver:
        driver.execute_query(
            "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $new", new=server.password, database_="system"
        )
