import hashlib
import json
import random
import shutil
import threading
import zipfile

import pytest
from inspection import contents, holders, members_of, tables
from small_business import ACCOUNTS, FILES, ndjson
from workspace import Workspace

from ukg.store.decisions import Decision, open_log
from ukg.system.clock import now

HOOLI = {"salesforce/Account.csv": ACCOUNTS + "A4,Hooli,hooli.com,,,\n"}


def repack(file, members, *, sign=True):
    if sign:
        listed = {name: hashlib.sha256(held).hexdigest() for name, held in members.items() if name != "backup.json"}
        members = members | {"backup.json": json.dumps({"format": 1, "files": listed})}
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def test_a_project_moves_with_every_id_decision_erasure_and_cursor(business, tmp_path):
    business.write({".env": "ZENDESK_CLIENT_SECRET=hunter2\n", ".ukg/tokens.json": '{"hunter2": 1}'})
    business.ukg("review same salesforce:A3 zendesk:2")
    business.ukg("stream app", ndjson({"id": "p1", "name": "Ida Brandt"}))
    business.ukg("erase salesforce:C1 --yes")
    business.run(HOOLI)
    business.ukg(f"backup {(file := tmp_path / 'kept.zip')}")
    assert file.stat().st_mode & 0o077 == 0
    assert not any(b"hunter2" in content for content in members_of(file).values())

    moved = Workspace(tmp_path / "moved")
    moved.ukg(f"restore {file}")
    shutil.copytree(business.folder, moved.folder, ignore=shutil.ignore_patterns(".*", "ukg.yaml"), dirs_exist_ok=True)

    assert moved.project.state.stat().st_mode & 0o077 == 0
    assert "Nothing has changed" in moved.ukg("run")
    assert tables(moved) == tables(business)
    moved.ukg("rollback")
    moved.ukg("run --full")
    assert moved.rox_ids() == business.rox_ids()


def test_without_a_name_the_newest_backup_of_the_project_is_restored(business):
    business.ukg("backup")
    business.run(HOOLI)
    business.ukg("backup")
    before = tables(business)
    shutil.rmtree(business.project.state)
    business.ukg("restore")
    assert tables(business) == before
    assert (business.folder / "ukg-backups/.gitignore").read_text() == "*\n"


def test_a_backup_is_whole_while_deciding_goes_on(business, tmp_path):
    acknowledged, stop = [], threading.Event()

    def decide():
        while not stop.wait(0.01):
            pair = {
                "left_source": "zendesk",
                "left_id": "1",
                "right_source": "vendor",
                "right_id": f"X{len(acknowledged)}",
            }
            with open_log(business.project, write=True) as log:
                log.append(
                    Decision(verdict="different", entity_type="company", decided_by="t", decided_at=now(), **pair)
                )
            acknowledged.append(pair)

    business.ukg("review same salesforce:A3 zendesk:2")
    (deciding := threading.Thread(target=decide)).start()
    try:
        business.ukg("backup first.zip")
        at_least = len(acknowledged)
        business.ukg("backup second.zip")
    finally:
        stop.set()
        deciding.join()
    (moved := Workspace(tmp_path / "moved")).ukg(f"restore {business.folder / 'second.zip'}")
    with open_log(moved.project) as log:
        numbers = [decision.decision for decision in log.select()]
    assert 0 < at_least < len(numbers)
    assert numbers == list(range(1, len(numbers) + 1))


def test_replacing_keeps_what_was_decided_streamed_and_erased_since(business):
    business.ukg("backup")
    business.run(HOOLI)
    business.ukg("review same salesforce:A3 zendesk:2")
    business.ukg("stream app", ndjson({"id": "p1", "name": "Ida Brandt"}))
    business.ukg("erase salesforce:C1 --yes")
    expected, before = business.rox_ids(), contents(business.folder)
    assert "--replace" in business.refused("restore")
    assert contents(business.folder) == before

    business.ukg("restore --replace")

    assert business.rox_ids().items() == expected.items() - {("salesforce:A4", expected["salesforce:A4"])}
    assert holders(business.project.state, "okafor", "maria") == []
    business.run()
    assert business.rox_ids() == expected


def test_the_feed_reports_what_a_restore_reversed_and_a_renaming_stays(business):
    business.ukg("backup")
    business.run(HOOLI)
    business.ukg("source rename zendesk helpdesk")
    hooli, ids, before = business.rox_id("salesforce:A4"), business.rox_ids(), business.sql("from changes order by 1")
    business.ukg("restore --replace")
    after = business.sql("from changes order by 1")
    assert after[: len(before)] == before
    assert [(row["change"], row["rox_id"]) for row in after[len(before) :]] == [("dropped", hooli)]
    business.run()
    assert business.rox_ids() == ids


@pytest.mark.parametrize("lost", ["graph", "state"])
def test_the_feed_skips_the_cursors_of_a_lost_graph(business, lost):
    business.ukg("backup")
    business.run(HOOLI)
    [seen] = business.sql("select max(cursor) as cursor from changes")
    business.project.graph_file.unlink() if lost == "graph" else shutil.rmtree(business.project.state)
    business.ukg("restore")
    business.run({"salesforce/Account.csv": ACCOUNTS + "A5,Pied Piper,piedpiper.com,,,\n"})
    news = {row["rox_id"] for row in business.sql("from changes where cursor > $cursor", **seen)}
    assert news == ({*business.rox_ids().values()} if lost == "graph" else {business.rox_id("salesforce:A5")})


def test_a_backup_of_a_copy_that_went_its_own_way_is_restored_with_its_ids(business, tmp_path):
    copy = Workspace(shutil.copytree(business.folder, tmp_path / "copy"))
    copy.run(HOOLI)
    copy.run(options="--full")
    copy.ukg(f"backup {tmp_path / 'copy.zip'}")
    business.run({"salesforce/Account.csv": ACCOUNTS + "A5,Pied Piper,piedpiper.com,,,\n"})
    business.ukg(f"restore {tmp_path / 'copy.zip'} --replace")
    assert tables(business) == tables(copy)
    last = business.sql("from changes where run = 3")
    assert sorted(row["change"] for row in last) == ["created", "dropped"]


@pytest.mark.parametrize("command", ["restore", "restore --replace"])
def test_a_damaged_log_loses_no_decision_that_the_graph_holds(business, command):
    business.ukg("backup")
    business.ukg("review same salesforce:A3 zendesk:2 --note why")
    for value in "Ships", "Boats":
        business.ukg(f"review pin salesforce:A3 industry {value}")
    before = business.sql("from decisions order by 1")
    business.write({".ukg/decisions.sqlite": "not a database"}).ukg(command)
    business.run(options="--full")
    assert business.sql("from decisions order by 1") == before
    assert business.rox_id("salesforce:A3") == business.rox_id("zendesk:2")
    business.ukg("review undo zendesk:2 --pin industry")
    assert business.entity("zendesk:2")["industry"] == "Ships"


@pytest.mark.parametrize("lost", [["graph.duckdb"], ["graph.duckdb", "decisions.sqlite"]])
def test_decisions_outlive_a_lost_graph_and_hold_at_once(business, lost):
    business.ukg("backup")
    business.ukg("review same salesforce:A3 zendesk:2")
    business.run(HOOLI)
    business.write({f".ukg/{name}": None for name in lost}).ukg("restore")
    assert business.rox_id("salesforce:A3") == business.rox_id("zendesk:2")


def test_another_projects_backup_is_said_to_be_one(business, workspace):
    workspace.run(FILES)
    workspace.ukg("backup other.zip")
    assert "another project's" in business.ukg(f"restore {workspace.folder / 'other.zip'} --replace")
    assert business.rox_ids() == workspace.rox_ids()


@pytest.mark.parametrize("point", ["_put", "flush", "prune"])
def test_the_next_command_finishes_a_restore_that_crashed(business, crash, point):
    business.ukg("backup")
    before = tables(business)
    business.run(HOOLI)
    crash(business, "restore --replace", f"ukg.admin.replacing.{point}")
    business.ukg("status")
    assert tables(business) == before


@pytest.mark.parametrize("name", ["graph.duckdb", "decisions.sqlite"])
def test_the_remedy_for_a_damaged_file_works(business, name):
    business.ukg("review same salesforce:A3 zendesk:2")
    business.ukg("backup")
    before, file = tables(business), business.project.state / name
    file.unlink()
    file.write_bytes(b"not a database" * 1000)
    assert "ukg restore" in business.refused("run")
    assert "is damaged" in business.refused("backup")
    business.ukg("restore")
    assert "Nothing has changed" in business.ukg("run")
    assert tables(business) == before


def test_damaged_and_hostile_archives_are_refused_untouched(business, tmp_path):
    business.ukg(f"backup {(good := tmp_path / 'good.zip')}")
    members, whole, file = members_of(good), good.read_bytes(), tmp_path / "bad.zip"
    graph, dice = members[".ukg/graph.duckdb"], random.Random(1)
    extract = next(name for name in members if name.endswith("records.parquet"))

    def flipped():
        at = dice.randrange(len(whole) // 10, len(whole) // 2)
        file.write_bytes(whole[:at] + bytes(byte ^ 0xFF for byte in whole[at : at + 64]) + whole[at + 64 :])

    spoilers = [
        lambda: file.write_bytes(b""),
        lambda: file.write_bytes(whole[: len(whole) // 2]),
        *[flipped] * 5,
        lambda: repack(file, {"readme.txt": b"hello"}, sign=False),
        lambda: repack(file, members | {"backup.json": b"[]"}, sign=False),
        lambda: repack(file, members | {"backup.json": b'{"format": 99}'}, sign=False),
        lambda: repack(file, members | {"ukg.yaml": b"sources: {}"}, sign=False),
        *(
            lambda name=name: repack(file, members | {name: b"x"})
            for name in ("../escaped", f"{tmp_path}/escaped", ".ukg/../../escaped", ".env", ".ukg/pending.json")
        ),
        lambda: repack(file, members | {".ukg/graph.duckdb": graph[: len(graph) // 2]}),
        lambda: repack(file, {name: held for name, held in members.items() if name != extract}),
    ]
    before, empty = contents(business.folder), Workspace(tmp_path / "empty")
    for spoil in spoilers:
        spoil()
        assert "Nothing was changed" in business.refused(f"restore {file} --replace")
        assert "Nothing was changed" in empty.refused(f"restore {file}")
        assert contents(business.folder) == before
        assert list(empty.folder.iterdir()) == list(tmp_path.rglob("escaped")) == []
