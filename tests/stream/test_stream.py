import json
import sqlite3
from datetime import datetime, timedelta

import pytest

from ukg.pipeline.streamed import log_file, open_log
from ukg.store import read_graph
from ukg.store.runs import is_folded
from ukg.stream import intake
from ukg.stream.lines import MAX_LINE_BYTES

HALDEN = {"id": "a", "name": "Halden Robotics Inc", "domain": "halden.io"}
OTHER = {"id": "b", "name": "Quarry Lane Books", "domain": "quarrylane.com"}


def test_a_record_comes_back_with_the_id_of_its_entity(project, stream):
    first, second = stream(HALDEN | {"extra": {"kept": [1]}}, OTHER)
    assert first == HALDEN | {"extra": {"kept": [1]}, "resolved": project.rox_id("crm:1")}
    assert second["resolved"] == project.rox_id("live:b") != first["resolved"]
    assert project.sql("select records from sources where source = 'live'") == [{"records": 2}]


def test_it_works_before_any_run_and_runs_keep_its_records(fresh, stream):
    (answer,) = stream(HALDEN)
    assert fresh.groups() == [["live:a"]]
    for options in ("", "--full"):
        fresh.run(options=options)
        assert fresh.rox_id("crm:1") == fresh.rox_id("live:a") == answer["resolved"]
    assert "Nothing has changed" in fresh.run()


def test_a_replay_changes_nothing(project, stream):
    records = [HALDEN, OTHER, OTHER | {"name": "Quarry Lane"}]
    answers, changes = stream(*records), project.sql("from changes")
    assert stream(*records) == answers
    assert project.sql("from changes") == changes
    assert project.entity("live:b")["name"] == "Quarry Lane"


def test_a_deleted_record_leaves_and_its_id_returns_with_it(project, stream):
    _, before = stream(HALDEN, OTHER)
    deletions = [{"id": "b", "_deleted": True}, {"id": "never", "_deleted": True}]
    assert stream(*deletions) == [each | {"resolved": None} for each in deletions]
    assert project.groups() == [["crm:1", "live:a"], ["crm:2"]]
    project.run(options="--full")
    assert "live:b" not in project.rox_ids()
    assert stream(OTHER) == [before]


def test_a_later_change_to_an_earlier_record_is_emitted(project, stream):
    (older,) = stream({"id": "a", "duns": "804735132"})
    (newer,) = stream({"id": "b", "vat": "GB123456789"})
    bridge, moved = stream({"id": "c", "duns": "804735132", "vat": "GB123456789"})
    assert bridge["resolved"] == older["resolved"]
    assert moved == newer | {"resolved": older["resolved"], "previously": newer["resolved"]}
    _, moved_back = stream({"id": "c", "_deleted": True})
    assert moved_back == newer | {"previously": older["resolved"]}


def test_bad_lines_are_named_and_the_rest_go_on(project):
    lines = [
        b"{broken",
        json.dumps(HALDEN).encode() + b"\r",
        b"",
        b"[1]",
        b'{"name": "No ID"}',
        b'{"id": "big", "name": "' + b"x" * 2 * MAX_LINE_BYTES + b'"}',
        b'{"id": "t", "updated_at": "soon"}',
        b'{"id": "\xff"}',
        b'{"id": "deep", "x": ' + b"[" * 200 + b"]" * 200 + b"}",
        b"[" * 100_000,
        b'{"id": 12345678901234567890123, "name": "Cut \\ud83d", "price": 1.10}',
    ]
    result = project.invoke("stream live", b"\n".join(lines))
    assert result.exit_code == 1
    named = [line.split(":")[0] for line in result.stderr.splitlines()[:-1]]
    assert named == [f"line {number}" for number in (1, 4, 5, 6, 7, 8, 9, 10)]
    assert "8 lines were skipped" in result.stderr
    assert '"price": 1.10, "resolved"' in result.stdout
    assert set(project.rox_ids()) == {"crm:1", "crm:2", "live:a", "live:12345678901234567890123"}


def test_an_answer_can_be_streamed_again_and_cannot_command_the_terminal(project):
    line = '{"id": "a", "name": "Halden \x9b2J\\u001b[2J"}'
    answer = project.ukg("stream live", line)
    assert "\x9b" not in answer and "\x1b" not in answer
    again = project.ukg("stream live", answer)
    assert again.count("resolved") == 1 and json.loads(again) == json.loads(answer)


def test_a_date_means_the_same_in_any_batch(workspace):
    workspace.write({"ukg.yaml": "sources: {live: {type: file, entity: person}}"})
    dates = ['{"id": 1, "birth_date": "03/04/1961"}', '{"id": 2, "birth_date": "25/04/1961"}']
    workspace.ukg("stream live", "\n".join(dates))
    assert workspace.entity("live:1", "person")["birth_date"] == "1961-03-04"


@pytest.mark.parametrize("builder", ["run", "review same crm:1 crm:2"])
def test_whoever_builds_next_applies_what_was_only_logged(project, stream, monkeypatch, builder):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(intake, "build", lambda *_: 1 / 0)
        stream(OTHER)
    assert "live:b" not in project.rox_ids()
    project.ukg(builder)
    assert "live:b" in project.rox_ids()


def test_decisions_hold_for_streamed_records(project, stream):
    stream(HALDEN)
    project.ukg("review different crm:1 live:a")
    (answer,) = stream(HALDEN | {"city": "Oslo"})
    assert answer["resolved"] != project.rox_id("crm:1")


def test_the_log_keeps_only_the_latest_state(project, stream):
    stream(HALDEN, OTHER)
    stream(HALDEN | {"city": "Oslo"}, {"id": "b", "_deleted": True, "name": "Quarry"})
    with open_log(project.project) as log:
        assert log.records("live")["json"].to_list() == [json.dumps(HALDEN | {"city": "Oslo"}), None]
    project.run(options="--full")
    with open_log(project.project) as log:
        assert log.records("live")["source_id"].to_list() == ["a"]


def test_an_older_graph_catches_up_with_the_log(project, stream):
    stream(HALDEN, OTHER)
    project.run(options="--full")
    stream({"id": "b", "_deleted": True}, {"id": "c", "name": "Tern"})
    project.project.previous_graph_file.replace(project.project.graph_file)
    project.run()
    assert project.groups() == [["crm:1", "live:a"], ["crm:2"], ["live:c"]]


def test_a_source_can_be_renamed_in_the_log(project, stream):
    stream(HALDEN)
    with open_log(project.project, write=True) as log:
        log.rename_source("live", "feed")
        assert (log.positions(), len(log.records("feed"))) == ({"feed": 1}, 1)


def test_a_lost_or_newer_log_is_refused(project, stream):
    stream(HALDEN)
    with sqlite3.connect(log_file(project.project)) as connection:
        connection.execute("pragma user_version = 99")
    connection.close()
    assert "Upgrade ukg" in project.refused("run")
    log_file(project.project).unlink()
    assert "only copy" in project.refused("run --full")
    assert "only copy" in project.refused("stream live", json.dumps(OTHER))
    assert "live:a" in project.rox_ids()


def test_only_a_streamed_source_is_taken(fresh):
    assert "`live`" in fresh.refused("stream liv", "")
    assert "neither `path` nor `url`" in fresh.refused("stream crm", "")


def test_changed_settings_wait_for_a_run_but_a_new_source_does_not(project, stream):
    settings = project.project.settings_file.read_text()
    added = settings + "  more: {type: file, entity: company}\n"
    project.write({"ukg.yaml": added + "region: GB\n"})
    assert "Run `ukg run`" in project.refused("stream more", json.dumps(HALDEN))
    assert "last run's settings apply" in project.ukg("stream live", json.dumps(OTHER))
    project.write({"ukg.yaml": added})
    assert stream(HALDEN, source="more")[0]["resolved"] == project.rox_id("crm:1")


def test_gaining_or_losing_a_path_does_not_quietly_drop_records(project, stream):
    stream(OTHER)
    settings = project.project.settings_file.read_text()
    project.write({"ukg.yaml": settings.replace("path: crm.csv, ", "")})
    assert "--allow-drop crm" in project.refused("run")
    project.write({"ukg.yaml": settings.replace("duns, vat: vat}", "duns}, path: crm.csv")})
    assert "--allow-drop live" in project.refused("run")
    project.run(options="--allow-drop live")
    assert project.groups() == [["crm:1", "live:1"], ["crm:2", "live:2"]]


EVENTS = [
    {"type": "identify", "userId": "u1", "traits": {"name": "Ada Berg", "email": "ada@halden.io"}},
    {"type": "group", "userId": "u1", "groupId": "g1", "traits": {"name": "Halden Robotics"}},
    {"type": "track", "userId": "u1", "event": "Saved", "messageId": "m1", "timestamp": "2026-03-02"},
    {"type": "track", "userId": "u1", "event": "Saved", "properties": {"page": 1}},
    {"type": "track", "userId": "u1", "event": "Saved", "properties": {"page": 2}},
    {"type": "page", "anonymousId": "x9"},
]


@pytest.mark.parametrize("roll_up_at", [2, 1000])
def test_events_count_once_however_often_they_come(project, stream, monkeypatch, roll_up_at):
    monkeypatch.setattr(intake, "ROLL_UP_EVENTS", roll_up_at)
    for _ in range(2):
        answers = stream(*EVENTS, source="app")
        ada, halden = project.rox_id("app:u1"), project.rox_id("crm:1")
        assert [answer["resolved"] for answer in answers] == [ada, halden, ada, ada, ada, None]
        assert project.entity("crm:1")["events"] == 3
    with open_log(project.project) as log:
        assert log.count_events("app") < roll_up_at
    project.run(options="--full")
    assert project.entity("crm:1")["events"] == 3


def test_a_user_is_deleted_until_an_event_names_them_again(project, stream):
    before = stream(*EVENTS, source="app")
    assert stream({"userId": "u1", "_deleted": True}, source="app")[0]["resolved"] is None
    assert project.groups() == [["app:g1", "crm:1"], ["crm:2"]]
    assert stream(EVENTS[0], source="app")[0] == before[0]
    assert "line 1: it has no `userId`" in project.refused("stream app", '{"type": "track"}')


def test_old_batches_share_an_hours_row_and_keep_their_dates_and_ids(project, stream, monkeypatch):
    long_ago = datetime(2020, 5, 4, 9, 30)
    monkeypatch.setattr("ukg.pipeline.build.FOLDED_EVERY", 7)
    project.run(
        {"crm.csv": "id,name,domain,duns\n1,Halden Robotics,halden.io,150483782\n3,Pike Tools,pike.com,\n"}, "--accept"
    )
    with monkeypatch.context() as patch:
        for minutes, name in (0, "Alder Works"), (1, "Birchmoor Foods"), (2, "Tarnwick"), (40, "Ossery Marine"):
            patch.setattr("ukg.pipeline.build.now", lambda minutes=minutes: long_ago + timedelta(minutes=minutes))
            stream({"id": name, "name": name})
    stream(OTHER)
    assert [row["run"] for row in project.sql("select run from runs order by run")] == [1, 2, 5, 6, 7]
    assert "2020-05-04" in project.ukg("show 'live:Alder Works' --as-of 3")
    with read_graph(project.project) as graph:
        assert [is_folded(graph, run) for run in (3, 5, 8)] == [True, False, False]
    rox_id = project.rox_id("live:Alder Works")
    project.ukg("rollback")
    assert project.rox_id("live:Alder Works") == rox_id
