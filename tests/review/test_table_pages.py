"""Many questions at once, in Chromium: the table, patterns, suggestions and the audit, and their downloads."""

import csv

import pytest
from chromium import eventually, press, serving, visitors
from crowded import click, heading, stored
from playwright.sync_api import expect

from ukg.model.records import RecordKey
from ukg.review.suggestions import suggest


@pytest.fixture
def open_page(browser, crowded):
    with serving(crowded.project) as address, visitors(browser, address) as open_page:
        yield open_page


def downloaded(page, link="Download CSV", to=None):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click()
    if to:
        download.value.save_as(to)
    with open(download.value.path(), newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def mark(page, text, verdict):
    page.locator(".pairs tr", has_text=text).locator(f"[name={verdict}]").check()


def test_a_table_is_answered_at_once_and_undone_at_once(crowded, open_page):
    page, before = open_page("/review/table"), crowded.groups()
    rows = downloaded(page)
    assert sorted(sorted([row["left_key"], row["right_key"]]) for row in rows) == crowded.questions()
    assert "'=SUM(A1)" in [row[name] for row in rows for name in ("left_name", "right_name")]

    for text in ("Tarnwick Inc", "Tarnwick LLC", "Ida Rowntree"):
        mark(page, text, "same")
    mark(page, "Birchmoor", "different")
    click(page, "Save 4 answers")  # each row looks right, but the two Tarnwicks contradict each other
    expect(page.locator("main")).to_contain_text("Tarnwick LLC (vendor:2)")
    assert stored(crowded) == []

    page.go_back()
    expect(page.get_by_role("alert")).to_contain_text("not saved")
    page.locator(".pairs tr", has_text="Tarnwick LLC").locator("[name=same]").focus()
    page.keyboard.type("dnchecked")
    # Or on a slow machine the page reloads itself between the two halves of the double click.
    page.route("**/api/status", lambda route: route.abort())
    click(page, "Save 4 answers")
    assert sorted(stored(crowded)) == [
        ("different", "crm:acc-7", "desk:linked", "checked"),
        ("different", "crm:hub", "vendor:2", "checked"),
        ("same", "app:ida", "folk:ida", "checked"),
        ("same", "crm:hub", "vendor:1", "checked"),
    ]
    expect(page.locator(".pairs :checked")).to_have_count(0)
    page.get_by_role("button", name="Undo").hover()
    page.mouse.down(click_count=2)  # the rest of a double click on Save
    page.mouse.up(click_count=2)
    eventually(lambda: ["crm:hub", "vendor:1"] in crowded.groups() and ["app:ida", "folk:ida"] in crowded.groups())
    page.reload()
    press(page, "u")
    assert stored(crowded) == []
    eventually(lambda: crowded.groups() == before)


def test_suggestions_are_accepted_and_a_doubtful_merge_is_parted(crowded, open_page):
    for *pair, verdict, author in (
        ("crm:acc-7", "desk:linked", "different", "sage"),
        ("crm:group", "vendor:bare", "same", "sage"),
        ("crm:group", "vendor:bare", "different", "rival"),
    ):
        records = tuple(RecordKey("company", *record.split(":")) for record in pair)
        suggest(crowded.project, records, verdict, "<b>Look</b> at the domains", author)
    page = open_page("/review/suggestions")
    expect(page.locator(".suggestion blockquote")).to_have_text(["<b>Look</b> at the domains"] * 3)
    assert sorted(row["suggested"] for row in downloaded(page)) == ["different", "same or different"]
    page.get_by_role("button", name="As suggested").click()
    click(page, "Save 1 answer")  # where authors disagree, nothing is marked
    expect(page.locator(".about")).to_contain_text("agreed with sage in 1 of 1 answer")

    page.get_by_role("link", name="Audit").click()
    assert [{row["left_key"], row["right_key"]} for row in downloaded(page)] == [{"app:bo", "folk:bo"}]
    sample = crowded.folder / "sample.csv"
    assert len(downloaded(page, "merged pairs", sample)) == 2
    sample.write_text(sample.read_text().replace(",\n", ",1\n"))
    assert "1 of 1 pairs are right" in crowded.ukg(f"review audit --from {sample}")
    mark(page, "Bo Marlowe", "different")
    click(page, "Save 1 answer")
    eventually(lambda: ["app:bo"] in crowded.groups())
    assert stored(crowded) == [
        ("different", "crm:acc-7", "desk:linked", None),
        ("different", "app:bo", "folk:bo", None),
    ]


def test_a_pattern_is_answered_after_its_sample_is_read(browser, alike):
    with serving(alike.project) as address, visitors(browser, address) as open_page:
        page = open_page("/review/table?page=9")
        expect(page.locator(".pager")).to_contain_text("101 to 140 of 140")
        page.get_by_role("link", name="Patterns").click()
        assert [row["questions"] for row in downloaded(page)] == ["140"]
        page.locator(".patterns a").click()
        expect(page.locator(".pairs tbody tr")).to_have_count(10)

        # Meanwhile somebody answers one of them in the download.
        downloaded(page, to=(file := alike.folder / "pattern.csv"))
        file.write_text(file.read_text().replace(",\n", ",0\n", 1))
        assert "Stored 1 decision" in alike.ukg(f"review import {file}")

        page.get_by_role("button", name="Same, to 140 questions").click()  # not yet read, so it goes nowhere
        page.get_by_label("I have read the sample").check()
        click(page, "Same, to 140 questions")
        assert [verdict for verdict, *_ in stored(alike)] == ["different", *["same"] * 139]
        expect(heading(page)).to_have_text("0 patterns")
        press(page, "u")
        assert len(stored(alike)) == 1
