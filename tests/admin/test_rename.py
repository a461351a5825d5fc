import pytest
from inspection import contents, tables
from small_business import ACCOUNTS, ndjson

SETTINGS = """\
# crm is our Salesforce.
sources:
  "crm":    # the crm
    {type: file, path: crm.csv, entity: company}
  desk:
    type: file
    path: desk.csv
    entity: company
    ids: &links {crm: crm}
  bills: {type: file, path: desk.csv, entity: company, ids: {<<: *links}}
entities:
  company:
    survivorship: {name: [desk, crm]}
"""


def renamed(rox_ids, old, new):
    return {record.replace(f"{old}:", f"{new}:"): rox_id for record, rox_id in rox_ids.items()}


def test_ids_history_decisions_erasures_and_cursors_come_along(business, neo4j):
    neo4j.attach(business).run({"salesforce/Account.csv": ACCOUNTS.replace("A2,Zenith", "A4,Zenith")})
    business.ukg("review same salesforce:A3 zendesk:2")
    business.ukg("erase salesforce:C2 --yes")
    ids, periods = business.rox_ids(), business.sql("from memberships order by rox_id, source_id")
    changes, questions = business.sql("from changes order by cursor"), business.questions()

    business.ukg("source rename salesforce crm")

    assert business.rox_ids() == renamed(ids, "salesforce", "crm")
    assert business.sql("from changes order by cursor") == changes
    assert business.sql("from memberships order by rox_id, source_id") == [
        row | {"source": row["source"].replace("salesforce", "crm")} for row in periods
    ]
    assert str(business.questions()) == str(questions).replace("salesforce", "crm")
    assert set(neo4j.values("MATCH (record:Record) RETURN record.source")) >= {"crm", "zendesk"}
    assert "salesforce" not in str(neo4j.contents())
    assert "Nothing has changed" in business.ukg("run")
    after = tables(business)
    business.ukg("run --full")
    assert tables(business) == after

    business.ukg("rollback")
    assert business.rox_ids() == renamed(ids, "salesforce", "crm")


def test_a_rollback_after_it_keeps_the_new_name(business):
    ids = business.rox_ids()
    business.run({"salesforce/Account.csv": ACCOUNTS.replace("A2,Zenith Fuel,zenithfuel.com", "A4,Hooli,hooli.com")})
    business.ukg("source rename salesforce crm")
    business.ukg("rollback")
    assert business.rox_ids() == renamed(ids, "salesforce", "crm")


def test_only_the_name_changes_in_the_settings(workspace):
    files = {"crm.csv": "id,name\n1,Acme\n", "desk.csv": "id,name,crm\n7,Rocket Works,1\n"}
    workspace.run(files | {"ukg.yaml": SETTINGS.replace("\n", "\r\n").encode()})
    ids = workspace.rox_ids()
    assert len(set(ids.values())) == 1

    workspace.ukg("source rename crm no")

    expected = SETTINGS.replace('"crm"', '"no"').replace("{crm:", "{no:").replace("crm]", "no]")
    assert workspace.project.settings_file.read_bytes() == expected.replace("\n", "\r\n").encode()
    assert workspace.rox_ids() == renamed(ids, "crm", "no")


def test_it_is_what_a_run_offers_once_the_settings_have_the_new_name(business):
    ids, file = business.rox_ids(), business.project.settings_file
    file.write_text(file.read_text().replace("  salesforce:", "  crm:"))
    assert "ukg source rename salesforce crm" in business.refused("run")
    business.ukg("source rename salesforce crm")
    assert "Nothing has changed" in business.ukg("run")
    assert business.rox_ids() == renamed(ids, "salesforce", "crm")
    assert "ids: {crm: account}" in file.read_text()


def test_a_streamed_source_keeps_its_records(business):
    business.ukg("stream app", ndjson({"id": "p1", "name": "Ida Brandt"}))
    ids = business.rox_ids()
    business.ukg("source rename app portal")
    business.ukg("run --full")
    assert business.rox_ids() == renamed(ids, "app", "portal")


@pytest.mark.parametrize("point", ["change_history", "prune"])
def test_the_next_command_finishes_a_renaming_that_crashed(business, crash, point):
    business.ukg("review same salesforce:A3 zendesk:2")
    business.run({"salesforce/Account.csv": ACCOUNTS + "A4,Hooli,hooli.com,,,\n"})
    ids = business.rox_ids()
    crash(business, "source rename zendesk desk", f"ukg.admin.rename.{point}")
    assert "Nothing has changed" in business.ukg("run")
    assert business.rox_ids() == renamed(ids, "zendesk", "desk")


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("zendsk desk", "Did you mean `zendesk`"),
        ("zendesk usage", "Choose another name"),
        ("zendesk ../x", "cannot be"),
    ],
)
def test_refusals_change_nothing(business, names, message):
    before = contents(business.folder)
    assert message in business.refused(f"source rename {names}")
    assert contents(business.folder) == before
