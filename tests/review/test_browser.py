"""The pages in Chromium, against a real server and a real Neo4j."""

import threading
from contextlib import contextmanager

import pytest
from chromium import PATIENCE_SECONDS, eventually, press
from playwright.sync_api import expect

from ukg.model.runs import Options
from ukg.run import run_pipeline
from ukg.web import Tokens


class Graphs:
    """The crosswalk and Neo4j, which must say the same."""

    def __init__(self, business, neo4j):
        self.business, self.neo4j = neo4j.attach(business), neo4j
        business.ukg("neo4j sync")

    def in_neo4j(self):
        rows = self.neo4j.query(
            "MATCH (record:Record)-[:RESOLVES_TO]->(entity) "
            "RETURN record.source + ':' + record.source_id AS record, entity.rox_id AS rox_id"
        )
        return {row["record"]: row["rox_id"] for row in rows}

    def hold(self, *group):
        return sorted(group) in self.business.groups() and self.in_neo4j() == self.business.rox_ids()

    def rebuild(self):
        self.business.run(options="--full")


@pytest.fixture
def graphs(business, neo4j):
    return Graphs(business, neo4j)


def test_settling_skipping_and_undoing_by_keyboard(graphs, business, open_page):
    page = open_page("/")
    sides = page.locator(".sides thead")
    expect(sides).to_contain_text("Ossery Marine")
    expect(page.locator(".sides mark").first).to_be_visible()
    expect(page.locator(".effects")).to_contain_text("250,000")
    page.keyboard.type("nsold, and renamed")
    page.keyboard.press("Enter")
    press(page, "s")
    expect(sides).to_contain_text("Birchmoor Foods")
    eventually(lambda: graphs.hold("salesforce:a", "zendesk:1"))
    assert business.sql("from decisions")[0]["note"] == "sold, and renamed"

    press(page, "u")
    expect(sides).to_contain_text("Ossery Marine")
    eventually(lambda: graphs.hold("salesforce:a"))
    page.wait_for_load_state()
    press(page, "d")
    expect(sides).to_contain_text("Birchmoor Foods")
    press(page, "k")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Which of these 2")
    page.keyboard.press("1" if "Inc" in sides.locator("th").nth(1).inner_text() else "2")
    press(page, "s")
    expect(page.get_by_role("heading", level=1)).to_have_text("Only skipped questions are left")
    page.get_by_role("button", name="Bring back 1 skipped").click()
    expect(sides).to_contain_text("Birchmoor Foods")

    eventually(lambda: graphs.hold("salesforce:d", "vendor:91"))
    graphs.rebuild()
    assert graphs.hold("salesforce:d", "vendor:91")
    assert graphs.hold("salesforce:a")
    assert business.questions() == [["salesforce:b", "zendesk:2"]]
    assert graphs.neo4j.values("MATCH ()-[question:FEEDBACK_REQUIRED]->() RETURN count(question)") == [1]


def test_searching_detaching_pinning_and_merging_by_keyboard(graphs, business, open_page):
    page = open_page("/overview")
    title = page.get_by_role("heading", level=1)
    page.keyboard.type("/larkfen.com")
    press(page, "Enter")
    expect(page.locator(".results a").first).to_be_focused()
    press(page, "Enter")
    expect(title).to_have_text("Larkfen Ltd")
    expect(page.get_by_role("link", name="Neo4j Browser")).to_be_visible()

    page.get_by_label("Detach zendesk:4").press("Enter")
    page.keyboard.type("wrong external ID")
    press(page, "Enter")
    expect(page.locator("#records h2")).to_have_text("Records 2")
    page.wait_for_load_state()

    page.keyboard.press("p")
    page.keyboard.press("Tab")
    page.keyboard.type("Larkfen Group")
    press(page, "Enter")
    expect(title).to_have_text("Larkfen Group")
    page.wait_for_load_state()

    press(page, "m")
    page.get_by_label("Search for").fill("みなと")
    press(page, "Enter")
    expect(page.locator(".results a").first).to_be_focused()
    press(page, "Enter")
    expect(title).to_have_text("Merge these two?")
    press(page, "s")
    expect(page.locator("#records h2")).to_have_text("Records 3")

    def is_as_decided():
        named = graphs.neo4j.values("MATCH (company:Company {name: 'Larkfen Group'}) RETURN company.rox_id")
        is_pinned = named == [business.rox_id("salesforce:c")]
        return is_pinned and graphs.hold("zendesk:4") and graphs.hold("salesforce:c", "salesforce:e", "zendesk:3")

    eventually(is_as_decided)
    graphs.rebuild()
    assert is_as_decided()


@contextmanager
def run_in_progress(project):
    """A real run that has read the decisions, and is held short of publishing until the block ends."""
    started, released = threading.Event(), threading.Event()

    def runner(name, work, retries=0):
        result = work()
        if "materialis" in name.lower():
            started.set()
            released.wait()
        return result

    thread = threading.Thread(target=run_pipeline, args=(project, Options(full=True), runner))
    thread.start()
    try:
        assert started.wait(PATIENCE_SECONDS)
        yield
    finally:
        released.set()
        thread.join()


def test_reviewing_by_mouse_during_a_run(graphs, business, open_page):
    with run_in_progress(business.project):
        page = open_page("/review")
        page.get_by_role("button", name="Same").click()
        expect(page.locator(".sides")).to_contain_text("Birchmoor Foods")
        page.get_by_label("Source").select_option("vendor")
        page.get_by_role("button", name="None of these").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("One moment")
        page.goto(f"/entities/{business.rox_id('salesforce:c')}")
        page.get_by_role("button", name="Pin this instead: Larkfen Limited").click()
        expect(page.locator("#values")).to_contain_text("Pinned")
        page.get_by_label("Detach zendesk:4").click()
        page.get_by_role("button", name="Detach this record").click()
        expect(page.locator("#records")).to_contain_text("Being detached")
        assert graphs.hold("salesforce:a")
    expect(page.get_by_role("heading", level=1)).to_have_text("Larkfen Limited")
    eventually(lambda: graphs.hold("salesforce:a", "zendesk:1") and graphs.hold("zendesk:4"))
    assert business.questions() == [["salesforce:b", "zendesk:2"]]

    page.goto("/decisions")
    page.get_by_role("button", name="Undo").first.click()
    eventually(lambda: graphs.hold("salesforce:c", "zendesk:3", "zendesk:4"))
    graphs.rebuild()
    assert graphs.hold("salesforce:a", "zendesk:1")
    assert graphs.hold("salesforce:c", "zendesk:3", "zendesk:4")


def test_a_stale_question_says_what_changed(business, open_page):
    pages = []
    for name in ("Ana", "Ben"):
        page = open_page("/sign-in?then=/review?record=salesforce:a")
        page.get_by_label("Token").fill(Tokens(business.project).issue(name))
        press(page, "Enter")
        pages.append(page)
    ana, ben = pages
    press(ana, "s")
    press(ben, "d")
    expect(ben.get_by_role("heading", level=1)).to_have_text("This changed while you were looking")
    expect(ben.locator(".acts")).to_contain_text("Ana")
    eventually(lambda: ["salesforce:a", "zendesk:1"] in business.groups())
    assert [row["decided_by"] for row in business.sql("from decisions")] == ["Ana"]


def test_a_read_only_reviewer_is_offered_nothing_that_decides(business, open_page):
    business.ukg("review pin salesforce:c city Leeds")
    page = open_page("/sign-in")
    page.get_by_label("Token").fill(Tokens(business.project).issue("Bo", read_only=True))
    press(page, "Enter")
    for path in (
        "/review",
        "/review?source=vendor",
        "/review/table",
        "/review/audit",
        "/decisions",
        "/record?record=salesforce:c",
        "/compare?entity_type=company&left=salesforce:f&right=salesforce:e",
    ):
        page.goto(path)
        offered = page.locator("main :is(button, input, textarea, [data-key]):visible").all_inner_texts()
        assert {text.split()[0] for text in offered} <= {"Skip"}, path
        assert page.locator("[data-key]").count() == len(offered) + 1  # the search box
    expect(page.locator("header")).to_contain_text("Read-only")


def test_no_page_is_wider_than_a_phone_or_runs_a_records_text(business, open_page):
    business.ukg(f"review pin salesforce:f city {'Llanfairpwllgwyngyll' * 8}")
    page = open_page("/review", viewport={"width": 360, "height": 740})
    for path in (
        "/review",
        "/review?source=vendor",
        "/overview",
        "/decisions",
        "/api",
        "/search?q=e",
        "/record?record=salesforce:f",
        "/record?record=salesforce:a",
        "/compare?entity_type=company&left=salesforce:f&right=salesforce:e",
    ):
        assert page.goto(path).ok
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 360, path
        assert page.title().endswith("· ukg")
