import pytest
from inspection import contents, tables
from small_business import ACCOUNTS, CONTACTS, ORGANIZATIONS, ndjson, track

# It merges Initech into Globex, splits Acme's help desk off, drops Zenith, adds Hooli and changes a title.
BAD_DAY = {
    "salesforce/Account.csv": ACCOUNTS.replace("A2,Zenith Fuel,zenithfuel.com,,A1,94107", "A4,Hooli,hooli.com,,,"),
    "salesforce/Contact.csv": CONTACTS.replace("Director", "Villain"),
    "zendesk/organizations.ndjson": ndjson(
        {"id": 1, "name": "Vandelay Imports", "domain_names": ["vandelayimports.com"]},
        {"id": 2, "name": "Globex Shipping", "external_id": "A3"},
    ),
}


def feed(workspace, run):
    rows = workspace.sql("from changes where run = $run", run=run)
    return {(row["change"], row["rox_id"], row["other_rox_id"]) for row in rows}


def test_dry_run_shows_each_kind_of_change_and_makes_none(business, neo4j):
    neo4j.attach(business).ukg("run")
    business.ukg("review different salesforce:A1 salesforce:A3")
    business.write(BAD_DAY)
    before, written = contents(business.folder), neo4j.last_write()

    shown = business.ukg("run --dry-run")

    assert "Initech Software (zendesk:2) into Globex Shipping" in shown
    assert "Vandelay Imports (zendesk:1) from Acme Rockets" in shown
    assert "would be dropped:\n  Zenith Fuel (salesforce:A2)" in shown
    assert "title: Director -> Villain" in shown
    assert contents(business.folder) == before
    assert neo4j.last_write() == written


def test_rollback_gives_the_earlier_graph_and_reports_each_reversal(business, neo4j):
    neo4j.attach(business).ukg("run")
    before, old, copy = tables(business), business.rox_ids(), neo4j.contents()
    versions = business.sql("from sources order by source")
    business.run(BAD_DAY)
    new = business.rox_ids()

    assert "undone, by run 3" in business.ukg("rollback")

    assert tables(business, without=["redirects"]) | {"redirects": []} == before
    assert business.sql("from sources order by source") == versions
    assert feed(business, 3) >= {
        ("created", old["salesforce:A2"], None),
        ("dropped", new["salesforce:A4"], None),
        ("merged", new["zendesk:1"], old["salesforce:A1"]),
        ("split", old["salesforce:A3"], old["zendesk:2"]),
        ("updated", old["salesforce:C2"], None),
    }
    cursors = [row["cursor"] for row in business.sql("from changes order by run, cursor")]
    assert cursors == sorted(set(cursors))
    # Only the redirect from the ID of the part that was split off is new.
    assert [(row["old_rox_id"], row["rox_id"]) for row in business.sql("from redirects")] == [
        (new["zendesk:1"], old["salesforce:A1"])
    ]
    acme = old["salesforce:A1"]
    assert [line for line in neo4j.contents() if acme not in line] == [line for line in copy if acme not in line]
    assert "goes back once" in business.refused("rollback")


def test_ids_of_the_undone_run_return_with_their_records_and_go_to_no_others(business):
    business.run(BAD_DAY)
    issued = business.rox_ids()
    business.ukg("rollback")
    business.run({"salesforce/Account.csv": ACCOUNTS + "A5,Pied Piper,piedpiper.com,,,\n"})
    assert business.rox_id("salesforce:A5") not in issued.values()

    business.run(BAD_DAY)

    assert business.rox_ids() == issued


def test_decisions_and_streamed_records_since_the_run_stay_with_their_ids(business):
    business.run({"salesforce/Account.csv": ACCOUNTS + "A4,Hooli,hooli.com,,,\n"})
    business.ukg("review detach zendesk:1")
    business.ukg("review same salesforce:A2 zendesk:2")
    business.ukg("stream app", ndjson({"id": "p1", "name": "Ida Brandt", "email": "ida@halden.no"}))
    expected = business.rox_ids()
    del expected["salesforce:A4"]

    business.ukg("rollback")

    assert business.rox_ids() == expected
    assert len(business.sql("from decisions where undone_at is null")) == 3


def test_a_stream_that_began_after_the_run_stays(business):
    business.run(BAD_DAY)
    settings = business.project.settings_file
    settings.write_text(settings.read_text().replace("  live:", "  forms: {type: file, entity: company}\n  live:"))
    business.ukg("stream forms", ndjson({"id": "f1", "name": "Stark Industries"}))
    rox_id = business.rox_id("forms:f1")

    business.ukg("rollback")

    assert business.rox_id("forms:f1") == rox_id


@pytest.mark.parametrize("change", ["drop a source", "add a type"])
def test_rollback_returns_to_the_earlier_settings(business, change):
    before, text = tables(business), business.project.settings_file.read_text()
    if change == "drop a source":
        business.run({"ukg.yaml": text.replace("  usage: {type: usage, path: usage}\n", "")}, "--allow-drop usage")
    else:
        more = text.replace("entities:", "  ports: {type: file, path: sites.csv, entity: port}\nentities:")
        business.run({"ukg.yaml": more + "  port:\n    attributes: {street: street}\n"})
    assert tables(business) != before

    business.ukg("rollback")

    assert tables(business) == before


def test_there_is_nothing_before_the_first_run(business):
    before = contents(business.folder)
    assert "no graph from before the last run" in business.refused("rollback")
    assert contents(business.folder) == before


@pytest.mark.parametrize("command", ["rollback", "backup", "erase crm:1 --yes", "source rename crm sales"])
def test_no_operation_makes_a_fresh_clone_look_like_a_new_project(workspace, command):
    workspace.write({"ukg.yaml": "project: p\nsources: {crm: {type: file, entity: person}}"})
    assert "no graph" in workspace.refused(command)
    assert "its state (the .ukg folder) is missing" in workspace.refused("run")


def test_a_run_that_found_nothing_new_is_not_the_one_undone(business):
    business.run({"zendesk/organizations.ndjson": ndjson(*ORGANIZATIONS, {"id": 3, "name": "Hooli"})})
    business.run()
    business.ukg("rollback")
    assert "zendesk:3" not in business.rox_ids()


@pytest.mark.parametrize(("options", "events"), [("", 6), ("--allow-drop usage", 5)])
def test_events_whose_file_is_gone_outlive_a_rollback_unless_they_are_dropped(business, options, events):
    business.run({"usage/today.ndjson": ndjson(track(8, "2026-06-02"))})
    business.ukg(f"rollback {options}")
    assert business.entity("usage:g1")["events"] == 4
    business.run({"usage/today.ndjson": ndjson(track(9, "2026-06-03"))})
    assert business.entity("usage:g1")["events"] == events
