"""The stream as a long-lived process, beside runs, decisions, a server and Neo4j."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from fastapi.testclient import TestClient

from ukg.store import hold_project
from ukg.web import create_app

QUARRY = {"id": "b", "name": "Quarry Lane Books", "domain": "quarrylane.com"}


@contextmanager
def running(project):
    command = [sys.executable, "-m", "ukg", "-C", project.folder, "stream", "live"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, text=True, bufsize=1, **pipes) as process:
        patience = threading.Timer(600, process.kill)
        patience.start()
        try:
            yield process
        finally:
            patience.cancel()
            process.kill()


def test_an_open_stream_waits_for_a_run_tells_of_decisions_and_loses_nothing_if_killed(project):
    with running(project) as process:
        with hold_project(project.project, "a run", on_wait=print):
            print(json.dumps(QUARRY), file=process.stdin)
            assert "held by a run" in process.stderr.readline()
            assert "live:b" not in project.rox_ids()
        alone = json.loads(process.stdout.readline())["resolved"]
        assert alone == project.rox_id("live:b")

        project.ukg("review same crm:2 live:b")
        merged = project.rox_id("crm:2")
        assert json.loads(process.stdout.readline()) == QUARRY | {"resolved": merged, "previously": alone}

        print(json.dumps(QUARRY | {"city": "Oslo"}), file=process.stdin)
        assert json.loads(process.stdout.readline())["resolved"] == merged
    assert project.entity("crm:2")["city"] == "Oslo"
    assert "Nothing has changed" in project.run()


def test_one_who_holds_the_project_again_and_again_lets_a_waiter_in(fresh):
    turns, is_waiting = [], threading.Event()

    def run():
        with hold_project(fresh.project, "a run", on_wait=lambda _: is_waiting.set()):
            turns.append("run")

    waiter = threading.Thread(target=run)
    for batch in range(20):
        with hold_project(fresh.project, "a stream", on_wait=print):
            if not batch:
                waiter.start()
                is_waiting.wait()
            waiter.join(0.05)
            turns.append("stream")
    waiter.join()
    assert turns.index("run") < 10


def test_neo4j_follows(project, stream, neo4j):
    neo4j.attach(project)
    (answer,) = stream(QUARRY)
    found = "MATCH (:Record {source: 'live'})-[:RESOLVES_TO]->(company) RETURN company.rox_id"
    assert neo4j.values(found) == [answer["resolved"]]
    stream({"id": "b", "_deleted": True})
    assert neo4j.values(found) == []


@pytest.fixture
def client(fresh):
    return TestClient(create_app(fresh.project), "http://127.0.0.1:8000", client=("127.0.0.1", 50000))


def test_records_over_http(fresh, client):
    response = client.post("/sources/live/records", content=f"{json.dumps(QUARRY)}\n{{}}\n")
    assert response.json() == {
        "records": [QUARRY | {"resolved": fresh.rox_id("live:b")}],
        "refused": [{"line": 2, "problem": "it has no `id`."}],
    }
    (change,) = client.get("/changes").json()["changes"]
    assert (change["change"], change["rox_id"]) == ("created", fresh.rox_id("live:b"))

    def post(number):
        body = json.dumps([{"id": number}] if number % 2 else {"id": number}, indent=2)
        return client.post("/sources/live/records", content=body).json()["records"]

    with ThreadPoolExecutor(4) as senders:
        answers = list(senders.map(post, range(4)))
    assert answers == [[{"id": number, "resolved": fresh.rox_id(f"live:{number}")}] for number in range(4)]


def test_refusals_over_http(fresh, client):
    assert client.post("/sources/crm/records", json=QUARRY).status_code == 404
    assert client.post("/sources/live/records", content=b"\xff\n[").status_code == 422
    elsewhere = {"origin": "https://example.com"}
    assert client.post("/sources/live/records", json=QUARRY, headers=elsewhere).status_code == 403
    assert not fresh.project.graph_file.exists()
