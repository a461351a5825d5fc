import json
import shutil

import pytest
from servers import Lake
from small_business import CONTACTS, SETTINGS

from ukg.admin.health import check_health
from ukg.store import read_graph

RETITLED = {"salesforce/Contact.csv": CONTACTS.replace("Buyer", "Chief")}


@pytest.fixture
def lake(workspace, first_run, monkeypatch):
    monkeypatch.setattr("ukg.system.buckets.RETRIES", 0)
    shutil.copytree(first_run, workspace.folder, dirs_exist_ok=True)
    with Lake() as lake:
        tables = "tables: [company, person, crosswalk, lineage, attempts]"
        exports = f"    exports: [{{to: '{lake.url}/ukg', {tables}}}, {{to: out, {tables}}}]"
        workspace.write({".env": lake.env, "ukg.yaml": SETTINGS + exports})
        yield lake


def differing(workspace, lake):
    files = (workspace.folder / "out").iterdir()
    return sorted(file.name for file in files if lake.read(f"ukg/{file.name}") != file.read_bytes())


def state(workspace):
    return json.loads(workspace.invoke("status --json").output)["destinations"][0]["state"]


def lag(workspace):
    with read_graph(workspace.project) as graph:
        destination = check_health(workspace.project, graph).destinations[0]
        return destination.run, destination.behind_since


def test_a_bucket_gets_what_a_folder_does_and_only_the_files_that_differ(workspace, lake):
    workspace.run()
    assert differing(workspace, lake) == [] and "ukg/company.csv" in lake.took("PUT")
    written = (workspace.folder / "out/person.csv").stat().st_mtime_ns
    workspace.run()
    assert lake.took("PUT") == ["ukg/attempts.csv"]
    assert (workspace.folder / "out/person.csv").stat().st_mtime_ns == written

    lake.write({"ukg/company.csv": None, "ukg/crosswalk.csv": "edited", "ukg/mine.csv": "mine"})
    assert state(workspace) == "behind"
    workspace.run({"out/lineage.csv": "edited", "out/person.csv": None})
    assert differing(workspace, lake) == [] and lake.read("ukg/mine.csv") == b"mine"
    assert state(workspace) == "up to date" and (workspace.folder / "out/person.csv").exists()
    assert lake.took("PUT") == ["ukg/attempts.csv", "ukg/company.csv", "ukg/crosswalk.csv"]

    # One that stops half-way spares the others, and catches up.
    lake.answer = lambda method, key: (500, "InternalError") if key == "ukg/lineage.csv" else None
    assert f"Could not write to {lake.url}/ukg." in workspace.write(RETITLED).refused("run")
    assert "lineage.csv" in differing(workspace, lake) and state(workspace) == "behind"
    run, since = lag(workspace)
    assert run == 2 and since == workspace.sql("from runs where run = 3")[0]["finished_at"]
    assert list(workspace.project.state.glob("exporting/*")) == []
    lake.answer = lambda method, key: (403, "AccessDenied")
    assert "is unreachable" in workspace.refused("status --check")

    lake.answer = lambda method, key: None
    workspace.run({"salesforce/Contact.csv": CONTACTS})  # so the files that were sent are wrong again
    assert differing(workspace, lake) == [] and lag(workspace) == (4, None)
    assert "ukg/person.csv" in (sent := lake.took("PUT")) and "ukg/company.csv" not in sent
    workspace.ukg("status --check")


def test_the_command_exports_to_a_bucket(workspace, lake):
    workspace.ukg(f"export company --to {lake.url} --format ndjson")
    assert lake.read("company.ndjson").decode() == workspace.ukg("export company --format ndjson")
    workspace.ukg(f"export --to {lake.url}/rdf/ --format turtle")
    assert b"Acme Rockets" in lake.read("rdf/graph.ttl")
