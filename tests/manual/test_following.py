"""The README and the tutorial, followed block by block.

What other tests do is not repeated: nothing is installed, `ukg demo` is small and leaves Prefect out,
`ukg serve` is only parsed, and `ukg neo4j start` is handed the session's server.
"""

import re
import shlex
import subprocess
from contextlib import chdir
from pathlib import Path

import pytest
from typer.testing import CliRunner
from workspace import Workspace

from ukg.cli import app
from ukg.cli import run as run_command
from ukg.publish.neo4j import server
from ukg.publish.neo4j.browser import saved_queries

ROOT = Path(__file__).parents[2]
INSTALL = "python3 -m venv .venv && . .venv/bin/activate && pip install -q uv && "


def blocks(text):
    return re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def squeezed(text):
    return " ".join(text.split())


class Reader:
    """Somebody in a clone, who types the `sh` and `cypher` blocks, makes the `diff`s and expects the `text`."""

    def __init__(self, home):
        self.folder = home / "clone"
        self.folder.mkdir()
        (self.folder / "docs").symlink_to(ROOT / "docs")
        self.output = ""

    def follow(self, text, neo4j=None):
        assert blocks(text)
        for language, block in blocks(text):
            if language == "sh":
                commands = [each for line in block.splitlines() for each in line.split(" && ")]
                self.output = "".join(map(self.type, commands))
            elif language == "cypher":
                rows = neo4j.query(block)
                assert rows, block
                self.output = " ".join(str(value) for row in rows for value in row.values())
            elif language == "diff":
                old, new = (line[1:] for line in block.splitlines())
                settings = self.folder / "ukg.yaml"
                assert old in settings.read_text()
                settings.write_text(settings.read_text().replace(old, new))
            else:
                assert language == "text"
                expected = ".*".join(re.escape(squeezed(part)) for part in block.split("…"))
                assert re.search(expected, squeezed(self.output)), f"{block}\nis not in\n{self.output}"

    def type(self, command):
        program, *arguments = shlex.split(command, comments=True)
        if program == "cd":
            self.folder = (self.folder / arguments[0]).resolve(strict=True)
            return ""
        if program != "ukg":
            return subprocess.check_output([program, *arguments], cwd=self.folder, text=True)
        if arguments[0] == "serve":
            arguments.append("--help")
        with chdir(self.folder):
            result = CliRunner().invoke(app, arguments, env={"COLUMNS": "200"}, catch_exceptions=False)
        assert result.exit_code == 0, f"{command}\n{result.output}"
        return result.output


@pytest.fixture
def shared_neo4j(neo4j, monkeypatch):
    neo4j.wipe()
    monkeypatch.setattr(server, "start", lambda project, tell: neo4j.server)
    return neo4j


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    """A reader who has come as far as Neo4j, and the rest of the page."""
    before, rest = re.split(r"## \d+\. Open Neo4j Browser", (ROOT / "docs/tutorial.md").read_text())
    reader = Reader(tmp_path_factory.mktemp("home"))
    reader.follow(before)
    return reader, rest


def test_the_tutorial_settles_every_question(tutorial):
    reader, _ = tutorial
    assert "4 company, 3 person" in (status := reader.type("ukg status"))
    assert "0 open" in status


def test_the_tutorial_reaches_neo4j(tutorial, shared_neo4j):
    reader, rest = tutorial
    reader.follow(rest, shared_neo4j)
    assert shared_neo4j.values("MATCH (company:Company) RETURN count(company)") == [4]


def test_the_readme_runs_the_tests_as_ci_does():
    _, (_, line), *_ = blocks((ROOT / "README.md").read_text())
    last = (ROOT / ".ci/run").read_text().splitlines()[-1]
    assert line.strip() == INSTALL + last.removeprefix("step ")


def test_the_readme_leads_from_the_demo_to_neo4j(tmp_path, shared_neo4j, monkeypatch):
    (_, demo), _, (_, tour) = blocks((ROOT / "README.md").read_text())
    assert demo.startswith(f"{INSTALL}uv run ")
    run = run_command.run_and_report
    monkeypatch.setattr(run_command, "run_and_report", lambda project, options, **_: run(project, options))
    reader = Reader(tmp_path)
    reader.type(demo.removeprefix(f"{INSTALL}uv run ") + " --records 100")
    reader.follow(f"```sh\n{tour}```")
    assert shared_neo4j.values("MATCH (record:Record) RETURN count(record)") == [100]


def test_the_five_questions_and_every_saved_query_have_answers_on_the_demo(tmp_path, shared_neo4j, monkeypatch):
    run = run_command.run_and_report
    monkeypatch.setattr(run_command, "run_and_report", lambda project, options, **_: run(project, options))
    reader = Reader(tmp_path)
    reader.type("ukg demo")
    reader.follow((ROOT / "docs/revenue.md").read_text())
    reader.follow("```sh\nukg neo4j start && ukg neo4j sync\n```")
    assert [name for name, query in saved_queries().items() if not shared_neo4j.query(query)] == []
    listed = [row["duplicate_id"] for row in shared_neo4j.query(saved_queries()["11-duplicates.cypher"])]
    assert sorted(listed) == sorted(row["duplicate_id"] for row in Workspace(reader.folder).sql("from duplicates"))
    assert shared_neo4j.values("MATCH (node:!_UkgSync) WHERE coalesce(node.ukg_caption, '') = '' RETURN node") == []
