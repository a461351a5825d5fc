"""What a user is told when Spark cannot start. None of these starts Java."""

import socket
from importlib.util import find_spec

import pytest
from workspace import require

SETTINGS = "sources:\n  crm: {type: file, path: crm.csv, entity: company}\n"


@pytest.fixture(autouse=True)
def project(workspace, tmp_path, monkeypatch):
    require(find_spec("pyspark"), "PySpark")
    java = tmp_path / "java" / "bin" / "java"
    java.parent.mkdir(parents=True)
    java.write_text("#!/bin/sh\necho 'this Java is too old' >&2\nexit 1\n")
    java.chmod(0o700)
    monkeypatch.setenv("JAVA_HOME", str(java.parents[1]))
    workspace.write({"ukg.yaml": SETTINGS, "crm.csv": "id,name\n1,Halden Robotics\n"})
    yield
    assert not list(workspace.project.state.glob("*.duckdb*"))


def test_without_the_extra(workspace, monkeypatch):
    monkeypatch.setattr("ukg.pipeline.spark.session.find_spec", lambda _: None)
    assert "pip install '.[spark]'" in workspace.refused("run --engine spark")


def test_without_java(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert "needs Java 17 or later, and there is none in JAVA_HOME" in workspace.refused("run --engine spark")


def test_java_that_fails_leaves_its_words_in_a_log(workspace):
    log = workspace.project.state / "spark.log"
    assert f"Its own words are in {log}" in workspace.refused("run --engine spark")
    assert "this Java is too old" in log.read_text()


def test_a_master_that_does_not_answer(workspace):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        master = f"spark://127.0.0.1:{silent.getsockname()[1]}"
        workspace.write({"ukg.yaml": f"{SETTINGS}spark: {{master: '{master}'}}"})
        assert f"The Spark master {master} cannot be reached" in workspace.refused("run --engine spark")


@pytest.mark.parametrize(
    ("section", "options", "said"),
    [
        ("{master: local}", "--engine spark --master locl", "`locl` is not a Spark master"),
        ("{}", "--master local", "it needs --engine spark"),
        ("{}", "--engine flink", "'embedded', 'spark'"),
        ("{partitions: 0}", "--engine spark", "spark.partitions"),
        ("{mastr: local}", "--engine spark", "Did you mean `master`?"),
        ("{work_folder: nowhere}", "--engine spark", "work folder cannot be made in"),
    ],
)
def test_bad_settings_and_options(workspace, section, options, said):
    workspace.write({"ukg.yaml": f"{SETTINGS}spark: {section}"})
    assert said in workspace.refused(f"run {options}")
