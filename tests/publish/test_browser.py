"""The saved queries, the style and entity links, on a real Neo4j and its Browser."""

import html
import re
import shutil
import zipfile
from pathlib import Path
from urllib.parse import parse_qs, parse_qsl, urlsplit

import httpx
import pytest
from neo4j.graph import Path as GraphPath
from neo4j_fixture import plain_neo4j
from playwright.sync_api import expect
from small_business import CONTACTS, FILES, TICKETS, ndjson
from workspace import Workspace

from ukg.publish.neo4j import Address, browser_link
from ukg.publish.neo4j.browser import saved_queries
from ukg.publish.neo4j.database import open_driver

ACME = {"Acme Rockets", "Acme Rocket Works", "Zenith Fuel", "Maria Okafor", "Launch failed", "Renewal"}


def names(rows):
    return {
        node["name"]
        for row in rows
        for value in row.values()
        for node in (value.nodes if isinstance(value, GraphPath) else [value])
        if hasattr(node, "labels")
    }


def columns(*wanted):
    return lambda rows: [tuple(row[name] for name in wanted) for row in rows]


EXPECTED = {
    "01-search.cypher": (lambda rows: columns("type", "name")(rows), [("Company", "Acme Rockets")]),
    "02-company-picture.cypher": (names, ACME),
    "03-entity-records.cypher": (
        columns("source", "source_id"),
        [("salesforce", "A1"), ("usage", "g1"), ("zendesk", "1")],
    ),
    "04-record-entity.cypher": (columns("type", "name"), [("Company", "Globex Shipping")]),
    "05-also-known-as.cypher": (columns("also_known_as", "sources"), [("Acme Rocket Works", ["zendesk"])]),
    "06-adjacent-nodes.cypher": (names, ACME),
    "07-shared-values.cypher": (
        lambda rows: [(row["attribute"], row["value"], sorted(row["names"])) for row in rows],
        [("postcode", "94107", ["Acme Rockets", "Zenith Fuel"])],
    ),
    "08-open-questions.cypher": (names, {"Globex Shipping", "Umbrella Pharma"}),
    "09-company-tree.cypher": (names, {"Acme Rockets", "Zenith Fuel"}),
    "10-pipeline-at-risk.cypher": (
        columns("name", "open_pipeline", "open_tickets", "earlier_events", "recent_events"),
        [("Acme Rockets", 5000, 1, 3, 1)],
    ),
    "11-duplicates.cypher": (columns("source", "master_id", "duplicate_id"), [("sites", "S1", "S2")]),
    "12-lead-matches.cypher": (columns("name", "company"), [("Lena Voss", "Initech Software")]),
    "13-families.cypher": (columns("name", "companies", "open_pipeline"), [("Acme Rockets", 2, 5000)]),
    "14-urgent-tickets.cypher": (columns("name", "subjects"), [("Acme Rockets", ["Launch failed"])]),
    "15-job-changes.cypher": (
        columns("name", "was_at", "now_at"),
        [("Hank Scorpio", "Globex Shipping", "Zenith Fuel")],
    ),
}


@pytest.fixture(scope="module")
def explored(neo4j, tmp_path_factory):
    workspace = neo4j.attach(Workspace(tmp_path_factory.mktemp("explored")))
    lead = "Id,FirstName,LastName,Company\nL1,Lena,Voss,Initech Software Inc\n"
    tickets = ndjson(TICKETS[0] | {"priority": "urgent"}, TICKETS[1])
    workspace.run(FILES | {"salesforce/Lead.csv": lead, "zendesk/tickets.ndjson": tickets})
    workspace.run({"salesforce/Contact.csv": CONTACTS.replace("C2,A3", "C2,A2")})
    neo4j.query("CALL db.awaitIndexes()")
    return workspace


@pytest.mark.parametrize("name", saved_queries())
def test_a_saved_query_gives_its_rows(explored, neo4j, name):
    query, (read, expected) = saved_queries()[name], EXPECTED[name]
    assert neo4j.query(query)
    wanted = {"01": "acme rocket", "02": "Acme Rocket Works", "04": "A3"}.get(
        name[:2], explored.rox_id("salesforce:A1")
    )
    assert read(neo4j.query(query.replace("WITH '' AS", f"WITH '{wanted}' AS"))) == expected


def test_a_name_is_text_and_every_node_has_a_caption(explored, neo4j):
    assert neo4j.query(saved_queries()["02-company-picture.cypher"].replace("WITH ''", "WITH 'Acme A/S (\"'")) == []
    captions = neo4j.values("MATCH (it:Record|DeliverySite) RETURN it.ukg_caption")
    assert {"zendesk: Acme Rocket Works", "sites: S1", "1 Dock Road"} <= set(captions)


def test_every_saved_query_is_in_the_docs_and_can_be_written_out(workspace, tmp_path):
    docs = (Path(__file__).parents[2] / "docs" / "neo4j.md").read_text()
    assert [name for name, query in saved_queries().items() if query not in docs] == []
    workspace.write({"ukg.yaml": FILES["ukg.yaml"]}).ukg(f"neo4j queries --to {tmp_path}")
    assert len(zipfile.ZipFile(tmp_path / "ukg-queries.zip").namelist()) == len(EXPECTED)
    assert {"node.Company", "node.DeliverySite"} <= set((tmp_path / "ukg.grass").read_text().split())


def test_a_link_finds_an_entity_whatever_its_id(neo4j, workspace):
    rox_id = "a'b\\u0027&c#d"
    workspace.write(
        {
            "ukg.yaml": "sources: {crm: {type: file, path: crm.csv, entity: company}}",
            "crm.csv": "id,name\n1,Odd Trading\n",
            "old/crosswalk.csv": f"entity_type,rox_id,source,source_id\ncompany,{rox_id},crm,1\n",
        }
    )
    assert browser_link(workspace.project, "company", rox_id) is None
    neo4j.attach(workspace, wipe=False).ukg(f"import {workspace.folder / 'old'}")
    workspace.run()
    [query] = parse_qs(urlsplit(browser_link(workspace.project, "company", rox_id)).query)["arg"]
    assert names(neo4j.query(query)) == {"Odd Trading"}
    assert not set("&#") & set(query)


def test_an_entitys_link_draws_it_in_style_and_no_other_link_runs(explored, neo4j, browser, monkeypatch):
    monkeypatch.setenv("NEO4J_BROWSER_URL", neo4j.server.browser_url)
    link = browser_link(explored.project, "company", explored.rox_id("salesforce:A1"))
    outside = []

    def loopback_only(route):
        if urlsplit(route.request.url).hostname == "127.0.0.1":
            return route.continue_()
        outside.append(route.request.url)
        return route.abort()

    with browser.new_page() as page:
        page.set_default_timeout(90_000)
        page.route("**/*", loopback_only)
        page.goto(link)
        page.get_by_test_id("username").fill("neo4j")
        page.get_by_test_id("password").fill(neo4j.server.password)
        page.get_by_test_id("connect").click()
        expect(page.locator("g.node", has=page.locator("circle[fill='#2563EB']"), has_text="Acme")).to_have_count(1)
        expect(page.locator("g.node", has_text="zendesk:")).to_have_count(1)
        expect(page.locator(".guide pre")).to_have_count(len(EXPECTED))

        page.goto(link.replace("RETURN", "CREATE%20%28%3AUnasked%29%20RETURN"))
        page.locator(".guide pre", has_text="Also known as").click()
        page.get_by_test_id("editor-Run").click()
        expect(page.get_by_role("table")).to_contain_text("Acme Rocket Works")
    assert neo4j.values("MATCH (node) WHERE 'Unasked' IN labels(node) RETURN node") == []
    assert outside == []


@pytest.mark.slow
def test_a_neo4j_that_ukg_did_not_start(workspace, first_run, tmp_path, connect, monkeypatch):
    shutil.copytree(first_run, workspace.folder, dirs_exist_ok=True)
    with plain_neo4j(tmp_path / "neo4j", password := "chosen by its owner") as (uri, browser_url):
        settings = {"URI": uri, "USERNAME": "neo4j", "PASSWORD": password, "BROWSER_URL": browser_url}
        for name, value in settings.items():
            monkeypatch.setenv(f"NEO4J_{name}", value)
        workspace.ukg("neo4j sync")
        entity = connect(workspace).get(f"/entities/{workspace.rox_id('salesforce:A1')}").text
        [link] = map(html.unescape, re.findall(f'href="({browser_url}[^"]+)"', entity))
        assert "<title>Neo4j Browser</title>" in httpx.get(link, trust_env=False).text
        asked = dict(parse_qsl(urlsplit(link).query))
        with open_driver(Address(asked["dbms"], "neo4j", password)) as driver:
            assert names(driver.execute_query(asked["arg"]).records) == ACME


def test_a_companys_own_name_comes_before_anothers_alias_and_a_cut_is_told(neo4j, workspace):
    staff = "".join(f"{number},1,worker{number}@tarn.example\n" for number in range(1100))
    neo4j.attach(workspace).run(
        {
            "ukg.yaml": """
                sources:
                  crm: {type: file, path: crm.csv, entity: company}
                  desk: {type: file, path: desk.csv, entity: company, ids: {crm: crm_id}}
                  staff: {type: file, path: staff.csv, entity: person, works_at: {crm: employer}}
                entities: {company: {fuzzy: false}, person: {fuzzy: false}}
            """,
            "crm.csv": "id,name,domain\n1,Tarn A/S,tarn.dk\n2,Holm Group,holm.se\n",
            "desk.csv": "id,name,domain,crm_id\n7,Tarn A/S,holm.se,2\n8,Holm & Sons,holm.se,2\n",
            "staff.csv": f"id,employer,email\n{staff}",
        }
    )

    def picture(name):
        rows = neo4j.query(saved_queries()["02-company-picture.cypher"].replace("WITH ''", f"WITH '{name}'"))
        return {row["path"].start_node["domain"] for row in rows}, rows[0]["shown"]

    assert picture("tarn a/s") == ({"tarn.dk"}, "2000 of 2202")
    assert picture("Holm & Sons") == ({"holm.se"}, "4 of 4")
    assert picture("")[0] == {"holm.se"}  # with no ticket or deal in the project
