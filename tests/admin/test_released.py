"""A store and a backup that the last release wrote open whole. Its own code writes them, from git's history."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from inspection import holders
from pipeline.invariants import offenders
from small_business import ndjson
from workspace import Workspace, require

from ukg.store import read_graph

RELEASE = "09c5943"
HERE = Path(__file__).parent
PRESENT = ["company", "person", "delivery_site", "relationships", "redirects", "decisions"]
# Later releases may match and rank by other rules, so these are compared without their scores.
CHOSEN = {
    "crosswalk": "entity_type, rox_id, source, object, source_id",
    "lineage": "rox_id, attribute, value, source, source_id, rule",
    "activities": "activity_id, name, status, amount, company_rox_id, person_rox_id",
}
PAST = ["changes", "runs", "memberships where to_run is not null"]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    require(shutil.which("git"), "git")
    archive = subprocess.run(["git", "archive", RELEASE], cwd=HERE.parents[1], capture_output=True, check=False)
    require(archive.returncode == 0, f"commit {RELEASE} in git's history")
    folder = tmp_path_factory.mktemp("released")
    (code := folder / "code").mkdir()
    subprocess.run(["tar", "x"], input=archive.stdout, cwd=code, check=True)
    environment = os.environ | {"PYTHONPATH": f"{code}{os.pathsep}{code / 'tests'}"}
    subprocess.run([sys.executable, HERE / "released.py", folder], env=environment, check=True)
    return folder


@pytest.fixture
def opened(released, tmp_path):
    return Workspace(shutil.copytree(released / "store", tmp_path / "project"))


def rows(workspace, table, columns):
    return sorted(json.dumps(row, default=str) for row in workspace.sql(f"select {columns} from {table}"))


def assert_holds(workspace, written, past=PAST):
    """Whatever the release wrote, in the columns that it had."""
    for table in [*PRESENT, *CHOSEN, *past]:
        had = ", ".join(f'"{row["column_name"]}"' for row in written.sql(f"describe from {table}"))
        found, expected = (rows(each, table, CHOSEN.get(table, had)) for each in (workspace, written))
        assert expected, table
        if table in past:
            found = [row for row in found if row in expected]
        assert found == expected, table
    with read_graph(workspace.project) as graph:
        assert offenders(graph) == {}


@pytest.mark.parametrize("way", ["the store", "its backup over the store"])
def test_ids_values_history_and_decisions_last_over_runs(opened, released, way):
    written = Workspace(released / "store")
    if way != "the store":
        opened.ukg("restore --replace")
    assert "Zenith Energy" in opened.ukg("show salesforce:A2")
    assert "Bought in May" in opened.ukg("review log")
    assert "Last change" in opened.ukg("status")
    opened.ukg("export --to out")
    for command in "run", "run --full":
        opened.ukg(command)
        assert_holds(opened, written)

    ids = opened.rox_ids()
    assert ids["salesforce:A3"] == ids["zendesk:2"]
    assert ids["salesforce:A5"] != ids["salesforce:A6"]
    assert ids["salesforce:A1"] != ids["zendesk:1"]
    assert opened.entity("app:p1", "person")["name"] == "Ida Brandt"
    assert opened.entity("live:g9")["events"] == 1
    assert '"resolved": null' in opened.ukg("stream app", ndjson({"id": "p2", "email": "peter@initechsoftware.com"}))
    assert holders(opened.project.state, "gibbons", "peter@") == []


def test_commands_that_only_read_need_no_run_first(opened, connect):
    for command in "review list", "review patterns", "review audit", "review audit --sample 5 --to sample.csv":
        opened.ukg(command)
    assert "one entity" in opened.ukg("why salesforce:A3 zendesk:2")
    assert "apart" in opened.ukg("why salesforce:A2 salesforce:A4")
    client = connect(opened)
    for page in "review", "review/table", "review/audit", "compare?entity_type=person&left=app:p1&right=salesforce:C1":
        client.get(f"/{page}").raise_for_status()


def test_each_decision_can_be_undone(opened):
    for undoing in ["undo salesforce:A3 zendesk:2", "undo salesforce:A5 salesforce:A6", "undo zendesk:1"]:
        opened.ukg(f"review {undoing}")
    opened.ukg("review unpin salesforce:A2 name")

    ids = opened.rox_ids()
    assert ids["salesforce:A3"] != ids["zendesk:2"]
    assert ids["salesforce:A5"] == ids["salesforce:A6"]
    assert ids["salesforce:A1"] == ids["zendesk:1"]
    assert opened.entity("salesforce:A2")["name"] == "Zenith Fuel"


def test_its_backup_is_restored_alone_and_rolled_back_as_the_release_would(opened, released):
    shutil.rmtree(opened.project.state)
    opened.ukg("restore")
    assert_holds(opened, Workspace(released / "store"))

    opened.ukg("rollback")

    assert "salesforce:A4" not in opened.rox_ids()
    assert_holds(opened, Workspace(released / "undone"), past=[])
