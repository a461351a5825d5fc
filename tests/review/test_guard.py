import hashlib
import html
import json
import random
import re

import pytest

from ukg.errors import UkgError
from ukg.web.guard import MAX_BODY_BYTES

DECISION = {"verdict": "different", "left": "salesforce:a", "right": "zendesk:1"}
PAGE = {"accept": "text/html"}


def issue(business, name):
    return re.search(r"ukg_\S+", business.ukg(f"token add {name}"))[0]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "rebound.example"}, 400),
        ({"host": "localhost.rebound.example:8000"}, 400),
        ({"host": "rebound.example@localhost"}, 400),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "http://127.0.0.1:9000"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
        ({"x-forwarded-for": "203.0.113.9"}, 401),
        ({"authorization": "Bearer wrong"}, 401),
    ],
)
def test_foreign_requests_neither_read_nor_decide(client, headers, status):
    assert client.get("/api/questions", headers=headers).status_code == status
    assert client.post("/api/decisions", json=DECISION, headers=headers).status_code == status
    assert client.get("/api/decisions").json() == []


def test_a_link_from_another_site_can_be_followed(client):
    followed = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    assert client.get("/review", headers=followed).status_code == 200
    assert client.post("/review/unskip", headers=followed).status_code == 403


def test_another_machine_needs_a_token_however_the_app_is_served(business, connect):
    assert connect(business, peer="203.0.113.9").get("/api/status").status_code == 401


def test_size_is_limited_with_or_without_a_length(client):
    chunks = [b" " * MAX_BODY_BYTES, json.dumps(DECISION).encode()]
    for content in (b"".join(chunks), iter(chunks)):
        assert client.post("/api/decisions", content=content).status_code == 413


def test_another_address_needs_a_token_which_signs_and_can_be_revoked(business, connect):
    with pytest.raises(UkgError, match="ukg token add"):
        connect(business, host="0.0.0.0")
    token = issue(business, "Ana")
    assert token not in (business.project.state / "tokens.json").read_text()
    assert "already" in business.refused("token add Ana")
    client = connect(business, host="0.0.0.0", address="http://192.0.2.7:8000")
    for path in ("/api/status", "/changes", "/openapi.json", "/static/../api/status"):
        assert client.get(path).status_code == 401
    assert client.get("/decisions", headers=PAGE).url.path == "/sign-in"
    assert client.post("/sign-in", data={"token": "ukg_wrong"}).status_code == 401
    assert client.post("/sign-in", data={"token": token, "then": "//other.example"}).url.host == "192.0.2.7"
    assert client.post("/api/decisions?wait=false", json=DECISION).json()["decisions"][0]["decided_by"] == "Ana"
    assert "Ana" in business.ukg("token list")
    business.ukg("token revoke Ana")
    assert client.get("/api/status").status_code == 401


def test_a_read_only_token_reads_and_looks_up_but_stores_nothing(business, connect, client):
    reader = connect(business)
    reader.headers["authorization"] = f"Bearer {issue(business, 'Bo --read-only')}"
    assert "Bo  (read-only" in business.ukg("token list")
    for path in ("/review", "/overview", "/api/questions", "/changes"):
        assert reader.get(path).status_code == 200
    found = reader.post("/_zentity/resolution/company", json={"attributes": {"domain": ["larkfen.com"]}})
    assert found.json()["hits"]["total"]
    writes = [path for path, methods in reader.get("/openapi.json").json()["paths"].items() if "post" in methods]
    for path in (*writes, "/review/answer", "/undo", "/detach", "/pin", "/sources/vendor/records"):
        assert (reader.post(path, json=DECISION).status_code == 403) != path.startswith("/_zentity/"), path
    assert client.get("/api/decisions").json() == []


def test_a_read_only_reviewer_keeps_no_question_from_the_others(business, client):
    reader = {"authorization": f"Bearer {issue(business, 'Bo --read-only')}"}
    assert "Ossery Marine" in client.get("/review", headers=reader).text
    assert "Ossery Marine" in client.get("/review").text


def test_a_token_from_before_there_were_read_only_ones_can_decide(business, client):
    held = {"Ana": {"sha256": hashlib.sha256(b"ukg_old").hexdigest(), "issued_at": "2026-01-05T09:00:00Z"}}
    business.write({".ukg/tokens.json": json.dumps(held)})
    stored = client.post("/api/decisions?wait=false", json=DECISION, headers={"authorization": "Bearer ukg_old"})
    assert stored.json()["decisions"][0]["decided_by"] == "Ana"


def test_behind_an_https_proxy(business, connect):
    token = issue(business, "Ana")
    business.write({".env": "UKG_PUBLIC_URL=https://ukg.example.com/"})
    assert connect(business).get("/api/status").status_code == 401
    client = connect(business, address="https://ukg.example.com")
    origin = {"origin": "https://ukg.example.com"}
    cookie = client.post("/sign-in", data={"token": token}, headers=origin, follow_redirects=False).headers[
        "set-cookie"
    ]
    assert {"HttpOnly", "Secure", "SameSite=lax"} <= set(cookie.split("; "))
    assert client.post("/api/decisions?wait=false", json=DECISION, headers=origin).status_code == 200
    assert client.post("/review/unskip", headers={"origin": "http://ukg.example.com"}).status_code == 403


def test_record_text_stays_text_on_every_page(business, client, hostile_name):
    body = {"verdict": "different", "left": "salesforce:f", "right": "salesforce:a", "note": hostile_name}
    client.post("/api/decisions", json=body).raise_for_status()
    for path in (
        f"/entities/{business.rox_id('salesforce:f')}",
        "/search?q=<script>",
        "/decisions",
        "/review",
        "/compare?entity_type=company&left=salesforce:f&right=salesforce:a",
    ):
        response = client.get(path)
        assert hostile_name in html.unescape(response.text)
        assert "<script>" not in response.text
        assert "<img src=x" not in response.text
        assert "default-src 'none'" in response.headers["content-security-policy"]


ODD = [
    *("", " ", ":", "salesforce:", "salesforce:a", "zendesk:1", "zendesk:3", "vendor:91", "salesforce:p"),
    *("company", "person", "name", "phone", "same", "different", "1.0.0"),
    *("0", "1", "-1", "0.5", "nan", "1e999", "9" * 30, "9" * 15, "x" * 3000, "\0", "\r\nx: y", "'", '"', "%", "\\"),
    *("{{7*7}}", "{0}", "$q", "../..", "//other.example", "/\\x", "みなと", "\u202e", "İ", "😀", "www.", "a@"),
]
ODD_JSON = [*ODD, None, True, 7, 1e308, [], {}, ["salesforce:a"], "\ud800"]
QUERIES = {
    "/review": {"type": "", "source": "", "reason": "", "entity_type": "company", "record": "salesforce:a"},
    "/review/table": {"type": "", "source": "", "reason": "", "page": "1", "undone": "1"},
    "/review/suggestions.csv": {"type": "", "source": ""},
    "/review/patterns": {"type": "", "undone": "1"},
    "/compare": {"entity_type": "company", "left": "salesforce:a", "right": "vendor:91"},
    "/record": {"entity_type": "company", "record": "salesforce:a"},
    "/search": {"q": "lark", "type": "", "merge": ""},
    "/duplicates": {"source": "zendesk", "object": "", "page": "1"},
    "/leads.csv": {"source": "", "object": ""},
    "/decisions": {"by": "", "before": "9"},
    "/sign-in": {"then": "/"},
    "/changes": {"after": "0", "limit": "5"},
    "/api/compare": {"left": "salesforce:a", "right": "vendor:91", "entity_type": "company"},
    "/api/questions": {"source": "zendesk", "reason": "", "limit": "5", "offset": "0"},
    "/api/search": {"q": "lark", "entity_type": "company", "limit": "5"},
    "/api/decisions": {"before": "9", "limit": "5"},
}
PIN = {"record": "salesforce:a", "attribute": "name", "value": "Halden"}
FORMS = {
    "/review/answer": {"entity_type": "company", "left": "salesforce:a", "right": "zendesk:1", "answer": "same"}
    | {"chosen": "0", "score": "0.5", "note": "", "seen": "1.999.999", "then": "/"},
    "/review/answers": {"same": '["company", "salesforce:a", "zendesk:1", 1]', "seen": "1.999.999", "then": "/"},
    "/review/skip": {"entity_type": "company", "left": "salesforce:a", "then": "/"},
    "/undo": {"act": "1", "then": "/"},
    "/detach": {"record": "zendesk:3", "entity_type": "company", "then": "/"},
    "/pin": PIN | {"then": "/"},
    "/sign-in": {"token": "x", "then": "/"},
}
BODIES = {
    "/api/decisions": DECISION | {"note": "", "seen": None},
    "/api/detach": {"record": "zendesk:3", "entity_type": None},
    "/api/pins": PIN,
    "/api/acts/1/undo": {"note": ""},
}


def test_odd_requests_are_answered_or_clearly_refused(client):
    dice, statuses = random.Random(5), set()

    def spoilt(requests, values):
        path, fields = dice.choice(list(requests.items()))
        return path, fields | {name: dice.choice(values) for name in dice.choices(list(fields), k=dice.randint(1, 2))}

    def send(method, path, headers=None, **request):
        response = client.request(method, path, headers=headers, follow_redirects=False, **request)
        statuses.add(response.status_code)
        assert response.status_code < 500, (path, request)
        if response.status_code >= 400:
            assert "<h1>" in response.text or response.json()["detail"]
        assert re.match("/(?![/\\\\])", response.headers.get("location", "/"))

    for _ in range(100):
        path, query = spoilt(QUERIES, ODD)
        send("GET", path, dice.choice([PAGE, None]), params=query)
        path, form = spoilt(FORMS, ODD)
        send("POST", path, PAGE, data=form)
        path, body = spoilt(BODIES, ODD_JSON)
        content = dice.choice([json.dumps(body)] * 6 + [dice.randbytes(20), json.dumps(body)[:-3], "[" * 100_000])
        send("POST", f"{path}?wait=false", {"content-type": "application/json"}, content=content)
        tail = "".join(f"%{byte:02x}" for byte in dice.choice([dice.choice(ODD).encode(), dice.randbytes(4)]))
        send("GET", dice.choice(["/entities/", "/api/entities/", "/static/", "/"]) + tail, PAGE)
        header = dice.choice(["host", "origin", "cookie", "authorization", "content-type"])
        value = dice.choice([b"[", b"localhost:x", b"ukg_token=\xff", b"Bearer \xff", b"multipart/form-data", b""])
        send("POST", "/pin", {header: value}, content=dice.randbytes(20))
    assert {200, 303, 400, 401, 403, 404, 422} <= statuses


def test_a_page_is_refused_in_plain_words(client):
    assert "no page at this address" in client.get("/reveiw", headers=PAGE).text
    refusal = client.post("/pin", data=PIN | {"value": "x" * 2001}, headers=PAGE).text
    assert "<h1>Not saved</h1>" in refusal
    assert "“Value” may hold at most 2,000 characters." in refusal
