import json
import subprocess
import sys
from datetime import timedelta

import pytest
from inspection import members_of
from small_business import ACCOUNTS
from workspace import Workspace

import ukg
from ukg.store import hold_project
from ukg.system.clock import now

SETTINGS = "sources:\n  crm: {type: file, path: p.csv, entity: person}\n"
PEOPLE = {"ukg.yaml": SETTINGS, "p.csv": "id,name\n1,Tom Berg\n"}


def attempts(workspace):
    return [json.loads(line) for line in workspace.ukg("export attempts --format ndjson").splitlines()]


def problems(workspace):
    """Their causes, which `--check` and `--json` must agree on."""
    facts, checked = json.loads(workspace.ukg("status --json")), workspace.invoke("status --check")
    causes = [problem["cause"] for problem in facts["problems"]]
    assert checked.exit_code == bool(causes) == (not facts["ok"])
    assert all(cause in checked.output for cause in causes)
    return causes


def test_each_attempt_is_on_record_though_no_graph_was_written(workspace, tmp_path):
    assert attempts(workspace.write(PEOPLE)) == []
    workspace.write({"ukg.yaml": "sources: [1"}).refused("run")
    assert [(row["outcome"], row["step"]) for row in attempts(workspace)] == [("failed", "settings")]
    with pytest.raises(ukg.UkgError):
        ukg.open(workspace.write({"ukg.yaml": SETTINGS, "p.csv": 'id,name\n1,"Tom\n'}).folder).run()
    assert "p.csv, line" in problems(workspace)[0]
    assert ukg.open(workspace.folder).table("attempts")["step"].to_list() == ["settings", "extract crm"]
    assert "no graph yet" in workspace.refused("export runs")

    workspace.run(PEOPLE)
    workspace.run()
    assert problems(workspace) == []
    workspace.write({"p.csv": "id,name\n"}).refused("run")
    workspace.run(options="--dry-run")

    (problem,) = problems(workspace)
    assert "was stopped" in problem and "--allow-drop" in problem
    rows = attempts(workspace)
    assert [(row["outcome"], row["run"]) for row in rows] == [
        *[("failed", None)] * 2,
        *[("ok", 1)] * 2,
        ("stopped", None),
    ]
    workspace.ukg(f"backup {tmp_path / 'kept.zip'}")
    (moved := Workspace(tmp_path / "moved")).ukg(f"restore {tmp_path / 'kept.zip'}")
    assert attempts(moved) == rows
    workspace.run(PEOPLE)
    workspace.ukg(f"restore {tmp_path / 'kept.zip'} --replace")
    assert [row["outcome"] for row in attempts(workspace)] == [*(row["outcome"] for row in rows), "ok"]


@pytest.mark.parametrize(
    "files",
    [
        {"p.csv": "Okafor,okafor.com\n1,Tom\n"},  # a row in place of the header
        {"ukg.yaml": SETTINGS + "region: okafor.com\n"},
        {"p.csv": "id,name,updated_at\n1,Tom,Okafor\n"},
    ],
)
def test_what_a_refusal_quotes_is_shown_but_not_kept_or_passed_on(workspace, files):
    workspace.run(PEOPLE)
    assert "okafor" in workspace.write(files).refused("run").lower()
    workspace.write(PEOPLE).ukg("backup kept.zip")

    assert "okafor" in workspace.ukg("status").lower()
    kept = members_of(workspace.folder / "kept.zip")[".ukg/attempts.ndjson"].decode()
    assert "failed" in kept
    assert "okafor" not in f"{attempts(workspace)} {workspace.ukg('status --json')} {kept}".lower()


def test_a_run_that_is_killed_has_failed(workspace):
    workspace.run(PEOPLE)
    command = [sys.executable, "-m", "ukg", "-C", workspace.folder, "run"]
    with hold_project(workspace.project, "a test"), subprocess.Popen(command, stderr=subprocess.PIPE) as run:
        try:
            assert b"Waiting" in run.stderr.readline()
            assert "Running" in workspace.ukg("status --check")
            assert len(attempts(workspace)) == 1
        finally:
            run.kill()

    assert "killed" in problems(workspace)[0]
    workspace.run()
    assert [(row["outcome"], row["step"]) for row in attempts(workspace)] == [
        ("ok", None),
        ("failed", "start"),
        ("ok", None),
    ]
    assert problems(workspace) == []


def test_a_log_that_was_cut_short_stops_nothing(workspace):
    workspace.run(PEOPLE | {".ukg/attempts.ndjson": b'\xff\n{"started_at": "20'})
    assert [row["outcome"] for row in attempts(workspace)] == ["ok"]


def test_a_scheduled_run_is_overdue_soon_after_its_time(workspace, monkeypatch):
    workspace.run(PEOPLE | {"ukg.yaml": SETTINGS + 'schedule: "* * * * *"\n'})
    assert problems(workspace) == []
    later = now() + timedelta(minutes=10)
    monkeypatch.setattr("ukg.admin.health.now", lambda: later)
    assert "overdue" in problems(workspace)[0]
    assert problems(workspace.write({"ukg.yaml": SETTINGS})) == []


def test_an_export_that_was_not_written_is_behind(workspace):
    workspace.run(PEOPLE | {"ukg.yaml": SETTINGS + "exports: [{to: out}]\n"})
    workspace.ukg("review pin crm:1 title Chief")
    assert problems(workspace) == []
    (out := workspace.folder / "out").rename(workspace.folder / "moved")
    assert "out is unreachable" in problems(workspace)[0]

    (out / "person.csv").mkdir(parents=True)
    workspace.write({"p.csv": "id,name\n1,Tom Berg\n2,Ida Roe\n"}).refused("run")

    failure, export = problems(workspace)
    assert "failed at `export`" in failure and "out is behind, at run 1" in export
    assert attempts(workspace)[-1]["run"] == 3


def test_neo4j_is_asked_what_it_holds(business, neo4j):
    assert "Neo4j is behind" in problems(neo4j.attach(business))[0]
    business.run({"salesforce/Account.csv": ACCOUNTS + "A4,Hooli,hooli.com,,,\n"})
    assert problems(business) == []
    neo4j.wipe()
    assert "Neo4j is behind" in problems(business)[0]
    business.ukg("neo4j sync")
    neo4j.stop()
    try:
        assert problems(business) == ["Neo4j is unreachable."]
        assert "up to date" not in business.ukg("status")
    finally:
        neo4j.start()


def test_a_damaged_graph_is_a_problem_for_a_program_too(workspace):
    workspace.run(PEOPLE)
    workspace.write({".ukg/graph.duckdb": None}).write({".ukg/graph.duckdb": "not a database"})
    assert "ukg restore" in workspace.refused("status --check")
    assert "damaged" in json.loads(workspace.refused("status --json"))["problems"][0]["cause"]
    assert len(attempts(workspace)) == 1


def test_a_damaged_decision_log_is_a_problem(workspace):
    workspace.run(PEOPLE)
    workspace.ukg("review pin crm:1 title Chief")
    assert "damaged" in problems(workspace.write({".ukg/decisions.sqlite": "not a database"}))[0]


def test_an_entity_type_keeps_the_name_attempts(workspace):
    entities = "entities:\n  attempts:\n    attributes: {name: text}\n"
    workspace.run(PEOPLE | {"ukg.yaml": SETTINGS.replace("person", "attempts") + entities})
    assert [row["name"] for row in attempts(workspace)] == ["Tom Berg"]
