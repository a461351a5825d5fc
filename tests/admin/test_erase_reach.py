"""An erasure reaches all that ukg keeps, and nobody but the person."""

import shutil
import zipfile

import pytest
from inspection import holders
from neo4j_fixture import Neo4j
from small_business import CONTACTS, TICKETS, USERS, ndjson
from workspace import Workspace, slow

SETTINGS = """
    sources:
      crm: {type: file, path: p.csv, entity: person}
      firms: {type: file, path: c.csv, entity: company}
      forms: {type: file, entity: person}
"""
HEAD, VICTORIA = "id,name,email,title\n", "1,Victoria Park,vpark@larkfen.com,CEO\n"
FILES = {
    "ukg.yaml": SETTINGS,
    "p.csv": f"{HEAD}{VICTORIA}2,Tom Berg,tom@larkfen.com,Aide to Victoria Park\n3,Ida Roe,ida@halden.io,\n",
    "c.csv": "id,name,street\n1,Otter Ltd,12 Victoria Park Road\n2,Halden,c/o Victoria Park\n",
}
HER_FORM = ndjson({"id": "f", "name": "V. Park", "email": "vpark@larkfen.com"})


def test_a_street_a_later_owner_of_the_address_and_a_later_value_are_spared(workspace):
    workspace.run(FILES)
    assert "street of firms:1" in workspace.ukg("erase crm:1 --yes")
    assert [workspace.entity(f"firms:{id}")["street"] for id in "12"] == ["12 Victoria Park Road", None]
    assert workspace.entity("crm:2", "person")["title"] is None
    workspace.run({"p.csv": f"{HEAD}2,Tom Berg,vpark@larkfen.com,CFO\n3,Ida Roe,ida@halden.io,\n"})
    tom = workspace.entity("crm:2", "person")
    assert (tom["name"], tom["email"], tom["title"]) == ("Tom Berg", None, "CFO")


def test_the_name_of_a_record_that_is_long_gone_comes_from_its_history(business):
    ticket = {"id": 23, "subject": "Refund for Hank Scorpio (hank@globexshipping.com)", "requester_id": 12}
    business.run(
        {"zendesk/tickets.ndjson": ndjson(*TICKETS, ticket), "salesforce/Contact.csv": CONTACTS.split("C2")[0]}
    )
    business.run({"zendesk/users.ndjson": ndjson(*USERS, {"id": 13, "name": "Ida Roe"})})
    assert "Out of ukg's reach: the sources" in business.ukg("erase salesforce:C2 --yes")
    business.run(options="--full")
    assert holders(business.project.state, "scorpio", "hank@") == []


def test_what_ukg_does_not_hold_is_asked_for(workspace):
    others = f"{HEAD}2,Tom Berg,tom@larkfen.com,Aide to Hank Scorpio\n3,Ida Roe,ida@halden.io,\n"
    workspace.run(FILES | {"p.csv": f"{others}4,,hank@globexshipping.com,\n"})
    workspace.run({"p.csv": others})
    workspace.run({"p.csv": f"{others}5,Bo Tarn,bo@halden.io,\n"})
    assert "--name NAME --email ADDRESS" in workspace.refused("erase crm:4 --yes")
    workspace.ukg("erase crm:4 --yes --name 'Hank Scorpio' --email hank@globexshipping.com")
    workspace.run(options="--full")
    assert holders(workspace.project.state, "scorpio", "hank@") == []


@pytest.mark.parametrize("content", [None, slow("{")])
def test_a_lost_register_comes_back_from_the_graph(workspace, content):
    workspace.run(FILES)
    workspace.ukg("backup old.zip")
    workspace.ukg("erase crm:1 --yes")
    for command, typed in ("stream forms", HER_FORM), ("restore old.zip --replace", None), ("run --full", None):
        workspace.write({".ukg/erasures.json": content}).ukg(command, typed)
        assert holders(workspace.project.state, "vpark", "Aide to") == []


def test_a_register_that_is_lost_with_the_graph_comes_back_from_the_graph_before(workspace):
    workspace.run(FILES)
    workspace.ukg("backup old.zip")
    workspace.run({"c.csv": FILES["c.csv"] + "3,Hooli,\n"})
    workspace.ukg("erase crm:1 --yes")
    workspace.write({".ukg/erasures.json": None, ".ukg/graph.duckdb": None}).ukg("restore old.zip")
    assert holders(workspace.project.state, "vpark") == []


def test_a_pinned_name_and_address_are_theirs_too(workspace):
    workspace.run(FILES | {"p.csv": FILES["p.csv"] + "4,Li Wei,,Aide to Victoria Adeyemi\n"})
    workspace.ukg("review pin crm:1 name 'Victoria Adeyemi'")
    workspace.ukg("review pin crm:1 email adeyemi@home.org")
    workspace.ukg("erase crm:1 --yes")
    workspace.ukg("stream forms", ndjson({"id": "f", "name": "Victoria Adeyemi", "email": "adeyemi@home.org"}))
    assert holders(workspace.project.state, "adeyemi") == []


def test_somebody_whose_events_a_rollback_set_aside_is_known_by_name(business):
    traits = {"name": "Ida Brandt", "email": "ida@brandt.org"}
    call = {"type": "identify", "messageId": "x", "userId": "u9", "traits": traits, "timestamp": "2026-06-02T10:00:00Z"}
    business.run({"usage/later.ndjson": ndjson(call)})
    business.ukg("rollback")
    assert "Ida Brandt" in business.ukg("erase usage:u9 --yes")
    assert holders(business.project.state, "brandt") == []


def test_backups_are_rewritten_and_still_restore(workspace, tmp_path):
    workspace.run(FILES)
    workspace.ukg("review pin crm:3 title Buyer")
    workspace.ukg("backup")
    workspace.ukg("source rename crm sales")
    workspace.ukg("backup")
    assert "Rewrote 2 backups" in workspace.ukg("erase sales:1 --yes")
    for number, file in enumerate((workspace.folder / "ukg-backups").glob("*.zip")):
        with zipfile.ZipFile(file) as archive:
            archive.extractall(tmp_path / "unpacked")
        assert holders(tmp_path / "unpacked", "vpark", "Aide to") == []
        moved = Workspace(tmp_path / f"moved-{number}")
        moved.ukg(f"restore {file}")
        moved.run({name: FILES[name] for name in ("p.csv", "c.csv")})
        assert {(row["name"], row["title"]) for row in moved.sql("from person")} == {
            ("Tom Berg", None),
            ("Ida Roe", "Buyer"),
        }


def test_a_backup_that_cannot_be_cleared_is_named(workspace):
    workspace.run(FILES | {"ukg-backups/ukg-1.zip": "cut short"})
    assert "ukg-1.zip is as it was, and may still hold them" in workspace.refused("erase crm:1 --yes")
    assert "crm:1" not in workspace.rox_ids()


def test_her_pins_go_and_the_pins_of_an_entity_that_she_left_stay(workspace):
    workspace.run(FILES)
    workspace.ukg("review same crm:3 crm:1")
    workspace.ukg("review same crm:3 crm:2")
    workspace.ukg("review pin crm:1 title Buyer")
    workspace.ukg("review detach crm:1")
    workspace.ukg("review pin crm:1 title Founder")
    workspace.ukg("erase crm:1 --yes")
    assert ["crm:2", "crm:3"] in workspace.groups()
    assert workspace.entity("crm:3", "person")["title"] == "Buyer"
    assert holders(workspace.project.state, "Founder", "crm:1") == []


def test_the_local_neo4j_keeps_notes_and_no_trace(business, neo4j):
    local = Neo4j(business.folder)
    local.start()
    try:
        local.attach(business).ukg("neo4j sync")
        local.query("MATCH (it:Company {name: 'Acme Rockets'}) SET it.tier = 'gold' CREATE (:Note)-[:ON]->(it)")
        assert holders(business.folder / ".ukg-neo4j", "okafor")
        assert "Rewrote the local Neo4j" in business.ukg("erase zendesk:11 --yes")
        assert holders(business.folder / ".ukg-neo4j", "okafor", "maria") == []
        assert local.values("MATCH (:Note)-[:ON]->(it:Company) RETURN it.tier") == ["gold"]
        assert "nothing to write" in business.ukg("neo4j sync")
    finally:
        local.stop()
        shutil.rmtree(business.folder / ".ukg-neo4j")
