import re
import shutil

import pytest

from ukg.demo import generate
from ukg.settings import load_settings


def initialised(workspace, files):
    output = workspace.write(files).ukg("init")
    return load_settings(workspace.project.settings_file).sources, output


@pytest.mark.parametrize(
    "folders", [("a/Salesforce export", "zendesk", "segment"), ("one", "two", "three"), (".", ".", ".")]
)
def test_native_extracts_are_found_wherever_they_lie(workspace, tmp_path, folders):
    generate(tmp_path / "sample", 100, seed=1)
    for source, folder in zip(("salesforce", "zendesk", "usage"), folders, strict=True):
        shutil.copytree(tmp_path / "sample/extracts" / source, workspace.folder / folder, dirs_exist_ok=True)
    sources, output = initialised(workspace, {"truth.csv": (tmp_path / "sample/truth.csv").read_bytes()})
    assert [source.type for source in sources.values()] == ["salesforce", "zendesk", "usage"]
    assert "Labels or decisions: truth.csv" in output
    workspace.run()
    assert len(workspace.rox_ids()) == 100


def test_loose_tables_are_guessed_and_run(workspace):
    files = {
        "Billing 2026.csv": "Export;;\nCustomer No;Customer;Billing Email;DUNS;MRR\n7;Larkfen;ap@larkfen.com;081466849;4\n",
        "signups.ndjson": '{"uid": "a", "Full Name": "Jo Pardew", "login": "jo@larkfen.com"}',
        "totals.csv": "month,total\n1,2\n",
        "names.csv": "name\nLarkfen\nLarkfen\n",
        "broken.csv": 'id,name\n1,"Larkfen\n',
        "empty.csv": "",
    }
    sources, output = initialised(workspace, files)
    assert {name: (source.entity, source.id) for name, source in sources.items()} == {
        "billing_2026": ("company", "Customer No"),
        "signups": ("person", "uid"),
    }
    assert not sources["billing_2026"].ids and "#   duns: DUNS" in workspace.project.settings_file.read_text()
    assert "name from `Customer`" in output
    assert all(name in output.split("Skipped")[1] for name in ("totals.csv", "names.csv", "broken.csv", "empty.csv"))
    workspace.run()
    assert workspace.entity("billing_2026:7")["email"] == "ap@larkfen.com"
    assert workspace.entity("signups:a", "person")["email"] == "jo@larkfen.com"


def test_usage_tables_are_one_source(workspace):
    files = {"app/accounts.csv": "id,name\n1,Larkfen\n", "app/users.csv": "id,account_id,email\n1,1,jo@larkfen.com\n"}
    sources, _ = initialised(workspace, files)
    assert [(source.type, source.path) for source in sources.values()] == [("usage", "app")]


def test_awkward_names_stay_text(workspace):
    header = '"key: #id",name,"x\nschedule: y"'
    sources, _ = initialised(workspace, {"9 [a]: #b.csv": f"{header}\n1,Larkfen,z\n", "顧客.csv": "id,name\n1,青葉\n"})
    assert {source.path: source.id for source in sources.values()} == {"9 [a]: #b.csv": "key: #id", "顧客.csv": "id"}
    workspace.run()
    assert len(workspace.rox_ids()) == 2


def test_nothing_is_overwritten(workspace):
    workspace.write({".gitignore": "build"}).ukg("init")
    written = workspace.project.settings_file.read_text()
    assert (workspace.folder / ".gitignore").read_text() == "build\n.env\n"
    for command in ("init", "init --fresh"):
        assert "left as it is" in workspace.refused(command)
    assert workspace.project.settings_file.read_text() == written


def test_a_copy_without_state_starts_afresh_only_when_told(workspace):
    initialised(workspace, {"crm.csv": "id,name\n1,Larkfen\n"})
    written = workspace.project.settings_file.read_text()
    shutil.rmtree(workspace.project.state)
    for command in ("run", "init", "run"):
        assert "ukg init --fresh" in workspace.refused(command)
    workspace.ukg("init --fresh")
    workspace.run()
    assert list(workspace.rox_ids()) == ["crm:1"]
    workspace.write({"ukg.yaml": None}).ukg("init")
    assert workspace.project.settings_file.read_text() == written


def test_a_source_that_a_run_would_refuse_is_left_out(workspace):
    files = {"crm.csv": "id,name\n1,Larkfen\n", "shops.csv": "id,name\n1,Ossery\n1,Penwick\n"}
    sources, output = initialised(workspace, files)
    assert list(sources) == ["crm"] and "shops.csv, line 3" in output
    workspace.run()
    settings = re.sub(r"(?m)^  # (?!Left out)", "  ", workspace.project.settings_file.read_text())
    workspace.run({"ukg.yaml": settings, "shops.csv": "id,name\n1,Ossery\n2,Penwick\n"})
    assert sorted(workspace.rox_ids()) == ["crm:1", "shops:1", "shops:2"]


def test_fullness_is_of_every_row_that_a_run_would_keep(workspace):
    rows = "".join(f"{n},Firm {n},{'firm.com' * (n >= 6000)},,{'Leeds' * (n > 0)},{n >= 8000}\n" for n in range(9000))
    _, output = initialised(workspace, {"crm.csv": f"id,name,website,phone,city,_deleted\n{rows}"})
    assert "company (8,000): name 100%, domain 25%, city 99%; empty: phone" in output
