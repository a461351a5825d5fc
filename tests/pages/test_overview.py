"""The overview says what is wrong, in Chromium."""

from datetime import datetime

import pytest
from chromium import serving, visitors
from playwright.sync_api import expect

CONTACTS = "sf/Contact_2026-03-01.csv"
FILES = {
    "ukg.yaml": """
        sources:
          sf: {type: salesforce, path: sf}
          shop: {type: file, path: shop.csv, entity: company}
    """,
    "sf/Account.csv": "Id,Name\na,Halden Robotics\n",
    CONTACTS: "Id,AccountId,LastName\np,a,Rowntree\n",
    "shop.csv": "id,name\n1,Ossery Marine\n",
}


@pytest.fixture
def look(browser, workspace):
    """Loads the overview afresh."""
    workspace.write(FILES)
    with serving(workspace.project) as address, visitors(browser, address) as open_page:
        page = open_page("/api")

        def look():
            assert page.goto("/overview").ok
            return page

        yield look


def times_of(page, source):
    """When it was last read, and last changed."""
    times = page.locator("#sources tbody", has_text=source).locator("time").all()
    return [datetime.fromisoformat(time.get_attribute("datetime")).replace(tzinfo=None) for time in times]


def test_missing_files_failed_runs_and_broken_settings(workspace, look):
    workspace.write({"shop.csv": None}).refused("run")
    page = look()
    expect(page.locator("#attempts li")).to_contain_text(["Failed"])
    expect(page.get_by_role("alert").first).to_contain_text("The last run failed at extract shop")

    workspace.run(FILES)
    assert look().get_by_role("alert").count() == 0
    # A newer export in the place of the old one is no missing file.
    workspace.write({CONTACTS: None, "sf/Contact_2026-03-02.csv": FILES[CONTACTS]})
    assert look().get_by_role("alert").count() == 0

    workspace.write({"shop.csv": None, "sf/Account.csv": None})
    assert look().locator(".trouble code:first-child").all_inner_texts() == ["sf/Account.csv", "shop.csv"]
    expect(page.get_by_role("alert")).to_contain_text(["sf may be out of date", "shop may be out of date"])

    workspace.write({"sf/Account.csv": "Nothing\nuseful\n", "shop.csv": "no,key\n1,2\n"}).refused("run")
    expect(look().locator(".trouble")).to_have_text(["The last run did not read it."] * 2)

    workspace.write(FILES | {"ukg.yaml": "sources: {later: {type: usage, path: sf}}"})
    expect(look().locator("#sources tbody")).to_contain_text(["not yet", "no longer in ukg.yaml", "no longer in"])

    workspace.write({"ukg.yaml": "sources: {sf: {type: salesfarce, path: sf}}"})
    expect(look().get_by_role("alert").last).to_contain_text("salesfarce")
    expect(page.locator("#sources tbody")).to_have_count(2)


def test_when_each_source_was_read_and_what_the_attempts_did(workspace, look):
    workspace.run()
    workspace.run({"shop.csv": "id,name\n1,Ossery Marine\n2,Pellworth\n"})
    workspace.run()
    page = look()
    assert page.locator("#attempts li p").all_inner_texts() == [
        "Nothing had changed.",
        "Run 2. Entities: 1 new.",
        "Run 1. Entities: 3 new.",
    ]
    pulled = workspace.project.last_attempt()["pulled"]
    for row in workspace.sql("from sources"):
        stored = datetime.fromisoformat(pulled[row["source"]]), row["changed_at"]
        assert times_of(page, row["source"]) == [time.replace(microsecond=0) for time in stored]
