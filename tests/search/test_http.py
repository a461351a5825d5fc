import json
import random

import pytest
from fastapi.testclient import TestClient

from ukg.search.resolve import job
from ukg.web import create_app

URL = "/_zentity/resolution"
ALLIE = {"attributes": {"email": ["allie@jonsson.net"]}}
HALDEN = "salesforce:001A000000BcDeFIAV"


@pytest.fixture
def ask(server):
    def ask(body=ALLIE, switches="", entity_type="person", status=200):
        response = server.post(f"{URL}/{entity_type}?{switches}", json=body)
        assert response.status_code == status, response.text
        return response.json()

    return ask


def test_the_default_response(ask, known):
    response = ask()
    assert isinstance(response["took"], int) and response["hits"]["total"] == 4 and "queries" not in response
    assert response["hits"]["hits"][0] == {
        "_index": "crm",
        "_type": known.sql("select object from lookup where source = 'crm'")[0]["object"] or "person",
        "_id": "1",
        "_hop": 0,
        "_query": 0,
        "rox_id": known.rox_id("crm:1"),
        "_attributes": {
            "city": ["Tacoma"],
            "email": ["allie@jonsson.net"],
            "name": ["Allie Jonsson"],
            "phone": ["+12028671234"],
        },
        "_source": {
            "id": "1",
            "name": "Allie Jonsson",
            "email": "Allie@Jonsson.net",
            "phone": "202 867 1234",
            "city": "Tacoma",
        },
    }
    assert response["graph"] == {"run": 1, "is_latest": True, "unapplied_decisions": 0}


def test_several_values_and_ids_in_a_hit(ask):
    hit = ask({"ids": {"billing": ["b2"]}}, entity_type="company")["hits"]["hits"][0]
    assert hit["_attributes"]["domain"] == hit["_source"]["domain"] == ["brickdata.com", "brickdata.io"]
    assert hit["_attributes"]["ids"] == {"salesforce": ["brick"]}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({"attributes": {"email": {"values": ["allie@jonsson.net"], "params": {}}}}, {"crm:1"}),
        ({"attributes": {"email": ["allie@jonsson.net", "robert@ossery.com", "", None]}}, {"crm:1", "crm:4"}),
        ({"attributes": {"name": {"values": ["Wanda Elery"], "params": {"fuzziness": 0}}}}, set()),
        ({"attributes": {"name": {"values": ["Ivi Pembertn"], "params": {"fuzziness": "1"}}}}, set()),
        ({"attributes": {"name": {"values": ["Xabi Rocca"], "params": {"fuzziness": 2}}}}, {"salesforce:c2"}),
        (
            {
                "attributes": {
                    "name": ["Nora Castellan"],
                    "birth_date": {"values": ["11/02/1950"], "params": {"format": "dd/MM/yyyy"}},
                }
            },
            {"crm:6"},
        ),
        ({"terms": ["allie@jonsson.net"]}, {"crm:1"}),
        (
            {"terms": ["Allie Jonsson", "202-867-1234"], "scope": {"include": {"resolvers": ["name_phone"]}}},
            {"crm:1", "desk:1"},
        ),
        ({"terms": ["P-1"]}, {"crm:7"}),
        ({"terms": ["robert@ossery.com"], "attributes": {"name": ["Robert Marsh"]}}, {"crm:4"}),
        ({"terms": ["allie@jonsson.net"], "attributes": {"name": ["Robert Marsh"]}}, set()),
        (
            {
                "terms": ["Allie Jonsson"],
                "attributes": {"street": ["12 Larch St"]},
                "scope": {"exclude": {"resolvers": "name"}},
            },
            {"desk:1", "shop:1"},
        ),
        ({"ids": {"crm": ["3"]}}, {"crm:3"}),
        ({"ids": {"crm": ["no such"]}}, set()),
        ({"ids": {"passport": ["P-2"]}}, {"desk:7"}),
        ({"ids": {"crm": ["3"]}} | ALLIE, {"crm:1", "crm:3"}),
    ],
)
def test_each_form_of_request(ask, hops, body, expected):
    assert set(hops(ask(body, "max_hops=0"))) == expected


def test_ids_in_every_spelling(ask, hops, known):
    for ids in ({"salesforce": ["001A000000BcDeF"]}, {"salesforce": ["loser"]}):
        assert hops(ask({"ids": ids}, entity_type="company")) == {HALDEN: 0, "billing:b1": 1}
    assert hops(ask({"ids": {"duns": [150483782]}}, entity_type="company")) == {"billing:b1": 0, HALDEN: 1}
    by_entity = {"ids": {"rox_id": [known.rox_id(HALDEN).upper()]}}
    assert hops(ask(by_entity, entity_type="company")) == {"billing:b1": 0, HALDEN: 0}


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        ({"include": {"indices": ["crm", "desk"]}, "exclude": {"resolvers": ["rox_id"]}}, {"crm:1", "desk:1"}),
        ({"include": {"indices": ["crm"]}, "exclude": {"indices": "crm"}}, set()),
        ({"include": {"resolvers": ["email"]}}, {"crm:1"}),
        ({"exclude": {"resolvers": ["name_street", "rox_id"]}}, {"crm:1", "desk:1"}),
        ({"exclude": {"attributes": {"street": ["12 larch st", "1 Elm St"]}, "resolvers": "rox_id"}}, {"crm:1"}),
        ({"include": {"attributes": {"phone": ["2028671234"]}}}, {"crm:1", "desk:1"}),
        ({"include": {"attributes": {"phone": ["2028671234"], "city": ["tacoma"]}}}, {"crm:1"}),
        ({"include": {"attributes": {"city": ["Tacoma", "Leeds"]}}}, set()),
    ],
)
def test_scope(ask, hops, scope, expected):
    assert set(hops(ask(ALLIE | {"scope": scope}))) == expected


def test_scope_may_name_a_value_that_proves_nothing(ask, hops):
    scope = {"exclude": {"attributes": {"email": ["sales@tarnwick.com"]}}}
    assert hops(ask({"ids": {"crm": ["9", "4"]}, "scope": scope})) == {"crm:4": 0}


@pytest.mark.parametrize(
    ("switch", "added", "removed"),
    [
        ("_attributes=false", set(), {"_attributes"}),
        ("_source=false", set(), {"_source"}),
        ("_score", {"_score"}, set()),
        ("_explanation=true", {"_explanation"}, set()),
        ("_version", {"_version"}, set()),
        ("_seq_no_primary_term", {"_seq_no", "_primary_term"}, set()),
        (
            "search.batched_reduce_size=5&search.max_concurrent_shard_requests=2&search.pre_filter_shard_size=1",
            set(),
            set(),
        ),
        ("search.preference=_local&search.request_cache=false&wait", set(), set()),
    ],
)
def test_switches_on_a_hit(ask, switch, added, removed):
    usual, switched = (set(ask(switches=each)["hits"]["hits"][0]) for each in ("", switch))
    assert (switched - usual, usual - switched) == (added, removed)


def test_switches_on_the_response(ask, server):
    assert set(ask()) - set(ask(switches="hits=false&entities=false")) == {"hits", "entities"}
    assert server.post(f"{URL}/person?pretty", json=ALLIE).text.startswith('{\n  "took"')
    assert "\n" not in server.post(f"{URL}?entity_type=person", json=ALLIE).raise_for_status().text
    profile = ask(switches="profile")["queries"][0]["search"]["response"]["profile"]
    assert profile["resolvers"]["email"]["time_in_nanos"] > 0


def test_the_explanation(ask):
    explanation = ask(switches="_explanation&_score")["hits"]["hits"][2]["_explanation"]
    assert explanation["resolvers"] == {"name_street": {"attributes": ["name", "street"]}}
    assert explanation["matches"][0] == {
        "attribute": "name",
        "target_field": "name",
        "target_value": "Allie Jonssen",
        "input_value": "Allie Jonsson",
        "input_matcher": "fuzzy_1",
        "input_matcher_params": {},
        "score": 0.6875,
    }
    assert "score" not in ask(switches="_explanation")["hits"]["hits"][2]["_explanation"]["matches"][0]


def test_queries_hold_the_tree_and_what_ran(ask):
    body = {"attributes": {"name": ["Allie Jonsson"], "phone": ["2028671234"], "street": ["12 Larch St"]}}
    response = ask(body, "queries")
    first = [query for query in response["queries"] if query["_hop"] == 0]
    assert [(query["_query"], query["_index"]) for query in first] == list(
        enumerate(["crm", "desk", "salesforce", "shop"])
    )
    filters = first[0]["filters"]
    assert filters["attributes"]["tree"] == {
        "0": {"name": {"phone": {}, "street": {}}},
        "-1": {"name": {}, "phone": {}},
    }
    assert filters["attributes"]["resolvers"]["name_phone"] == {"attributes": ["name", "phone"]}
    assert filters["terms"] is None
    assert '{"terms": {"phone": ["+12028671234"]}}' in json.dumps(first[0]["search"]["request"])
    ran = {
        (query["_hop"], query["_query"]): query["search"]["response"]["hits"]["hits"] for query in response["queries"]
    }
    for hit in response["hits"]["hits"]:
        assert {"_index": hit["_index"], "_id": hit["_id"]} in ran[hit["_hop"], hit["_query"]]
    assert "email" in ask({"terms": ["allie@jonsson.net"]}, "queries")["queries"][0]["filters"]["terms"]["tree"]["0"]


def test_a_limit_is_reported_only_where_it_cut_something_off(ask, hops):
    cut = ask(switches="max_hops=1")
    assert hops(cut) == {"crm:1": 0, "desk:1": 1}
    assert cut["limits_reached"] == [{"limit": "max_hops", "_hop": 1}]
    for enough in (3, -1):
        whole = ask(switches=f"max_hops={enough}")
        assert (whole["hits"]["total"], whole["limits_reached"]) == (4, [])

    cut = ask({"attributes": {"name": ["Robert Marsh"]}}, "max_docs_per_query=1&max_hops=0")
    assert cut["hits"]["total"] == 1
    assert {"limit": "max_docs_per_query", "_hop": 0, "_index": "crm", "total": 2} in cut["limits_reached"]
    assert cut["ambiguous"]


def test_a_job_has_a_most_hits(ask, monkeypatch):
    monkeypatch.setattr(job, "MAX_DOCS", 2)
    response = ask()
    assert (response["hits"]["total"], response["limits_reached"]) == (2, [{"limit": "max_hits", "_hop": 2}])


def test_running_out_of_time(ask):
    assert ask(switches="max_time_per_query=0ms")["limits_reached"] == [{"limit": "max_time_per_query", "_hop": 0}]
    strict = "max_time_per_query=0ms&search.allow_partial_search_results=false"
    failed = ask(switches=strict, status=500)
    assert set(failed["error"]) == {"by", "type", "reason", "stack_trace"} and failed["hits"]["total"] == 0
    assert "/" not in failed["error"]["stack_trace"]
    assert "stack_trace" not in ask(switches=f"{strict}&error_trace=false", status=500)["error"]


def test_a_job_that_fails_midway_keeps_its_hits(ask, hops, monkeypatch):
    monkeypatch.setattr(job.Job, "_learn", lambda *_: 1 / 0)
    failed = ask(status=500)
    assert hops(failed) == {"crm:1": 0} and failed["error"]["by"] == "zentity"


@pytest.mark.parametrize(
    ("body", "switches", "reason"),
    [
        ({}, "", "nothing to look up"),
        ({"attributes": {"email": []}}, "", "nothing to look up"),
        ([], "", "an object"),
        ({"atributes": {}}, "", "Did you mean `attributes`"),
        ({"attributes": {"emial": ["a"]}}, "", "Did you mean `email`"),
        ({"attributes": {"email": [{}]}}, "", "must hold text"),
        ({"attributes": {"name": {"values": ["a"], "params": {"fuzziness": 9}}}}, "", "fuzziness"),
        ({"attributes": {"birth_date": {"values": ["May"], "params": {"format": "yyyy"}}}}, "", "no date"),
        ({"ids": {"crn": ["1"]}}, "", "Did you mean `crm`"),
        ({"ids": {"crm": [" "]}}, "", "blank ID"),
        (ALLIE | {"scope": {"include": {"indices": ["x"]}}}, "", "scope.include.indices"),
        (ALLIE | {"scope": {"exclude": {"resolvers": ["x"]}}}, "", "scope.exclude.resolvers"),
        (ALLIE | {"model": {}}, "", "ukg.yaml"),
        (ALLIE, "max_hop=1", "Did you mean `max_hops`"),
        (ALLIE, "max_hops=few", "whole number"),
        (ALLIE, "hits=maybe", "true or false"),
        (ALLIE, "max_time_per_query=10", "unit"),
        (ALLIE, "max_docs_per_query=-1", "from 0 to"),
    ],
)
def test_a_bad_request(ask, body, switches, reason):
    refusal = ask(body, switches, status=400)
    cause = {"type": "validation_exception", "reason": refusal["error"]["reason"]}
    assert refusal == {"error": {"root_cause": [cause], **cause}, "status": 400}
    assert reason in cause["reason"]


def test_other_refusals(ask, server, workspace):
    assert "Did you mean `person`" in ask(entity_type="persons", status=404)["error"]["reason"]
    for body in (b"", b"{", b"\xff\xfe\xfd", b"[" * 100_000, b'{"terms": ["\\ud800"]}', b'{"terms": [NaN]}'):
        assert server.post(f"{URL}/person", content=body).json()["status"] == 400
    assert "entity type" in server.post(URL, json=ALLIE).json()["error"]["reason"]
    assert server.post(f"{URL}/person", json=ALLIE, headers={"origin": "http://localhost:1"}).status_code == 403

    workspace.write({"ukg.yaml": "sources: {crm: {type: file, path: crm.csv, entity: person}}"})
    early = TestClient(create_app(workspace.project), base_url="http://127.0.0.1", client=("127.0.0.1", 1))
    refusal = early.post(f"{URL}/person", json=ALLIE)
    assert refusal.status_code == 503 and "ukg run" in refusal.json()["error"]["reason"]


def test_bulk(server, hops):
    lines = [
        {},
        ALLIE,
        {"max_hops": 1, "_score": True},
        ALLIE,
        {"entity_type": "company"},
        {"attributes": {"domain": ["larkfen.com"]}},
        {"error_trace": False},
        {"attributes": {"nope": ["1"]}},
    ]
    body = "".join(json.dumps(line) + "\n" for line in lines)
    for url in (f"{URL}/person/_bulk?max_hops=0", f"{URL}/_bulk?max_hops=0&entity_type=person"):
        response = server.post(url, content=body).raise_for_status().json()
        found = [list(hops(item)) for item in response["items"]]
        assert found == [["crm:1"], ["crm:1", "desk:1"], ["salesforce:parent"], []]
        assert response["errors"] is True
        assert set(response["items"][3]["error"]) == {"by", "type", "reason"}
    assert server.post(f"{URL}/person/_bulk", content=f"{{}}\n{json.dumps(ALLIE)}").json()["errors"] is False
    assert server.post(f"{URL}/person/_bulk", content=body + "{}\n").status_code == 400


def test_any_request_is_answered_or_clearly_refused(server):
    dice = random.Random(7)
    texts = [
        "",
        " ",
        "\x00",
        "n/a",
        "@",
        "a@b",
        "xn--a.com",
        "株式会社",
        "é" * 1999,
        "x" * 2001,
        "'; drop",
        "(",
        "\\",
        "%s",
    ]
    texts += ["Allie Jonsson", "allie@jonsson.net", "202 867 1234", "1", "001A000000BcDeF", "Inc", "Jr.", "- II", "410"]
    texts += [
        "larkfen.com",
        "facebook.com/",
        "1950-02-11",
        "yyyy yyyy",
        "epoch_millis",
        "1e999",
        "²",
        "crm",
        "email",
        "́a",
    ]
    odd = [None, True, -1, 10**30, 0.5, [], {}, [[]], {"values": {}}, "\ud800"]

    def sometimes(usual):
        return dice.choice(odd) if dice.random() < 0.03 else usual

    def values():
        return sometimes([sometimes(text) for text in dice.sample(texts, dice.randint(0, 3))])

    def some(names, make):
        return sometimes({name: make(name) for name in dice.sample(names, dice.randint(0, min(len(names), 3)))})

    def attribute(name):
        if dice.random() < 0.85:
            return values()
        return {
            "values": values(),
            "params": some(["format", "fuzziness"], lambda _: dice.choice([*texts, 0, 2, 2, 1])),
        }

    attributes = {
        "person": [
            "name",
            "first_name",
            "last_name",
            "email",
            "phone",
            "company",
            "birth_date",
            "country",
            "work_domain",
        ],
        "company": ["name", "domain", "email", "phone", "street", "postcode"],
        "address": ["addressee", "po_box", "postcode", "street"],
    }
    switches = ["_score", "_explanation", "profile", "_version", "max_hops=0", "max_docs_per_query=1", "hits=%00"]
    statuses = []
    for _ in range(250):
        entity_type = dice.choice(list(attributes))
        names = attributes[entity_type]
        parts = {
            "attributes": some(names, attribute),
            "terms": values(),
            "ids": some(["crm", "salesforce", "passport", "rox_id"], lambda _: values()),
            "scope": {dice.choice(["include", "exclude"]): {"attributes": some(names, attribute)}},
        }
        body = json.dumps(sometimes({name: parts[name] for name in dice.sample(list(parts), 2)}))
        response = server.post(
            f"{URL}/{entity_type}?{'&'.join(dice.sample(switches[: dice.choice([6, 6, 7])], 3))}", content=body
        )
        assert response.status_code in (200, 400), (entity_type, body, response.text)
        assert response.status_code == 200 or response.json()["error"]["reason"].endswith((".", "?"))
        statuses.append(response.status_code)
    assert min(statuses.count(200), statuses.count(400)) > 50
