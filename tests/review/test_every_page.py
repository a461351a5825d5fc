"""Every page that links lead to on a small demo: axe-core finds nothing serious, and nothing is cut off."""

from pathlib import Path
from urllib.parse import urlsplit

import pytest
from chromium import LAPTOP, PHONE, press, serving, sign_in, visitors
from workspace import CHECKS, Workspace, require

import ukg.web
from ukg.demo import add_revenue, change_jobs, generate
from ukg.model.records import RecordKey
from ukg.review.suggestions import suggest
from ukg.web import Tokens, rendering

AXE = CHECKS / "node_modules" / "axe-core" / "axe.min.js"
SERIOUS = """async (rules) => (await axe.run({resultTypes: ["violations"], ...(rules && {runOnly: rules})})).violations
    .filter((rule) => ["serious", "critical"].includes(rule.impact))
    .map((rule) => `${rule.id}: ${rule.nodes[0].html.slice(0, 150)}`)"""
# Text may end in an ellipsis if pointing at it gives the rest. A box of one pixel is there for screen readers.
CUT_OFF = """() => [...document.querySelectorAll("body *:not(svg *, option, select, input, textarea)")].filter((each) => {
    const style = getComputedStyle(each), isShortened = (box) => getComputedStyle(box).textOverflow == "ellipsis";
    for (let box = each; box; box = box.parentElement) {
        if (box.clientWidth == 1 || isShortened(box) && box.closest("[title]")) return false;
    }
    return each.getBoundingClientRect().right > innerWidth
        || style.overflowX != "visible" && each.scrollWidth > each.clientWidth + 1;
}).slice(0, 3).map((each) => `cut off: ${each.outerHTML.slice(0, 150)}`)"""


@pytest.fixture
def demo(tmp_path):
    """Smaller than `ukg demo`, but with all that it has."""
    generate(tmp_path / "demo", 2000, 1)
    add_revenue(tmp_path / "demo", 1)
    demo = Workspace(tmp_path / "demo")
    demo.run()
    change_jobs(demo.folder)
    demo.run()
    return demo


def faults_of(page):
    """With everything unfolded. Only some of the rules can depend on the colours or the width."""
    page.wait_for_load_state()
    page.locator("details").evaluate_all("(all) => all.forEach((each) => (each.open = true))")
    page.evaluate(AXE.read_text())
    faults = page.evaluate(CUT_OFF) + page.evaluate(SERIOUS, None)
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(PHONE)
    again = page.evaluate(SERIOUS, ["color-contrast", "link-in-text-block", "scrollable-region-focusable"])
    faults += [f"in the dark, on a phone: {fault}" for fault in page.evaluate(CUT_OFF) + again]
    page.emulate_media(color_scheme="light")
    page.set_viewport_size(LAPTOP)
    return [f"{page.url}: {fault}" for fault in faults]


def route_of(address):
    path = urlsplit(address).path
    routes = (route for router in ukg.web.app.ROUTERS for route in router.routes if "GET" in route.methods)
    return next((route for route in routes if route.path_regex.match(path)), None)


def test_every_page_is_linked_to_accessible_and_whole(demo, browser, monkeypatch):
    require(AXE.exists(), "axe-core")
    shown, load = set(), rendering._templates.get_template
    monkeypatch.setattr(rendering._templates, "get_template", lambda name, *rest: shown.add(name) or load(name, *rest))

    company, name = demo.sql("select rox_id, name from company order by open_tickets desc")[0].values()
    person = demo.sql("from job_changes")[0]["rox_id"]
    # So that no page is empty: a suggestion, an undone decision, and a pin too long for any line.
    first, *_, second = demo.sql("from review order by all")
    pair = [RecordKey(first["entity_type"], first[f"{side}_source"], first[f"{side}_id"]) for side in ("left", "right")]
    suggest(demo.project, tuple(pair), "same", "The addresses agree.", "An assistant")
    own = next(record for record, rox_id in demo.rox_ids().items() if rox_id == company)
    demo.ukg(f"review pin {own} city Leeds")
    demo.ukg(f"review undo {own} --pin city")
    demo.ukg(f"review pin {own} city {'Llanfairpwllgwyngyll' * 8} --note 'They moved.'")
    demo.write({".env": "UKG_PUBLIC_URL=https://ukg.example.com"})  # so that everybody needs a token
    Tokens(demo.project).issue("The owner")

    faults = []
    with serving(demo.project) as site, visitors(browser, site) as open_page:
        page = open_page("/")
        faults += faults_of(page)
        sign_in(page, demo.project, "Ana Ferreira")

        # One page of each route, and these states of them.
        waiting = ["/review", f"/entities/{company}", f"/entities/{person}", f"/search?q={name[:4]}", "/no-page"]
        waiting += [f"/search?q=e&merge={company}", f"/entities/{company}?list=timeline"]
        found = [route_of(address) for address in [*waiting, "/"]]
        for address in waiting:
            assert page.goto(address).ok == (address != "/no-page"), address
            faults += faults_of(page)
            for link in page.locator("a[href^='/']").evaluate_all("(all) => all.map((link) => link.href)"):
                route = route_of(link)
                if route not in found and not route.include_in_schema and "." not in route.path:
                    found.append(route)
                    waiting.append(link)

        # An answer that comes too late, a question after an answer and a skip with a long note, and a sign-in that has ended.
        record = f"{second['left_source']}:{second['left_id']}"
        page.goto(f"/review?entity_type={second['entity_type']}&record={record}")
        demo.ukg(f"review different {record} {second['right_source']}:{second['right_id']}")
        press(page, "d")
        faults += faults_of(page)
        page.goto("/review")
        press(page, "d")
        page.locator("[name=note]").fill("A note")
        page.keyboard.press("Enter")
        press(page, "k")
        page.locator("[name=note]").fill("A long note. " * 100)
        page.keyboard.press("Enter")
        faults += faults_of(page)
        Tokens(demo.project).revoke("Ana Ferreira")
        press(page, "d")
        faults += faults_of(page)

    assert not faults, "\n".join(faults)
    templates = Path(ukg.web.__file__).with_name("templates").iterdir()
    assert {each.name for each in templates if "{% extends" in each.read_text()} <= shown
