"""A project folder that tests drive as a user would, in this process for speed."""

import os
import shlex
import textwrap
from pathlib import Path

import pytest
from typer.testing import CliRunner

from ukg.cli import app
from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.store import read_graph

# Where .ci/run puts nginx and axe-core.
CHECKS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ukg", "checks")


def require(available, what):
    """Skip without a program on a developer's machine; fail in CI, which installs it."""
    if not available:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")


def slow(*values):
    """Parameters of a test that only `pytest -m slow` tries."""
    return pytest.param(*values, marks=pytest.mark.slow)


class Workspace:
    def __init__(self, folder):
        self.folder = folder
        self.project = Project(folder)
        folder.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        """Write each file's text or bytes; None removes it."""
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            elif isinstance(content, bytes):
                path.write_bytes(content)
            else:
                path.write_text(textwrap.dedent(content).lstrip("\n"), encoding="utf-8")
        return self

    def invoke(self, command, input=None):
        arguments = ["-C", str(self.folder), *shlex.split(command)]
        return CliRunner().invoke(app, arguments, input=input, env={"COLUMNS": "200"})

    def ukg(self, command, input=None):
        """Run a command that should succeed, and give what it printed."""
        result = self.invoke(command, input)
        if result.exception and not isinstance(result.exception, SystemExit):
            raise result.exception
        assert result.exit_code == 0, result.output
        return result.output

    def refused(self, command, input=None):
        """Run a command that should fail cleanly, and give its message."""
        result = self.invoke(command, input)
        assert result.exit_code != 0, result.output
        if not isinstance(result.exception, UkgError | SystemExit):
            raise result.exception
        return result.output + (str(result.exception) if isinstance(result.exception, UkgError) else "")

    def run(self, files=None, options=""):
        return self.write(files or {}).ukg(f"run {options}")

    def sql(self, sql, **parameters):
        with read_graph(self.project) as graph:
            return graph.fetch(sql, **parameters)

    def rox_ids(self):
        """Each `source:id` in the crosswalk, with its rox_id."""
        return {f"{row['source']}:{row['source_id']}": row["rox_id"] for row in self.sql("from crosswalk")}

    def rox_id(self, record):
        return self.rox_ids()[record]

    def groups(self):
        """The records of each entity, sorted."""
        members = {}
        for record, rox_id in self.rox_ids().items():
            members.setdefault(rox_id, []).append(record)
        return sorted(sorted(records) for records in members.values())

    def questions(self):
        """The two records of each open question, sorted."""
        return sorted(
            sorted([f"{row['left_source']}:{row['left_id']}", f"{row['right_source']}:{row['right_id']}"])
            for row in self.sql("from review")
        )

    def entity(self, record, entity_type="company"):
        return self.sql(f"from {entity_type} where rox_id = $rox_id", rox_id=self.rox_id(record))[0]
