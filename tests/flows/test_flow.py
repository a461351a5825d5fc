"""Runs through a real Prefect server."""

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from small_business import ACCOUNTS, FILES

from ukg.admin.serve import local_prefect, prefect_api
from ukg.errors import TransientError, UkgError
from ukg.model.project import Project
from ukg.model.runs import Options
from ukg.system.local import free_port


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("prefect"))
    with local_prefect(project, with_ui=False) as api:
        yield project, api


@pytest.fixture
def configured(workspace, server, monkeypatch):
    monkeypatch.setattr("ukg.flows.tasks.RETRY_SECONDS", [0.01] * 3)
    settings = "".join(f"{name}={value}\n" for name, value in server[1].settings().items())
    return workspace.write(FILES | {".env": settings})


def read(project, sql):
    with closing(sqlite3.connect(project.state / "prefect" / "prefect.db")) as database:
        return database.execute(sql).fetchall()


def last_flow_run(project):
    return read(
        project,
        "select state.type, state.message from flow_run join flow_run_state state on state.id = state_id "
        "order by flow_run.created desc limit 1",
    )[0]


def everything_stored(project):
    return b"".join(file.read_bytes() for file in (project.state / "prefect").glob("prefect.db*")).lower()


def test_without_a_server_the_history_is_kept_and_nothing_is_printed(workspace, capfd):
    from ukg.flows import run_flow

    report = run_flow(str(workspace.write(FILES).folder), Options())
    assert report.summary.entities["company"]["total"] == 4
    assert capfd.readouterr() == ("", "")

    tasks = dict(read(workspace.project, "select name, state_type from task_run"))
    assert set(tasks.values()) == {"COMPLETED"}
    assert set(report.summary.seconds) <= set(tasks)
    assert all(any(source in name for name in tasks) for source in report.summary.records)
    [(artifact,)] = read(workspace.project, "select data from artifact where key = 'ukg-summary'")
    assert "| company | 4 | 4 | 0 | 0 | 0 |" in artifact
    assert b"okafor" not in everything_stored(workspace.project)
    assert prefect_api(workspace.project) is None


def test_the_server_wants_its_password(server):
    assert httpx.post(f"{server[1].url}/flows/filter", trust_env=False).status_code == 401


def test_ukg_run_goes_through_a_configured_server(configured, server):
    configured.run(options="--full")
    assert last_flow_run(server[0])[0] == "COMPLETED"
    assert len(configured.groups()) == 8


def test_a_users_mistake_is_a_clean_message_that_prefect_never_sees(configured, server, capfd):
    from ukg.flows import run_flow

    configured.write({"salesforce/Account.csv": ACCOUNTS.replace("Id,", "Confidentialcolumn,", 1)})
    with pytest.raises(UkgError, match="Account.csv"):
        run_flow(str(configured.folder), Options())
    assert capfd.readouterr() == ("", "")
    state, message = last_flow_run(server[0])
    assert (state, "salesforce" in message) == ("FAILED", True)
    assert b"account.csv" not in everything_stored(server[0])


@pytest.mark.parametrize(("error", "calls"), [(TransientError, 2), (UkgError, 1)])
def test_only_transient_failures_are_retried(configured, server, monkeypatch, error, calls):
    from ukg.flows import run_flow

    attempts = []

    def fail_once(project, **options):
        attempts.append(project)
        if len(attempts) == 1:
            raise error("Neo4j is away.")
        return "Neo4j: done."

    monkeypatch.setattr("ukg.publish.neo4j.syncing.sync", fail_once)
    for name in "NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD":
        monkeypatch.setenv(name, "topsecret")
    report = run_flow(str(configured.folder), Options())
    assert len(attempts) == calls
    assert bool(report.failures) == (error is UkgError)
    assert last_flow_run(server[0])[0] == ("FAILED" if report.failures else "COMPLETED")
    assert b"topsecret" not in everything_stored(server[0])


@pytest.mark.parametrize("fault", ["cannot be reached", "status 401"])
def test_a_server_that_cannot_be_used_is_named(configured, monkeypatch, fault):
    if fault == "status 401":
        monkeypatch.setenv("PREFECT_API_AUTH_STRING", "ukg:wrong")
    else:
        monkeypatch.setenv("PREFECT_API_URL", f"http://127.0.0.1:{free_port()}/api")
    assert fault in configured.refused("run")
    assert not configured.project.graph_file.exists()


def test_scheduled_runs_never_overlap_and_a_killed_one_blocks_nothing_after_a_restart(configured, server):
    from ukg.flows import calling, scheduler

    with calling.connected_to(server[1]), calling.get_client(sync_client=True) as client:
        from prefect.states import Pending

        def start_a_run():
            run = client.create_flow_run_from_deployment(deployment_id)
            return client.set_flow_run_state(run.id, Pending()).state.type.value

        deployment = scheduler.deployment_of(configured.project, None)
        scheduler.free_slot(deployment)  # not deployed yet
        deployment_id = deployment.apply()
        assert [start_a_run(), start_a_run()] == ["PENDING", "CANCELLED"]
        scheduler.free_slot(deployment)
        assert start_a_run() == "PENDING"


@pytest.mark.slow
def test_the_documented_deployment_runs_on_a_work_pool(configured, server, tmp_path):
    docs = (Path(__file__).parents[2] / "docs" / "scheduling.md").read_text()
    script = re.search(r"## A work pool.*?```python\n(.*?)```", docs, re.DOTALL)[1]
    from ukg.flows import calling

    with calling.connected_to(server[1]), calling.get_client(sync_client=True) as client:
        from prefect.client.schemas.actions import WorkPoolCreate

        client.create_work_pool(WorkPoolCreate(name="ukg", type="process"))
        exec(script.replace("/srv/customers", str(configured.folder)), {})  # noqa: S102
        deployment = client.read_deployment_by_name("ukg-run/customers")
        client.create_flow_run_from_deployment(deployment.id, parameters={"options": {"full": True}})
    worker = subprocess.run(
        [sys.executable, "-m", "prefect", "worker", "start", "--pool", "ukg", "--run-once"],
        env=os.environ | server[1].settings() | {"PREFECT_HOME": str(tmp_path)},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    )
    assert "Run 1: 8 entities" in worker.stdout, worker.stdout + worker.stderr
