"""With -C, every relative path starts in that folder, and none in the folder that ukg was started in."""

import json
import shutil
from pathlib import Path

import pytest
from workspace import Workspace

FILES = {
    "ukg.yaml": "sources: {crm: {type: file, path: crm.csv, entity: company}}",
    "crm.csv": "id,name,domain\n1,Larkfen,larkfen.com\n2,Ossery,ossery.com\n",
    "truth.csv": "source,id,cluster\ncrm,1,a\ncrm,2,b\n",
    "answers.csv": "left_source,left_id,right_source,right_id,match\ncrm,1,crm,2,0\n",
    "request.json": json.dumps({"ids": {"crm": ["1"]}}),
}


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    (folder := tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(folder)
    return folder


def test_files_are_read_from_the_folder_despite_namesakes(workspace, elsewhere):
    workspace.run(FILES)
    for name in FILES:
        (elsewhere / name).write_text("not this one")
    assert "company" in json.loads(workspace.ukg("evaluate truth.csv --json"))["entities"]
    assert "Larkfen" in workspace.ukg("resolve --entity company --request request.json")
    assert "1 different" in workspace.ukg("review import answers.csv")


def test_files_are_written_to_the_folder_and_read_back(workspace, elsewhere, tmp_path):
    workspace.run(FILES)
    for command in ("export --to out", "backup b.zip", "evaluate truth.csv --report r.html", "neo4j queries --to q"):
        workspace.ukg(command)
        assert (workspace.folder / command.split()[-1]).exists()
    workspace.ukg("restore b.zip --replace")
    adopting = Workspace(tmp_path / "adopting").write(FILES)
    adopting.ukg(f"import ../{workspace.folder.name}/out")
    adopting.run()
    assert adopting.rox_ids() == workspace.rox_ids()
    assert Path.cwd() == elsewhere and not any(elsewhere.iterdir())


def test_only_a_command_that_starts_a_project_makes_the_folder(workspace, elsewhere):
    workspace.run(FILES)
    workspace.ukg("backup b.zip")
    new = Workspace(Path("new"))
    for command in ("init", f"restore {workspace.folder / 'b.zip'}"):
        shutil.rmtree(new.folder)
        assert "There is no folder new" in new.refused("status") and not new.folder.exists()
        new.ukg(command)
        assert (elsewhere / "new/ukg.yaml").exists()
    assert "left as it is" in new.refused("init") and Path.cwd() == elsewhere
