"""An entity's page, search, the duplicates and the unmatched leads, in Chromium."""

import csv
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import large_customer
import pytest
from chromium import PHONE, eventually, press, serving, sign_in, visitors
from playwright.sync_api import expect
from workspace import Workspace

RELATED = "select from_id from relationships where type = '{}' and to_id = $id"


@pytest.fixture(scope="module")
def crm():
    """A source's own pages, each of which says its address."""

    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(f"HTTP/1.0 200 OK\r\nContent-Type: text/plain\r\n\r\n{self.path}".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Page) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def business(tmp_path_factory, crm):
    return large_customer.build(Workspace(tmp_path_factory.mktemp("customer")), crm)


@pytest.fixture(scope="module")
def open_page(browser, business):
    with serving(business.project) as address, visitors(browser, address) as open_page:
        yield open_page


@pytest.fixture(scope="module")
def tab(open_page):
    return open_page("/search")


@pytest.fixture
def halden(business):
    return business.rox_id("sf:a")


@pytest.fixture
def page(tab, halden):
    tab.goto(f"/entities/{halden}")
    return tab


def follow(page, link):
    with page.expect_navigation():
        link.click()


def all_pages(page, rows):
    texts = page.locator(rows).all_inner_texts()
    while (onward := page.get_by_role("link", name="Next")).count():
        follow(page, onward)
        texts += page.locator(rows).all_inner_texts()
    return texts


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    with open(download.value.path(), newline="") as file:
        return list(csv.DictReader(file))


LISTS = {
    "activity-ticket": "from ticket where company_rox_id = $id",
    "activity-opportunity": "from opportunity where company_rox_id = $id",
    "activity-subscription": "from subscription where company_rox_id = $id",
    "activity-people": "from people where company_rox_id = $id",
    "people": RELATED.format("WORKS_AT") + " group by all",
    "subsidiaries": RELATED.format("SUBSIDIARY_OF") + " group by all",
    "records": "from crosswalk where rox_id = $id",
    # Each has one date, but for the subscriptions, which have none.
    "timeline": "from activities where company_rox_id = $id and activity_type <> 'subscription'",
}


@pytest.mark.parametrize("name", LISTS)
def test_a_list_has_its_count_and_leads_to_all_its_rows(business, page, halden, name):
    stored, card = len(business.sql(LISTS[name], id=halden)), page.locator(f"#{name}")
    assert card.locator(".count").inner_text().split(",")[0] == str(stored)
    assert 0 < card.locator("li").count() < stored
    follow(page, card.get_by_role("link", name=f"See all {stored}"))
    rows = all_pages(page, "#list li")
    assert len(rows) == len(set(rows)) == stored


def test_things_have_dates_and_the_urgent_ones_come_first(page):
    expect(page.locator("#activity-ticket h2")).to_have_text("Tickets 60, with 3 open")
    first = page.locator("#activity-ticket li").first
    assert all(text in first.inner_text() for text in ("Fault 57", "New", "Opened 4 May 2024"))
    expect(page.locator("#activity-opportunity li").first).to_contain_text("Due to close 1 Sep 2024")
    expect(page.locator("#activity-opportunity li").nth(1)).to_contain_text("Won 2 Mar 2016")
    expect(page.locator("#activity-people li").first).to_contain_text("Held 5 Sep 2023")
    assert all(
        text in page.locator("#activity-subscription li").first.inner_text() for text in ("per month", "No date")
    )
    assert [" ".join(text.split()) for text in page.locator("#timeline li").all_inner_texts()[:2]] == [
        "1 Sep 2024 Opportunity due to close: Renewal ↗, 250,000",
        "30 Jun 2024 Ticket opened: Fault 0 ↗",
    ]
    busiest = page.locator("#people li", has_text="Bram Finch").inner_text()
    assert "Do not call" in busiest and "Active 30 Jun 2024" in busiest
    expect(page.get_by_text("Do not call")).to_have_count(1)


def test_usage_says_its_period_and_agrees_with_the_roll_ups(business, page):
    stored, usage = business.entity("sf:a"), page.locator("#usage")
    expect(usage).to_contain_text(
        f"{stored['recent_events']} events by {stored['active_users']} users from 1 Jun 2024 to 30 Jun 2024, "
        f"against {stored['earlier_events']} in the 30 days before"
    )
    expect(page.locator(".figures")).to_contain_text("Active users 30 days to 30 Jun 2024")
    assert usage.get_by_role("img").get_attribute("aria-label").endswith("0, 1, 0, 2, 0, 0, 3, 1")
    heights = [bar.bounding_box()["height"] for bar in usage.locator("rect").all()]
    assert [round(height / heights[0]) for height in heights] == [1, 2, 3, 1]
    usage.get_by_text("As a table").click()
    assert usage.locator("tbody tr").nth(1).inner_text() == "17 Jun 2024 to 23 Jun 2024\t3\t2"
    expect(usage).to_contain_text("Before these weeks: 1 event.")


def test_the_family_and_what_changed(business, page):
    [family] = business.sql("from families")
    expect(page.locator("#family h2")).to_have_text(
        f"Family {family['companies']} companies, headed by Corvane Holdings"
    )
    expect(page.locator("#parents")).to_contain_text("Corvane Holdings")
    changes = page.locator("#changes li p").all_inner_texts()
    assert changes[:2] == ["Took in Pellworth", "sf:c joined"] and changes[-1].startswith("Created from ")
    assert "City: was Leeds, now York" in changes
    assert "Job change: Ines Quarrie left Halden Robotics for Ossery Marine" in changes
    expect(page.locator("#former")).to_contain_text(business.merged_id)
    follow(page, page.get_by_role("link", name=f"{family['companies']} companies"))
    companies = all_pages(page, "#list li")
    assert len(companies) == family["companies"] and "Heads the family" in companies[0]


def test_links_open_the_records_in_their_source(page):
    def opened(link):
        with page.expect_popup() as popup:
            link.click()
        return popup.value.locator("body").inner_text().strip()

    assert opened(page.locator("#records").get_by_role("link", name="Open Account").first) == "/Account/a"
    assert opened(page.get_by_role("link", name="Fault 57")) == "/Case/t57"
    assert opened(page.locator("#timeline").get_by_role("link", name="Renewal")) == "/Opportunity/o1"
    page.goto("/duplicates?source=sf")
    assert opened(page.get_by_role("link", name="a 2/x")) == "/Account/a%202%2Fx"
    page.goto("/leads")
    assert opened(page.get_by_role("link", name="sf Lead l0")) == "/Lead/l0"


@pytest.mark.parametrize("text", ["Haldn Robotics", "https://www.haldenrobotics.com/a?b", "(020) 7946-0142", "t57"])
def test_search_by_keyboard_leads_to_the_company(page, halden, text):
    page.goto("/leads")
    page.keyboard.type(f"/{text}")
    press(page, "Enter")
    expect(page.locator(".results a").first).to_be_focused()
    press(page, "Enter")
    assert page.url.endswith(halden)


def test_the_duplicates_and_their_download(business, page):
    follow(page, page.get_by_role("link", name="Customers"))
    follow(page, page.get_by_role("link", name="Duplicates"))
    stored = business.sql("from duplicates")
    assert len(all_pages(page, "tbody tr")) == len(stored)
    assert sorted(row["duplicate_id"] for row in downloaded(page)) == sorted(row["duplicate_id"] for row in stored)
    follow(page, page.get_by_role("link", name="sf Account 2"))
    assert {(row["duplicate_id"], row["master_id"]) for row in downloaded(page)} == {("a 2/x", "a"), ("c", "a")}


def test_the_unmatched_leads_and_their_download(business, page):
    page.goto("/leads")
    stored = {row["source_id"] for row in business.sql("from lead_matches where company_rox_id is null")}
    rows = all_pages(page, "tbody tr")
    assert len(set(rows)) == len(stored) > 50 and "known" not in stored
    assert any(large_customer.HOSTILE in row for row in rows)
    companies = {row["source_id"]: row["company"] for row in downloaded(page)}
    assert set(companies) == stored and companies["odd"] == f"'{large_customer.HOSTILE}"


def test_a_list_or_a_page_that_does_not_exist_says_so(page, halden):
    for address in ("/leads?page=9", f"/entities/{halden}?list=people&page={10**15}"):
        page.goto(address)
        expect(page.get_by_role("heading", name="The list ends before this page")).to_be_visible()
    assert page.goto(f"/entities/{halden}?list=activity.nothing").status == 404


def test_nothing_is_cut_off_on_a_phone(open_page, halden):
    page, home = open_page("/search?q=works", viewport=PHONE), f"/entities/{halden}"
    beyond = """() => [...document.querySelectorAll("main *")]
        .filter((each) => each.getBoundingClientRect().right > innerWidth).map((each) => each.outerHTML.slice(0, 80))"""
    for address in (page.url, home, f"{home}?list=records", "/duplicates", "/leads", "/overview"):
        page.goto(address)
        assert page.evaluate(beyond) == [], address


def test_a_reader_sees_every_value_that_lost_and_cannot_pin(business, open_page, halden):
    page = sign_in(open_page(f"/sign-in?then=/entities/{halden}"), business.project, "reader", read_only=True)
    page.locator("#values").get_by_text("more values").click()
    for town in large_customer.TOWNS:
        expect(page.locator("#values").get_by_text(f"Halden Robotics {town}")).to_be_visible()
    expect(page.locator("main").get_by_role("button")).to_have_count(0)


def test_a_record_beyond_the_first_few_can_be_detached(business, page, halden):
    """It comes last, since it changes the project."""
    expect(page.get_by_label("Detach desk:9")).to_have_count(0)
    follow(page, page.locator("#records").get_by_role("link", name="See all"))
    page.get_by_label("Detach desk:9").click()
    page.get_by_role("button", name="Detach this record").click()
    eventually(lambda: business.rox_id("desk:9") != halden)
    expect(page.locator("#changes")).to_contain_text("desk:9 left")
