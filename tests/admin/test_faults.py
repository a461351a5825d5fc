import json
import random
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest
from benchmarks.kills import Trials
from inspection import contents, tables
from small_business import ACCOUNTS, ndjson

from ukg.publish.neo4j import writer
from ukg.store import draft_graph, hold_project

HOOLI = {"salesforce/Account.csv": ACCOUNTS + "A4,Hooli,hooli.com,,,\n"}


@contextmanager
def room_for(size):
    """No file can grow beyond this, as on a full disk. Python ignores the signal, so writes fail."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.slow
def test_kills_leave_the_old_graph_or_the_new(tmp_path, neo4j):
    trials, dice = Trials(tmp_path, neo4j), random.Random(8)
    assert [fault for name in ("run", "warm stream", "write-back", "sync") for fault in trials.kill(name, dice)] == []


def test_a_full_disk_is_explained_wherever_it_strikes(business):
    before, graph = tables(business), business.project.graph_file.stat().st_size
    business.write(HOOLI)
    line = ndjson({"id": "p1", "name": "Ida Brandt"})
    for command, size in [
        ("run", 10),  # Python, in the lock's note
        ("run", 1500),  # Polars, in an extract
        ("run", graph // 2),  # the copy of the graph
        ("run --full", graph),  # DuckDB
        ("review different salesforce:A1 salesforce:A3", 1500),  # SQLite
        ("stream app", 1500),
        ("rollback", 10),
        ("backup", 100_000),
    ]:
        with room_for(size):
            message = business.refused(command, line)
        assert "no room" in message, (command, size, message)
        assert tables(business) == before
    assert not list(business.project.state.glob("next*")) + list(business.folder.glob("ukg-backups/*zip*"))
    business.run()
    assert "salesforce:A4" in business.rox_ids()


def test_an_erasure_on_a_full_disk_is_finished_once_there_is_room(business):
    with room_for(100_000):
        assert "erasure is not finished" in business.refused("erase zendesk:11 --yes")
    business.ukg("status")
    assert "zendesk:11" not in business.rox_ids()


@pytest.mark.slow
def test_neo4j_restarted_in_a_sync_is_caught_up_by_the_next_run(business, neo4j, monkeypatch):
    neo4j.attach(business).run()
    expected, commit, commits = neo4j.contents(), writer.Writer.commit, []
    neo4j.wipe()

    def commit_and_stop(self, **options):
        commit(self, **options)
        commits.append(self)
        if len(commits) == 4:
            neo4j.stop()

    try:
        with monkeypatch.context() as patch:
            patch.setattr(writer, "BATCH_ROWS", 5)
            patch.setattr(writer.Writer, "commit", commit_and_stop)
            assert "The graph is stored, but Neo4j is behind" in business.refused("run")
    finally:
        neo4j.start()
    assert 0 < len(neo4j.contents()) < len(expected)
    neo4j.attach(business, wipe=False).run()
    assert neo4j.contents() == expected


def test_of_two_runs_at_once_the_second_waits_and_finds_the_work_done(business):
    command = [sys.executable, "-m", "ukg", "-C", business.write(HOOLI).folder, "run"]
    with hold_project(business.project, "a backup"):
        runs = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) for _ in "12"]
        for run in runs:
            assert "held by a backup" in run.stderr.readline()
    said = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0]
    assert sorted("Nothing has changed" in text for text in said) == [False, True]
    assert len(business.sql("from runs")) == 2


def test_an_analyst_keeps_a_snapshot_and_blocks_nothing(business):
    script = (
        "import duckdb, sys\n"
        "graph = duckdb.connect(sys.argv[1], read_only=True, config={'autoinstall_known_extensions': False})\n"
        "for line in sys.stdin: print(graph.execute('select count(*) from company').fetchone()[0], flush=True)"
    )
    command, pipe = [sys.executable, "-c", script, business.project.graph_file], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1) as analyst:

        def count():
            print(file=analyst.stdin)
            return int(analyst.stdout.readline())

        before = count()
        business.run(HOOLI)
        assert (count(), len(business.sql("from company"))) == (before, before + 1)


def test_a_newer_or_damaged_store_is_refused_untouched(business):
    business.ukg("review same salesforce:A3 zendesk:2")
    business.ukg("stream app", ndjson({"id": "p1", "name": "Ida Brandt"}))
    business.ukg("erase zendesk:12 --yes")
    business.write(HOOLI)
    project, state = business.project, business.project.state
    manifest = next(state.glob("extracts/salesforce/*/manifest.json"))

    def newer_graph(file):
        with draft_graph(project) as graph:
            graph.set_fact("format_version", "99")
            graph.publish()

    def newer_log(file):
        with closing(sqlite3.connect(file)) as connection:
            connection.execute("pragma user_version = 99")

    def newer_json(file):
        file.write_text(json.dumps(json.loads(file.read_text()) | {"format": 99}))

    def cut_short(file):
        file.write_bytes(file.read_bytes()[: min(file.stat().st_size // 3, 50_000)])

    def scrambled(file):
        content = bytearray(file.read_bytes())
        content[2**19 :: 1000] = bytes(byte ^ 0xFF for byte in content[2**19 :: 1000])
        file.write_bytes(content)

    upgrade, restore, missing = "Upgrade ukg", "ukg restore", lambda file: file.unlink()
    for file, spoil, remedy in [
        *((project.graph_file, *case) for case in [(newer_graph, upgrade), (scrambled, restore)]),
        *((state / name, newer_log, upgrade) for name in ("decisions.sqlite", "stream.sqlite")),
        *((file, newer_json, upgrade) for file in (manifest, state / "erasures.json")),
        *(
            (state / name, spoil, restore)
            for name in ("graph.duckdb", "decisions.sqlite", "stream.sqlite")
            for spoil in (cut_short, missing)
        ),
        *((file, cut_short, "--full --allow-drop") for file in (manifest, manifest.with_name("records.parquet"))),
    ]:
        whole = file.read_bytes()
        file.chmod(0o600)
        spoil(file)
        before = contents(business.folder)
        assert remedy in business.refused("run"), (file, spoil)
        assert contents(business.folder) == before, (file, spoil)
        file.unlink(missing_ok=True)
        file.write_bytes(whole)
    business.run()
