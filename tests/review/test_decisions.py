import sqlite3
from contextlib import closing

import pytest

from ukg.store import hold_project, read_graph
from ukg.store.decisions import has_unapplied_decisions, log_file


def together(workspace, *records):
    return len({workspace.rox_id(record) for record in records}) == 1


def in_force(workspace):
    rows = workspace.sql("from decisions where undone_at is null order by decision")
    return [(row["verdict"], row["left_id"], row["right_id"] or row["value"]) for row in rows]


def test_a_decision_takes_effect_at_once_and_outlives_a_rebuild(business):
    [asked] = business.sql("from review where 'a' in (left_id, right_id)")
    business.ukg("review same salesforce:a zendesk:1 --note 'Renamed in May' --by Ana")
    assert together(business, "salesforce:a", "zendesk:1")
    business.run(options="--full")
    assert together(business, "salesforce:a", "zendesk:1")
    assert ["salesforce:a", "zendesk:1"] not in business.questions()
    [row] = business.sql("from decisions")
    assert (row["decided_by"], row["note"], row["score"]) == ("Ana", "Renamed in May", asked["score"])
    assert "Ana" in business.ukg("review log")


def test_a_new_decision_replaces_the_old_and_undoing_it_asks_again(business):
    business.ukg("review same salesforce:a zendesk:1")
    assert "This replaces" in business.ukg("review different zendesk:1 salesforce:a")
    assert not together(business, "salesforce:a", "zendesk:1")
    assert ["salesforce:a", "zendesk:1"] not in business.questions()
    business.ukg("review undo salesforce:a zendesk:1")
    assert ["salesforce:a", "zendesk:1"] in business.questions()
    assert len(business.sql("from decisions where undone_at is not null")) == 2
    assert "nothing to undo" in business.refused("review undo salesforce:a zendesk:1")


def test_a_contradiction_is_refused_naming_the_chain(business):
    business.ukg("review same salesforce:a salesforce:b")
    business.ukg("review same salesforce:b salesforce:e")
    message = business.refused("review different salesforce:a salesforce:e")
    assert "salesforce:a and salesforce:b are the same" in message
    assert "salesforce:b and salesforce:e are the same" in message
    assert len(in_force(business)) == 2


def test_a_detach_supersedes_and_its_undoing_restores(business):
    business.ukg("review same salesforce:b salesforce:c")
    business.ukg("review detach salesforce:b")
    assert in_force(business) == [("different", "b", "c"), ("different", "b", "3"), ("different", "b", "4")]
    assert ["salesforce:b"] in business.groups()
    assert "alone already" in business.ukg("review detach salesforce:b")
    business.ukg("review undo salesforce:b")
    assert in_force(business) == [("same", "b", "c")]
    assert together(business, "salesforce:b", "salesforce:c", "zendesk:3")


def test_decisions_made_during_a_run_wait_and_count_towards_a_detach(business):
    with hold_project(business.project, "a run"):
        assert "run is in progress" in business.ukg("review same salesforce:a salesforce:c")
        business.ukg("review detach salesforce:a")
        business.ukg("review different salesforce:b zendesk:2")
        assert "zendesk:2" not in business.ukg("review list")
        with read_graph(business.project) as graph:
            assert has_unapplied_decisions(business.project, graph)
    business.run()
    assert [other for _, left, other in in_force(business) if left == "a"] == ["c", "3", "4"]
    with read_graph(business.project) as graph:
        assert not has_unapplied_decisions(business.project, graph)


def test_a_pin_is_cleaned_replaced_and_withdrawn(business):
    business.ukg("review pin zendesk:3 domain https://www.Larkfen.co.uk/about")
    assert business.entity("salesforce:c")["domain"] == "larkfen.co.uk"
    business.ukg("review pin zendesk:3 domain larkfen.de")
    assert in_force(business) == [("pin", "3", "larkfen.de")]
    business.ukg("review pin salesforce:c domain larkfen.fr")
    business.ukg("review unpin zendesk:4 domain")
    assert business.entity("salesforce:c")["domain"] == "larkfen.com"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("same salesforce:a salesforce:a", "twice"),
        ("same salesforce:a salesforce:p", "one type"),
        ("same salesforce:a salesforce:nobody", "salesforce:nobody"),
        ("detach salsforce:a", "salesforce"),
        ("pin salesforce:a nme X", "`name`"),
        ("pin salesforce:a phone n/a", "not a usable phone"),
        ("unpin salesforce:a name", "no pinned name"),
        ("undo salesforce:a", "No detach"),
        ("list --source zendsk", "`zendesk`"),
        ("import missing.csv", "missing.csv"),
    ],
)
def test_a_mistake_is_named_and_stores_nothing(business, command, cause):
    assert cause in business.refused(f"review {command}")
    assert "Nobody has decided" in business.ukg("review log")


def test_an_id_of_two_types_is_settled_by_the_other_record_or_by_entity(business):
    users = '{"id": 1, "name": "Uma Kestrel"}\n{"id": 2, "name": "Joss Ferriby"}\n'
    business.run({"zendesk/users.ndjson": users})
    assert "--entity" in business.refused("review same zendesk:1 zendesk:2")
    business.ukg("review same zendesk:1 zendesk:2 --entity person")
    business.ukg("review same zendesk:1 salesforce:a")
    types = business.sql("select entity_type from decisions order by decision")
    assert [row["entity_type"] for row in types] == ["person", "company"]


def merge_in_salesforce(business, loser, master):
    header, *rows = (business.folder / "salesforce/Account.csv").read_text().splitlines()
    rows = [row + (f",true,{master}" if row.startswith(f"{loser},") else ",false,") for row in rows]
    return business.run({"salesforce/Account.csv": "\n".join([f"{header},IsDeleted,MasterRecordId", *rows])})


def test_decisions_and_pins_follow_a_record_to_its_successor(business):
    business.ukg("review same salesforce:e zendesk:1")
    business.ukg("review pin salesforce:e industry Shipping")
    merge_in_salesforce(business, "e", "b")
    assert together(business, "salesforce:b", "zendesk:1")
    assert business.entity("salesforce:b")["industry"] == "Shipping"
    assert "This replaces" in business.ukg("review different salesforce:b zendesk:1")
    assert not together(business, "salesforce:b", "zendesk:1")


def test_where_following_makes_decisions_collide_different_stands(business):
    business.ukg("review different salesforce:b zendesk:1")
    business.ukg("review same salesforce:e zendesk:1")
    assert "set aside" in merge_in_salesforce(business, "e", "b")
    assert not together(business, "salesforce:b", "zendesk:1")
    business.ukg("review same salesforce:b zendesk:1")
    assert together(business, "salesforce:b", "zendesk:1")


def test_a_detached_lead_leaves_its_contact_with_the_others(business):
    business.run(
        {
            "salesforce/Lead.csv": "Id,LastName,IsConverted,ConvertedContactId\nl,Rowntree,true,p\n",
            "zendesk/users.ndjson": '{"id": 7, "name": "Ida Rowntree", "email": "ida@haldenrobotics.com"}',
        }
    )
    assert together(business, "salesforce:l", "salesforce:p", "zendesk:7")
    business.ukg("review detach salesforce:l")
    assert ["salesforce:p", "zendesk:7"] in business.groups()


def test_a_decision_on_a_dropped_record_can_be_undone(business):
    business.ukg("review same salesforce:a vendor:92")
    business.run({"vendor.csv": "id,name,domain,industry\n91,Tarnwick Inc,tarnwick.com,Software\n"})
    business.ukg("review undo vendor:92 salesforce:a")
    assert in_force(business) == []


def test_an_import_is_all_or_nothing_and_can_be_repeated(business):
    file = business.folder / "answers.csv"
    rows = "left_source,left_id,right_source,right_id,match\nsalesforce,a,zendesk,1,1\nsalesforce,b,zendesk,2,0\n"
    for bad, cause in [
        ("salesforce,a,zendesk,77,1", "zendesk:77"),
        ("salesforce,e,zendesk,1,perhaps", "perhaps"),
        ("salesforce,e,zendesk,1,1\nsalesforce,e,salesforce,a,0", "contradict"),
    ]:
        file.write_text(rows + bad)
        assert cause in business.refused(f"review import {file}")
    assert "Nobody has decided" in business.ukg("review log")
    file.write_text(rows + "salesforce,d,vendor,91,\n")
    assert "1 same, 1 different" in business.ukg(f"review import {file}")
    assert "Stored 0" in business.ukg(f"review import {file}")
    assert in_force(business) == [("same", "a", "1"), ("different", "b", "2")]
    assert together(business, "salesforce:a", "zendesk:1")


def test_the_walk_asks_the_most_valuable_first(business):
    said = business.ukg("review", input="what\nd\nu\ns Renamed in May\nn\n1\n")
    assert said.index("Halden Robotics") < said.index("Pellucid Labs") < said.index("Tarnwick LLC")
    assert together(business, "salesforce:a", "zendesk:1")
    assert business.questions() == [["salesforce:b", "zendesk:2"]]
    assert business.sql("from decisions where note = 'Renamed in May'")[0]["verdict"] == "same"


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_a_lost_log_stops_runs_and_comes_back_from_an_export(business, format):
    business.ukg("review same salesforce:b salesforce:c --note '=why'")
    business.ukg("review detach salesforce:b")
    business.ukg("review pin salesforce:a name Halden")
    before = business.sql("from decisions order by decision")
    log_file(business.project).unlink()
    assert "is missing" in business.refused("run --full")
    assert "is missing" in business.refused("review same salesforce:a zendesk:1")
    business.ukg(f"export decisions --to {business.folder}/out --format {format}")
    for _ in range(2):
        business.ukg(f"import {business.folder}/out")
    business.run()
    assert business.sql("from decisions order by decision") == before


def test_a_newer_or_damaged_log_is_refused_untouched(business):
    business.ukg("review different salesforce:a zendesk:1")
    file = log_file(business.project)
    with closing(sqlite3.connect(file)) as connection:
        assert connection.execute("pragma journal_mode").fetchone() == ("wal",)
        connection.execute("pragma user_version = 99")
    assert "Upgrade ukg" in business.refused("review same salesforce:a zendesk:1")
    file.write_bytes(b"not a database" * 100)
    assert "damaged" in business.refused("run --full")
    assert file.read_bytes() == b"not a database" * 100
