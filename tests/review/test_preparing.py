"""What is done ahead of a page: questions made ready, and decisions applied, here or by workers."""

import psutil
from chromium import eventually
from fastapi.testclient import TestClient

from ukg.web import create_app, prepared, workers


def test_a_ready_question_outlasts_answers_that_only_move_its_score(alike, connect, monkeypatch):
    client, last = connect(alike), {"record": "crm:139"}
    before = client.get("/review", params=last).text
    rows = "".join(f"crm,{number},desk,{number},{number % 4 > 0}\n" for number in range(12))
    alike.write({"some.csv": "left_source,left_id,right_source,right_id,match\n" + rows}).ukg("review import some.csv")
    made, compare = [], prepared.compare
    monkeypatch.setattr(prepared, "compare", lambda graph, records: made.extend(records) or compare(graph, records))
    after = client.get("/review", params=last).text
    [row] = alike.sql("select score from review where left_id = '139'")
    assert [f'name="score" value="{row["score"]}"' in page for page in (before, after)] == [False, True]
    assert "139" not in [record.source_id for record in made]


def test_a_ready_question_shows_a_later_decision_between_its_candidates(business, client):
    assert "a person decided" not in client.get("/review?record=salesforce:d").text
    business.ukg("review different vendor:91 vendor:92")
    assert "a person decided that they are different" in client.get("/review?record=salesforce:d").text


def test_workers_apply_and_prepare_and_end_with_the_server(business, monkeypatch):
    monkeypatch.setattr(workers, "LARGE_GRAPH_BYTES", 0)
    monkeypatch.setattr(workers, "PROCESSES", 1)
    monkeypatch.setattr("ukg.admin.applying.build", None)  # so that this process cannot
    app, before = create_app(business.project, is_main=True), psutil.Process().children()
    with TestClient(app, base_url="http://127.0.0.1", client=("127.0.0.1", 1)) as client:
        client.get("/review")
        started = [
            each for each in psutil.Process().children() if each not in before and "spawn_main" in str(each.cmdline())
        ]
        monkeypatch.setattr(prepared, "compare", None)
        same = {"verdict": "same", "left": "salesforce:a", "right": "zendesk:1"}
        assert client.post("/api/decisions", json=same).json()["applied"]
        assert client.get("/api/status").json()["unapplied_decisions"] == 0
        assert "Tarnwick LLC" in client.get("/review?source=vendor").text
    assert ["salesforce:a", "zendesk:1"] in business.groups()
    assert len(started) == 1
    eventually(lambda: not started[0].is_running())
