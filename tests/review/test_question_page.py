"""One question at a time, in Chromium: what is shown, and what a key stores."""

import math

import pytest
from chromium import LAPTOP, PHONE, eventually, press, serving, sign_in, visitors
from crowded import FILES, click, heading, stored
from playwright.sync_api import expect

from ukg.admin.pending import take_project
from ukg.web import Tokens

HUB, ALIAS, LINK = (f"/review?record=crm:{name}" for name in ("hub", "old", "acc-7"))
# What is wider than the window, or than a box that would cut it off or need scrolling.
CUT_OFF = """() => [...document.querySelectorAll("main *:not(svg *, option, select, textarea)")].filter((each) =>
    each.getBoundingClientRect().right > innerWidth
    || getComputedStyle(each).overflowX != "visible" && each.scrollWidth > each.clientWidth + 1
).map((each) => each.outerHTML.slice(0, 80))"""


@pytest.fixture
def open_page(browser, crowded):
    with serving(crowded.project) as address, visitors(browser, address) as open_page:
        yield open_page


@pytest.fixture
def unapplied(open_page, crowded):
    """As during a run, answers are stored but do not reach the graph."""
    with take_project(crowded.project, "a test"):
        yield


def compared(page, finding):
    return page.locator(".evidence li", has_text=finding).locator(".compared p")


def test_evidence_shows_the_values_that_it_compared(crowded, open_page):
    page = open_page(LINK)
    expect(page.locator(".reason")).to_have_text(
        "An ID links them, but their names disagree, and so do their domains or e-mails."
    )
    expect(compared(page, "ID links")).to_have_text(["acc-7 (its own ID in crm)", "acc-7 (the crm ID that it states)"])
    expect(compared(page, "Different domains")).to_have_text(["haldenrobotics.com", "birchmoor.com"])

    page.goto(ALIAS)
    expect(page.locator(".sides .same .value")).to_have_text(["Brightwater Freight"] * 2)
    expect(compared(page, "Same name").first).to_have_text("Brightwater Freight (another name of Ossery Marine)")

    page.goto("/review?record=folk:ida")
    expect(compared(page, "Same first name")).to_have_text(
        ["Ida Rowntree", "ida.rowntree@larkfen.com (the name is read from this)"]
    )

    page.goto("/review?record=crm:group")  # one candidate is weighed against strangers, and one against relatives
    bars = page.locator(".evidence .for", has_text="Same domain").locator("rect")
    assert (len(widths := [bar.get_attribute("width") for bar in bars.all()]), len(set(widths))) == (2, 1)
    scores = crowded.sql("select score from review where 'group' in (left_id, right_id) order by score desc")
    for evidence, row in zip(page.locator(".evidence").all(), scores, strict=True):
        total = sum(float(text.replace("−", "-")) for text in evidence.locator(".weight").all_inner_texts())
        assert total == pytest.approx(math.log(row["score"] / (1 - row["score"])), abs=0.4)

    for size in (LAPTOP, PHONE):
        page.set_viewport_size(size)
        for path in (HUB, LINK, "/review?record=crm:group", "/review/table", "/review/patterns", "/review/audit"):
            page.goto(path)
            assert page.evaluate(CUT_OFF) == [], (size, path)
            if page.locator(".question").count():
                bar, question = (page.locator(each).bounding_box() for each in (".answers", ".question"))
                assert bar["y"] + bar["height"] <= min(question["y"], size["height"])


def test_a_key_pressed_twice_or_held_answers_one_question(crowded, open_page, unapplied):
    page = open_page("/api")
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    page.goto("/review?reason=An+ID+links")
    press(page, "s")
    for again in (
        lambda: page.keyboard.press("s"),
        lambda: page.keyboard.press("d"),
        lambda: page.click(".answers .same", force=True),
    ):
        page.clock.run_for(300)
        again()
    expect(page.get_by_role("alert")).to_contain_text("too soon")
    page.keyboard.down("s")
    page.clock.run_for(5000)
    page.keyboard.down("s")  # a repeat
    page.keyboard.up("s")
    press(page, "d")
    assert [verdict for verdict, *_ in stored(crowded)] == ["same", "different"]
    expect(heading(page)).to_have_text("One moment")  # and not "No open questions", since the answers may raise some


def test_a_note_stays_with_its_question_until_it_is_saved(crowded, open_page, unapplied):
    page = open_page(ALIAS, extra_http_headers={"x-forwarded-for": "127.0.0.1"})  # or it would need no token
    sign_in(page, crowded.project, "Ana")
    note = page.get_by_label("Note")
    note.fill("ask <Bo>")
    click(page, "Skip")
    expect(note).to_have_value("")
    expect(page.locator("#kept")).to_contain_text("Your note on Ossery Marine is kept, but not saved: “ask <Bo>”")

    page.get_by_label("Source").focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    press(page, "Enter")
    assert "source=desk" in page.url  # the second choice, since the first arrow went nowhere
    page.get_by_role("link", name="Go back to it").click()
    expect(note).to_have_value("ask <Bo>")

    longest = "😀\n" * 5 + "a" * 1990
    note.fill(longest + "c")
    page.get_by_role("button", name="Different").click()
    expect(page.get_by_role("alert")).to_have_text("This note has 2,001 characters. Shorten it to 2,000.")
    note.fill(longest)
    Tokens(crowded.project).revoke("Ana")
    click(page, "Different")
    sign_in(page, crowded.project, "Ana")
    expect(page.get_by_role("alert")).to_contain_text("Your answer was not saved")
    expect(page.get_by_role("button", name="Bring back 1 skipped")).to_be_visible()
    assert stored(crowded) == []

    click(page, "Different")
    assert stored(crowded) == [("different", "desk:alias", "vendor:freight", longest)]
    expect(page.locator(".last a")).to_have_text(["Ossery Marine", "Brightwater Freight"])  # as they were asked about
    expect(page.locator("#kept, [action$=unskip]").locator("visible=true")).to_have_count(0)

    with page.expect_navigation():
        page.get_by_label("Type").select_option("person")
    press(page, "u")
    expect(page.locator(".undone")).to_contain_text("Ossery Marine")
    expect(page.locator(".sides")).to_contain_text("Ossery Marine")
    expect(page.get_by_text("This question is outside your filters")).to_be_visible()
    expect(note).to_have_value(longest)
    assert stored(crowded) == []


def test_six_candidates_that_contradict_each_other(crowded, open_page):
    page = open_page(HUB)
    expect(page.locator("main")).to_contain_text("Choosing any two of 1, 2, 3, 4, 5 and 6 goes against what ukg knows")
    expect(page.locator(".sides tr", has_text="Duns ID")).to_contain_text("150483786")

    def candidates():
        return [field.input_value() for field in page.locator("[name=right]").all()]

    shown = candidates()
    page.keyboard.press("x")
    press(page, "5")
    assert stored(crowded) == [("different", "crm:hub", shown[4], None)]
    expect(heading(page)).to_have_text("Which of these 5 are the same company as Tarnwick?")
    chosen = candidates()[4]
    page.keyboard.press("5")
    press(page, "s")
    eventually(lambda: ["crm:hub", chosen] in crowded.groups())
    assert {(other, verdict) for verdict, _, other, _ in stored(crowded)} == {
        (each, "same" if each == chosen else "different") for each in shown
    }


def test_a_run_changes_the_source_while_questions_are_open(crowded, open_page):
    changed, removed, untouched = map(open_page, (LINK, ALIAS, "/review?record=folk:ida"))
    changed.keyboard.type("nlooks wrong\n")
    files = {
        "desk.csv": FILES["desk.csv"].replace("Birchmoor Foods", "Birchmoor Mining"),
        "vendor.csv": FILES["vendor.csv"].replace("freight,Brightwater Freight,,\n", ""),
    }
    crowded.run(files)
    for page, cause in ((changed, "changed the values"), (removed, "vendor:freight is no longer in the graph")):
        press(page, "s")
        expect(page.locator("main")).to_contain_text("was not saved")
        expect(page.locator("main")).to_contain_text(cause)
        page.get_by_role("link", name="Look again").click()
    expect(removed.get_by_text("That question is no longer open")).to_be_visible()
    expect(changed.locator(".sides")).to_contain_text("Birchmoor Mining")
    assert stored(crowded) == []
    for page in (changed, untouched):
        press(page, "d")
    assert stored(crowded) == [
        ("different", "crm:acc-7", "desk:linked", "looks wrong"),
        ("different", "app:ida", "folk:ida", None),
    ]
