"""`ukg serve` as a process, with a real Prefect server and schedule."""

import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import httpx
import psutil
import pytest
from json_server import Webhook
from small_business import ACCOUNTS, FILES, SETTINGS

from ukg.admin.serve import prefect_api
from ukg.errors import UkgError
from ukg.model.runs import Options
from ukg.system.local import free_port


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if found := condition():
                return found
        time.sleep(0.5)
    pytest.fail("timed out")


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


@contextmanager
def serving(workspace, *options):
    port = free_port()
    command = [sys.executable, "-m", "ukg", "-C", workspace.folder, "serve", "--port", str(port), *options]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            wait_for(lambda: httpx.get(f"http://127.0.0.1:{port}/review", trust_env=False).is_success)
            yield process
        finally:
            if process.poll() is None:
                process.terminate()


@pytest.fixture
def webhook(workspace):
    with Webhook() as server:
        workspace.write({".env": f"UKG_ALERT_URL={server.url}\n"})
        yield server


def test_a_scheduled_run_picks_up_a_change_and_sigterm_stops_everything(workspace, webhook):
    workspace.run(FILES | {"ukg.yaml": f'{SETTINGS}    alerts: {{}}\n    schedule: "* * * * *"\n'})
    workspace.write({"salesforce/Account.csv": 'Id,Name\nA1,"Acme'}).refused("run")
    workspace.write({"salesforce/Account.csv": ACCOUNTS})
    with serving(workspace) as process:
        workspace.write({"salesforce/Account.csv": ACCOUNTS.replace("Zenith Fuel", "Zenith Energy")})
        assert "already running" in workspace.refused(f"serve --port {free_port()}")
        api = wait_for(lambda: prefect_api(workspace.project))
        with httpx.Client(base_url=api.url, auth=tuple(api.auth_string.split(":")), trust_env=False) as prefect:
            completed = {"flow_runs": {"state": {"type": {"any_": ["COMPLETED"]}}}}
            runs = wait_for(lambda: prefect.post("/flow_runs/filter", json=completed).json())
        assert runs[0]["auto_scheduled"]
        assert workspace.entity("salesforce:A2")["name"] == "Zenith Energy"
        assert ["recovered" in text for text in webhook.take()] == [False, True]

        children = process.children(recursive=True)
        process.terminate()
        output = process.communicate(timeout=90)[0]
    assert process.returncode == 0
    assert len(children) >= 2
    wait_for(lambda: not any(map(is_alive, children)), seconds=5)
    assert "Traceback" not in output
    assert api.auth_string not in output
    assert prefect_api(workspace.project) is None


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_pages_answer_before_prefect_and_nothing_outlives_the_command(workspace, ending):
    workspace.run(FILES)
    with serving(workspace, "--prefect") as process:
        assert prefect_api(workspace.project) is None
        children = wait_for(process.children)
        process.send_signal(ending)
        output = process.communicate(timeout=90)[0]
    wait_for(lambda: not any(map(is_alive, children)), seconds=60)
    assert "Traceback" not in output


def test_a_run_that_cannot_reach_prefect_is_posted(workspace, webhook):
    from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, temporary_settings

    from ukg.flows import run_flow

    environment = f"UKG_ALERT_URL={webhook.url}\nPREFECT_API_URL={webhook.url}\n"  # which is no Prefect server
    workspace.write({"ukg.yaml": f"{SETTINGS}    alerts: {{}}\n", ".env": environment})
    with temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 0}), pytest.raises(UkgError, match="nothing was run"):
        run_flow(str(workspace.folder), Options())
    [text] = webhook.take()
    assert "Prefect could not be reached" in text


def test_with_no_schedule_no_prefect_starts_and_a_second_server_is_still_refused(workspace, monkeypatch):
    seen = []

    def serve_pages(*address):
        seen.append(workspace.refused("serve"))

    monkeypatch.setattr("ukg.web.serve_pages", serve_pages)
    monkeypatch.setattr("signal.signal", lambda *handler: None)
    workspace.write(FILES).ukg("serve")
    assert "already running" in seen[0]
    assert not (workspace.project.state / "prefect").exists()


@pytest.mark.parametrize("schedule", ["hourly", "61 * * * *", "* * * * * *", "0 0 31 2 *"])
def test_a_wrong_schedule_is_explained(workspace, schedule):
    workspace.write({"ukg.yaml": f'{SETTINGS}    schedule: "{schedule}"\n'})
    assert f"schedule: `{schedule}` is not a cron schedule" in workspace.refused("serve")


@pytest.mark.parametrize("start", ["serve", "flow"])
def test_missing_state_is_refused_before_a_server_starts(workspace, start):
    from ukg.flows import run_flow

    workspace.write({"ukg.yaml": f"{SETTINGS}    project: abc\n"})
    if start == "serve":
        assert "is missing" in workspace.refused("serve")
    else:
        with pytest.raises(UkgError, match="is missing"):
            run_flow(str(workspace.folder), Options())
    assert not (workspace.project.has_state or (workspace.project.state / "prefect").exists())
