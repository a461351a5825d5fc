"""`ukg neo4j start` and `stop`."""

import json
import shutil
import socket
import stat
import subprocess
import sys

import psutil
import pytest
from dotenv import dotenv_values
from small_business import ACCOUNTS
from workspace import Workspace

from ukg.publish.neo4j import server, sync
from ukg.publish.neo4j.connection import Address, LocalServer
from ukg.publish.neo4j.env_file import save_address
from ukg.system.local import free_port

SETTINGS = {"ukg.yaml": "sources: {crm: {type: file, path: crm.csv, entity: company}}"}
ADDRESS = Address("bolt://127.0.0.1:1", "neo4j", "generated")


def test_it_listens_on_loopback_and_shows_nobody_its_password(neo4j):
    process = server.running_process(neo4j.project)
    listening = [link.laddr for link in process.net_connections() if link.status == psutil.CONN_LISTEN]
    assert {address.ip.removeprefix("::ffff:") for address in listening} == {"127.0.0.1"}
    assert {address.port for address in listening} == {neo4j.server.bolt_port, neo4j.server.http_port}
    assert neo4j.server.password not in str([process.cmdline(), process.environ()])
    assert stat.S_IMODE(LocalServer.home(neo4j.project).stat().st_mode) == 0o700
    assert neo4j.values("CALL dbms.components() YIELD versions RETURN versions[0]")[0].startswith("5.26")


@pytest.mark.slow
def test_stop_then_start_keeps_the_data_and_moves_off_a_taken_port(published, neo4j):
    owner = Workspace(neo4j.project.folder).write(SETTINGS)
    before, old = neo4j.contents(), neo4j.server
    assert "has stopped" in owner.ukg("neo4j stop")
    assert "not running" in owner.ukg("neo4j stop")
    neo4j.stop()
    try:
        assert "is down" in published.refused("neo4j sync")
        with socket.create_server(("127.0.0.1", old.http_port)):
            said = owner.ukg("neo4j start")
    finally:
        neo4j.start()  # finds it running
    assert neo4j.server.http_port != old.http_port
    assert neo4j.server.browser_url in said
    assert old.password not in said
    assert dotenv_values(owner.project.env_file)["NEO4J_PASSWORD"] == old.password
    assert neo4j.contents() == before
    neo4j.attach(published, wipe=False).run({"salesforce/Account.csv": ACCOUNTS.replace("Zenith", "Nadir")})
    assert "nothing to write" in sync(published.project)


def test_stop_spares_a_process_that_it_did_not_start(workspace, neo4j):
    copied = json.loads(LocalServer.file(neo4j.project).read_text())
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        for pid in bystander.pid, copied["pid"]:
            workspace.write(SETTINGS | {".ukg-neo4j/server.json": json.dumps(copied | {"pid": pid})})
            assert "not running" in workspace.ukg("neo4j stop")
        assert bystander.poll() is None
        bystander.communicate(b"\n")
    assert neo4j.values("RETURN 1") == [1]


@pytest.mark.parametrize(
    ("programs", "message"),
    [
        ({}, "needs Java 17 or 21, and none was found"),
        ({"java": """echo 'java version "1.8.0_402"' >&2"""}, "is Java 8"),
        ({"java": """echo 'openjdk version "17.0.1"' >&2"""}, "`mvn` was not found"),
        ({"java": """echo 'openjdk version "17"' >&2""", "mvn": "echo '[ERROR] no route'; exit 1"}, "no route"),
    ],
)
def test_missing_programs_are_named(workspace, monkeypatch, tmp_path, programs, message):
    for name, script in programs.items():
        (tmp_path / name).write_text(f"#!{shutil.which('sh')}\n{script}\n")
        (tmp_path / name).chmod(0o700)
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert message in workspace.write(SETTINGS).refused("neo4j start")
    assert not workspace.project.env_file.exists()


def test_a_taken_port_is_passed_over():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert free_port(port) != port
    assert free_port(port) == port


def test_other_lines_of_env_stay_as_they_are(workspace):
    others = b'# mine\r\nexport TOKEN="a$b" # why\r\n\r\nKEY="one\nNEO4J_URI=two"\nbroken line\nLAST=1'
    workspace.write({".env": others, ".gitignore": b"build"})
    for _ in range(2):
        assert not save_address(workspace.project, ADDRESS)
    assert workspace.project.env_file.read_bytes() == (
        others + b"\nNEO4J_URI=bolt://127.0.0.1:1\nNEO4J_USERNAME=neo4j\nNEO4J_PASSWORD=generated\n"
    )
    assert stat.S_IMODE(workspace.project.env_file.stat().st_mode) == 0o600
    assert (workspace.folder / ".gitignore").read_text() == "build\n.env\n"


def test_another_servers_password_is_not_lost(workspace):
    workspace.write({".env": "NEO4J_URI=neo4j+s://aura\nNEO4J_PASSWORD=shown-once\nNEO4J_DATABASE=theirs\n"})
    assert save_address(workspace.project, ADDRESS)
    assert "# NEO4J_PASSWORD=shown-once\n" in workspace.project.env_file.read_text()
    assert dotenv_values(workspace.project.env_file) == {
        "NEO4J_URI": ADDRESS.uri,
        "NEO4J_USERNAME": "neo4j",
        "NEO4J_PASSWORD": "generated",
    }


def test_asking_about_neo4j_or_prefect_loads_nothing_heavy():
    code = "import sys, ukg.publish.neo4j, ukg.admin.serve; print({'neo4j', 'polars', 'prefect', 'duckdb'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
