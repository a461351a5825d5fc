"""The built wheel, used as a newcomer would, with every connection that it makes written down."""

import ipaddress
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pytest
from inspection import holders
from workspace import Workspace, require

from ukg.system.local import free_port

ROOT = Path(__file__).parents[2]
FOLDERS = {"ukg": "ukg", "connectors": "ukg/connectors", "flows": "ukg/flows", "sql": "ukg/sql"}
# Python loads this in every process. It stops a call to another host before the call is made.
WATCHER = """
import os, sys

def watch(event, given):
    if event in ("socket.connect", "socket.sendto", "socket.bind") and isinstance(given[1], tuple):
        host = given[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = given[0]
    else:
        return
    host = host.decode() if isinstance(host, bytes) else host
    with open(os.environ["CONNECTIONS"], "a") as log:
        print(os.getpid(), host or "0.0.0.0", file=log)
    if host not in ("127.0.0.1", "::1", "localhost"):
        raise OSError("not loopback")

sys.addaudithook(watch)
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    require(shutil.which("uv"), "uv")
    copy = tmp_path_factory.mktemp("checkout")
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md":
        shutil.copy(ROOT / name, copy)
    subprocess.run(["uv", "build", "--wheel", "-q", "--python", sys.executable], cwd=copy, check=True)
    return next(copy.glob("dist/*.whl"))


def test_the_wheel_holds_one_package_with_all_its_files(wheel):
    wanted = {
        f"{packaged}/{file.relative_to(wheel.parents[1] / folder).as_posix()}"
        for folder, packaged in FOLDERS.items()
        for file in (wheel.parents[1] / folder).rglob("*")
        if file.is_file() and file.suffix != ".pyi"
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


def test_demo_run_and_serve_connect_to_nothing_but_loopback(wheel, tmp_path):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path / "site")
    (site / "sitecustomize.py").write_text(WATCHER)
    log, port, sockets = tmp_path / "connections", free_port(), set()
    # Nothing that the test's own process has switched off may be inherited.
    environment = {name: os.environ[name] for name in ("PATH", "HOME")} | {"PYTHONPATH": site, "CONNECTIONS": log}

    def start(*arguments):
        return psutil.Popen([sys.executable, "-m", "ukg", *arguments], cwd=tmp_path, env=environment)

    def watch(process, until):
        """The audit hook cannot see libraries that are not written in Python, so open sockets are listed too."""
        while process.poll() is None and not until():
            with suppress(psutil.Error):
                for each in process, *process.children(recursive=True):
                    sockets.update(end.ip for held in each.net_connections() for end in (held.laddr, held.raddr) if end)
            time.sleep(0.3)
        return process.poll()

    def is_serving():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/review", trust_env=False, timeout=60).raise_for_status()

    assert watch(start("demo", "sample", "--records", "300"), until=bool) == 0
    assert watch(start("-C", "sample", "run", "--full"), until=bool) == 0
    with (tmp_path / "sample/ukg.yaml").open("a") as settings:
        settings.write('schedule: "0 0 1 1 *"\n')
    server = start("-C", "sample", "serve", "--port", str(port))
    try:
        assert watch(server, until=lambda: (tmp_path / "sample/.ukg/prefect/url").exists() and is_serving()) is None
    finally:
        server.send_signal(signal.SIGTERM)
        server.wait(120)

    calls = [line.split() for line in log.read_text().splitlines()]
    assert len({process for process, _ in calls}) >= 4  # each command, and the servers that it starts
    hosts = sockets | {host for _, host in calls} - {"localhost"}
    assert [host for host in hosts if not ipaddress.ip_address(host).is_loopback] == []

    # This project has a Prefect history too, which an erasure need not rewrite.
    sample = Workspace(tmp_path / "sample")
    [person] = sample.sql(
        "from person where email is not null and name like '% %' and name not in "
        "(select name from person group by name having count(name) > 1) order by length(email) desc, email limit 1"
    )
    assert holders(sample.project.state, person["name"])
    sample.ukg(f"erase {person['rox_id']} --yes")
    assert holders(sample.project.state, person["name"], person["email"]) == []
