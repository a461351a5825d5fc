"""Values that are barely JSON or barely times, as they arrive and as an earlier release stored them."""

import json

import duckdb
import polars as pl
import pytest
from fastapi.testclient import TestClient

import ukg
from ukg.pipeline.streamed import open_log
from ukg.stream import intake
from ukg.web import create_app

EDGES = ["9999-12-31T23:59:59-05:00", "0001-01-01T00:00:00+01:00"]
YEAR_0, YEAR_10000 = -62_135_600_400_000_000, 253_402_318_799_000_000  # those two, in microseconds
ODD = '{"id": "a", "name": NaN, "city": -Infinity, "note": "NaN, {", "big": 1e999, "resolved": [1, 2]}'


def strictly(text):
    return json.loads(text, parse_float=str, parse_constant=pytest.fail)


def client(project):
    return TestClient(create_app(project.project), base_url="http://127.0.0.1:8000", client=("127.0.0.1", 50000))


def identify(day, user="u1", **traits):
    return {"type": "identify", "userId": user, "timestamp": f"2026-03-0{day}T09:00:00Z", "traits": traits}


def test_answers_are_always_json(project):
    answers = [strictly(project.ukg("stream live", ODD))]
    for body in (ODD, f"[\n{ODD}\n]", ODD.replace(', "', ',\n "')):
        answers += strictly(client(project).post("/sources/live/records", content=body).text)["records"]
    expected = {"id": "a", "name": None, "city": None, "note": "NaN, {", "big": "1e999"}
    assert answers == [expected | {"resolved": project.rox_id("live:a")}] * 4
    assert project.sql("select name, city from lookup where source = 'live'") == [{"name": None, "city": None}]


def test_a_repeated_key_is_refused_unless_it_is_already_stored(project, stream):
    twice = '{"id": "a", "name": "One", "name": "Two"}'
    assert "line 1: the key `name` is given twice" in project.refused("stream live", twice)
    answer = client(project).post("/sources/live/records", content=f'[{{"id": "b"}}, {twice}]').json()
    assert [refusal["line"] for refusal in answer["refused"]] == [2]
    with open_log(project.project, write=True) as log:
        rows = pl.DataFrame({"entity_type": "company", "source_id": "a", "json": twice})
        log.put_records("live", log.advance("live"), rows)
    project.run()
    assert project.entity("live:a")["name"] == "One"


def test_a_cleared_trait_stays_cleared_over_roll_ups_and_erasure(project, stream, monkeypatch):
    monkeypatch.setattr(intake, "ROLL_UP_EVENTS", 1)
    ines = identify(1, name="Ines Roe", title="Buyer")
    stream(ines, identify(1, "u2", name="Odile Farrant", email="odile@brackenmoor.example"), source="app")
    stream(identify(3, title=None), identify(3, "u2", title=None), source="app")
    project.ukg("erase app:u2 --yes")
    stream(identify(2, title="Late"), source="app")
    person = project.entity("app:u1", "person")
    assert (person["name"], person["title"]) == ("Ines Roe", None)
    with open_log(project.project) as log:
        assert set(log.history("app")["users"]["id"]) == {"u1"}


def test_a_time_at_the_edge_of_the_calendar_stops_nothing(project, stream):
    stream(*({"userId": "u", "groupId": "g", "timestamp": time} for time in EDGES), source="app")
    project.ukg("review same crm:1 crm:2")
    project.run()
    company = project.entity("app:g")
    assert (company["active_users"], company["recent_events"], company["last_seen"]) == (0, 0, None)


@pytest.mark.parametrize("microseconds", [YEAR_0, YEAR_10000])
def test_a_history_that_holds_such_a_time_or_a_placeholder_recovers(project, stream, monkeypatch, microseconds):
    monkeypatch.setattr(intake, "ROLL_UP_EVENTS", 1)
    track = {"userId": "u1", "groupId": "g", "timestamp": "2026-03-01T09:00:00Z"}
    stream(identify(1, name="Stuck"), track, track | {"userId": "u2"}, source="app")
    time = pl.lit(microseconds).cast(pl.Datetime("us"))
    with open_log(project.project, write=True) as log:
        history = log.history("app")
        history["days"] = history["days"].with_columns(day=time.dt.date(), last_seen=time)
        history["users"] = history["users"].with_columns(at=time)
        history["actors"] = history["actors"].with_columns(pl.col("user_id").replace("u2", "anonymous"))
        log.replace_events("app", history)
        log.advance("app")
    project.run()
    assert (project.entity("app:g")["active_users"], project.entity("app:g")["last_seen"]) == (0, None)
    assert "app:anonymous" not in project.rox_ids()
    stream(identify(2, name="Ines Roe"), source="app")
    assert project.entity("app:u1", "person")["name"] == "Ines Roe"


@pytest.mark.parametrize("microseconds", [YEAR_0, YEAR_10000])
def test_a_graph_that_holds_such_a_time_can_be_read(project, microseconds):
    with duckdb.connect(project.project.graph_file) as graph:
        graph.execute("update lookup set updated_at = make_timestamp(?)", [microseconds])
        graph.execute("update state.company_values set last_seen = make_timestamp(?)", [microseconds])
    rox_id, server = project.rox_id("crm:1"), client(project)
    assert "Halden" in project.ukg("show crm:1") and "apart" in project.ukg("why crm:1 crm:2")
    for address in (f"/entities/{rox_id}", f"/api/entities/{rox_id}"):
        assert "Halden" in server.get(address).text
    with ukg.open(project.folder) as handle:
        assert handle.resolve("company", {"domain": "halden.io"})["hits"]["hits"]
        assert handle.table("lookup")["updated_at"].to_list() == [None, None]
