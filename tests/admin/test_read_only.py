"""Whoever may only read a project can use every command that only reads."""

import os
import shutil
import subprocess
import sys

from workspace import require

READERS = [
    ["review", "list"],
    ["review", "log"],
    ["status", "--json"],
    ["show", "salesforce:A1"],
    ["why", "salesforce:A1", "zendesk:1"],
    ["resolve", "--entity", "company", "domain=acmerockets.com"],
    ["export", "decisions"],
    ["export", "attempts"],
    ["token", "list"],
]


def test_readers_work_on_a_read_only_project(business):
    business.ukg("review pin salesforce:A1 industry Rockets")
    launch = [sys.executable, "-m", "ukg", "-C", business.folder]
    if os.geteuid() == 0:  # root writes whatever the modes say, unless it gives that up
        require(shutil.which("setpriv"), "setpriv")
        launch = ["setpriv", "--bounding-set=-dac_override", *launch]
    subprocess.run(["chmod", "-R", "a-w", business.folder], check=True)
    try:
        results = [subprocess.run([*launch, *words], capture_output=True, text=True, check=False) for words in READERS]
        write = subprocess.run([*launch, "review", "detach", "zendesk:1"], capture_output=True, text=True, check=False)
    finally:
        subprocess.run(["chmod", "-R", "u+w", business.folder], check=True)
    assert [(result.returncode, result.stderr) for result in results] == [(0, "")] * len(READERS)
    assert "Rockets" in results[1].stdout
    assert write.returncode == 1
    assert "Traceback" not in write.stderr
