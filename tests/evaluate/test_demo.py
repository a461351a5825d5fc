import os
import re
import subprocess
import sys

import pytest
from workspace import Workspace


@pytest.mark.slow
def test_the_demo_runs_and_its_suggestions_work(tmp_path):
    command = [sys.executable, "-m", "ukg", "demo", "--records", "600"]
    # Half a Neo4j's settings would fail the run, if the demo heeded them.
    environment = os.environ | {"NEO4J_PASSWORD": "for-real-records"}
    demo = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert demo.returncode == 0, demo.stderr
    scores = [float(score) for score in re.findall(r"F1 (\S+)", demo.stdout)]
    assert len(scores) == 2 and min(scores) > 0.9
    project = Workspace(tmp_path / "ukg-demo")
    (show, record), (why, _) = re.findall(r"^  ukg ((?:show|why) (\S+).*?) +#", demo.stdout, re.MULTILINE)
    assert project.rox_id(record) in project.ukg(show)
    assert "one entity" in project.ukg(why)


def test_the_demo_leaves_other_files_alone(workspace):
    workspace.write({"mine/notes.txt": "keep"})
    for target in ("mine", "mine/notes.txt"):
        assert "left as it is" in workspace.refused(f"demo {target}")
    assert [file.name for file in (workspace.folder / "mine").iterdir()] == ["notes.txt"]
