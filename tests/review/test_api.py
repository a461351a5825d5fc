from ukg.settings import Source
from ukg.web import Tokens

A_IS_1 = {"verdict": "same", "left": "salesforce:a", "right": "zendesk:1"}


def asked(client, **filters):
    questions = client.get("/api/questions", params=filters).json()["questions"]
    return [sorted(question[side]["source_id"] for side in ("left", "right")) for question in questions]


def signed(business, name):
    return {"authorization": f"Bearer {Tokens(business.project).issue(name)}"}


def test_questions_come_by_value_and_can_be_filtered(client):
    assert asked(client)[:2] == [["1", "a"], ["2", "b"]]
    assert sorted(asked(client, source="vendor")) == [["91", "d"], ["92", "d"]]
    assert asked(client, entity_type="person") == []
    assert asked(client, limit=1, offset=1) == [["2", "b"]]
    reason = client.get("/api/questions").json()["questions"][0]["reason"]
    assert ["1", "a"] in asked(client, reason=reason)
    assert ["91", "d"] not in asked(client, reason=reason)


def test_a_merge_reaches_the_entity_the_redirect_and_the_feed(business, client):
    cursor = client.get("/changes").json()["cursor"]
    kept, retired = business.rox_id("salesforce:a"), business.rox_id("zendesk:1")
    stored = client.post("/api/decisions", json=A_IS_1).json()
    assert stored["applied"]
    entity = client.get(f"/api/entities/{retired}").json()
    assert (entity["rox_id"], entity["member_count"], entity["other_names"]) == (kept, 2, ["Ossery Marine"])
    assert client.get(f"/entities/{retired}").url.path == f"/entities/{kept}"
    feed = client.get("/changes", params={"after": cursor}).json()
    assert ("merged", retired, kept) in [(c["change"], c["rox_id"], c["other_rox_id"]) for c in feed["changes"]]
    assert client.get("/changes", params={"after": feed["cursor"]}).json() == {"changes": [], "cursor": feed["cursor"]}
    assert client.post(f"/api/acts/{stored['decisions'][0]['act']}/undo").json()["applied"]
    assert business.rox_id("zendesk:1") == retired


def test_detach_pin_search_and_the_log(business, client):
    client.post("/api/detach", json={"record": "zendesk:4"}).raise_for_status()
    client.post("/api/pins", json={"record": "zendesk:4", "attribute": "name", "value": "Damson"}).raise_for_status()
    [found] = client.get("/api/search", params={"q": "zendesk:4"}).json()
    assert (found["name"], found["rox_id"]) == ("Damson", business.rox_id("zendesk:4"))
    assert [each["verdict"] for each in client.get("/api/decisions").json()] == ["pin", "different", "different"]
    assert len(client.get("/api/decisions", params={"before": 3}).json()) == 2


def test_the_queue_counts_decisions_that_are_not_applied_yet(business, client):
    stored = client.post("/api/decisions?wait=false", json=A_IS_1 | {"verdict": "different"}).json()
    assert ["salesforce:a", "zendesk:1"] in business.questions()
    assert ["1", "a"] not in asked(client)
    assert client.get("/api/status").json()["unapplied_decisions"] == 1
    client.post(f"/api/acts/{stored['decisions'][0]['act']}/undo?wait=false")
    assert ["1", "a"] in asked(client)


def test_an_entity_that_is_about_to_change_is_not_shown(client):
    client.post("/api/decisions?wait=false", json={"verdict": "same", "left": "salesforce:d", "right": "vendor:91"})
    page = client.get("/review?source=vendor").text
    assert "Tarnwick LLC" not in page
    assert "One moment" in page


def test_two_reviewers_get_different_questions_and_never_overwrite_unknowingly(business, client):
    ana, ben = signed(business, "Ana"), signed(business, "Ben")
    assert "Ossery Marine" in client.get("/review", headers=ana).text
    assert "Birchmoor Foods" in client.get("/review", headers=ben).text
    seen = client.get("/api/questions").json()["seen"]
    client.post("/api/decisions", json=A_IS_1 | {"seen": seen}, headers=ana).raise_for_status()
    contrary = A_IS_1 | {"verdict": "different"}
    for body in (contrary | {"seen": seen}, contrary):
        refused = client.post("/api/decisions", json=body, headers=ben)
        assert refused.status_code == 409
        assert "Ana decided that salesforce:a and zendesk:1 are the same" in refused.json()["detail"]
    unrelated = {"verdict": "different", "left": "salesforce:b", "right": "zendesk:2", "seen": seen}
    client.post("/api/decisions", json=unrelated, headers=ben).raise_for_status()
    seen = client.get("/api/status").json()["seen"]
    client.post("/api/decisions", json=contrary | {"seen": seen}, headers=ben).raise_for_status()
    assert "Ben decided" in client.post("/api/acts/1/undo", headers=ana).json()["detail"]


def test_a_run_that_changed_the_entity_makes_a_question_stale(business, client):
    seen = client.get("/api/status").json()["seen"]
    file = business.folder / "zendesk/organizations.ndjson"
    business.run({file: file.read_text() + '{"id": 5, "name": "Halden Robotics", "external_id": "a"}'})
    refused = client.post("/api/decisions", json=A_IS_1 | {"seen": seen})
    assert refused.status_code == 409
    assert "zendesk:5 has joined" in refused.json()["detail"]


def test_a_merge_that_would_cut_an_entity_in_two_is_refused(client):
    client.post("/api/detach", json={"record": "zendesk:4"})
    refused = client.post("/api/decisions", json={"verdict": "same", "left": "zendesk:4", "right": "salesforce:c"})
    assert refused.status_code == 409
    assert "zendesk:4 and zendesk:3 are different" in refused.json()["detail"]
    page = client.get("/compare?entity_type=company&left=zendesk:4&right=salesforce:c").text
    assert "first undo what keeps them apart" in page


def test_a_failure_to_apply_is_shown_and_loses_nothing(business, client):
    blocker = business.project.state / "writer.txt"
    blocker.unlink()
    blocker.mkdir()
    assert not client.post("/api/decisions", json=A_IS_1).json()["applied"]
    assert "have not reached the graph" in client.get("/review").text
    blocker.rmdir()
    business.run()
    assert business.rox_id("salesforce:a") == business.rox_id("zendesk:1")


def test_the_overview_counts_overlap(client):
    overview = client.get("/api/overview").json()
    overlap = {(each["entity_type"], *each["sources"]): each["entities"] for each in overview["overlap"]}
    assert overlap == {
        ("company", "salesforce"): 5,
        ("company", "zendesk"): 2,
        ("company", "salesforce", "zendesk"): 1,
        ("person", "salesforce"): 1,
    }
    assert overview["runs"][0]["entities"]["new"] == 9


def test_every_endpoint_is_described(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert {"/api/decisions", "/api/detach", "/api/pins", "/api/search", "/changes"} <= paths.keys()
    page = client.get("/api").text
    assert all(path in page for path in paths)


def test_before_the_first_run_pages_say_what_to_do(workspace, connect):
    response = connect(workspace).get("/review", headers={"accept": "text/html"})
    assert response.status_code == 503
    assert "ukg run" in response.text


def test_a_question_made_ready_earlier_shows_what_has_changed_since(business, client):
    assert "Ossery Marine" in client.get("/review").text
    client.post("/api/pins", json={"record": "zendesk:2", "attribute": "city", "value": "Dunedin"})
    assert "Dunedin" in client.get("/review?record=salesforce:b").text
    file = business.folder / "salesforce/Account.csv"
    business.run({file: file.read_text().replace("0142", "0177")})
    assert "0177" in client.get("/review").text


def test_an_answer_that_was_taken_back_does_not_make_its_question_stale(client):
    before = client.get("/api/status").json()["run"]
    client.post("/api/decisions", json=A_IS_1)
    client.post("/api/acts/1/undo")
    # What a page holds that was shown after both clicks, and before either was applied.
    seen = f"{before}.1.1"
    assert client.post("/api/decisions?wait=false", json=A_IS_1 | {"seen": seen}).status_code == 200


def test_members_link_back_to_a_source_with_an_address(business, client):
    graph = client.app.state.site.graph()
    graph.settings.sources["zendesk"] = Source(type="zendesk", url="https://ourco.zendesk.example")
    page = client.get("/record?record=zendesk:3").text
    assert 'href="https://ourco.zendesk.example/agent/organizations/3"' in page
