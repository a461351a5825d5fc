"""What people add to ukg's nodes and relationships lasts, and stays with what it was attached to."""

import random
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import pytest
from fastapi.testclient import TestClient
from small_business import ACCOUNTS, CONTACTS, FILES, ORGANIZATIONS, SETTINGS, TICKETS, USERS, ndjson
from workspace import slow

from ukg.model.runs import Options
from ukg.publish.neo4j import sync, writer
from ukg.run import run_pipeline
from ukg.web import create_app

INITECH, GLOBEX, ZENITH = "zendesk:2", "salesforce:A3", "salesforce:A2"
AS_GLOBEX = ORGANIZATIONS[1] | {"name": "Globex Shipping", "domain_names": [], "external_id": "A3"}
MERGE = {"zendesk/organizations.ndjson": ndjson(ORGANIZATIONS[0], AS_GLOBEX)}
DROP = {"zendesk/users.ndjson": ndjson(USERS[0]), "zendesk/tickets.ndjson": ndjson(TICKETS[0])}
WITH_SEGMENT = {
    "ukg.yaml": f"{SETTINGS}      company:\n        attributes: {{segment: text}}\n".replace(
        "path: salesforce}", "path: salesforce, objects: {Account: {fields: {segment: Segment}}}}"
    ),
    "salesforce/Account.csv": ACCOUNTS.replace("\n", ",Large\n").replace("Large", "Segment", 1),
}


@pytest.fixture
def annotated(published, neo4j):
    """Every node and relationship bears notes that no other has."""
    neo4j.query("MATCH ()-[edge]->() SET edge.remark = elementId(edge)")
    neo4j.query(
        """MATCH (node:!_UkgSync) WITH node, elementId(node) AS id
        SET node.remark = id, node.checked = date('2026-03-01'), node:Seen, node:$('Is ' + right(id, 1))
        CREATE (:Note {id: id})-[:`IS ABOUT` {year: 2026}]->(node)-[:LIKE]->(node)"""
    )
    neo4j.query("MATCH (one:Company), (other:Company) WHERE one <> other CREATE (one)-[:RIVAL]->(other)")
    return published


def company(neo4j, rox_id):
    return neo4j.values("MATCH (company:Company {rox_id: $rox_id}) RETURN company", rox_id=rox_id)[0]


def keyless(lines):
    """Without what depends on a source's name: keys, and which record of a question is the left one."""
    return sorted(
        re.sub(r"\('ukg_(key|digest|caption)', [^)]+\)", "", line) for line in lines if "FEEDBACK" not in line
    )


def annotate(neo4j, rox_id, clauses):
    neo4j.query(f"MATCH (it:Company {{rox_id: $rox_id}}) {clauses}", rox_id=rox_id)


@pytest.mark.parametrize(
    "change",
    [
        slow({"salesforce/Account.csv": ACCOUNTS.replace("Fuel", "Energy").replace("+1 415 867 5301", "")}),
        slow({"salesforce/Contact.csv": CONTACTS.replace("C1,A1", "C1,A2")}),
        MERGE,
        DROP,
        slow({"ukg.yaml": SETTINGS[: SETTINGS.index("      sites:")]}),
    ],
    ids=["values", "employer", "merge", "drop", "entity type"],
)
def test_notes_are_as_they_were_once_a_change_is_reversed(annotated, neo4j, change):
    before = neo4j.contents()
    for reverse in ("run", "rollback"):
        annotated.run(change, "--allow-drop sites" if "ukg.yaml" in change else "")
        assert neo4j.contents() != before
        assert "nothing to write" in annotated.ukg("neo4j sync")
        annotated.write(FILES).ukg(reverse)
        assert [line for line in neo4j.contents() if "WORKED_AT" not in line] == before  # a job change is history


def test_edits_are_undone_and_notes_are_not(annotated, neo4j):
    before = neo4j.contents()
    neo4j.query("MATCH (company:Company) SET company.name = 7, company.city = 'Leeds'")
    neo4j.query("MATCH ()-[edge:SUBSIDIARY_OF]->() SET edge.is_primary = false")
    annotated.ukg("neo4j sync")
    assert neo4j.contents() == before


def test_notes_follow_a_merge_and_none_hides_another(published, neo4j):
    initech, globex = published.rox_id(INITECH), published.rox_id(GLOBEX)
    annotate(
        neo4j, initech, "SET it:Vip, it.tier = 'gold', it.steward = 'Ana', it.seats = [5] CREATE (:Note)-[:ON]->(it)"
    )
    annotate(neo4j, globex, "SET it.tier = 'silver', it.steward = 'Ana'")
    annotate(neo4j, initech, "MATCH (it)<-[job:WORKS_AT]-() SET job.role = 'champion'")
    published.run(MERGE)
    [merged] = neo4j.values("MATCH (:Note)-[:ON]->(it:Vip)<-[:WORKS_AT {role: 'champion'}]-() RETURN it")
    assert merged["rox_id"] == globex
    assert [merged[name] for name in ("tier", "tier_2", "steward", "steward_2", "seats")] == [
        "silver",
        "gold",
        "Ana",
        None,
        [5],
    ]
    assert neo4j.values("MATCH (it) WHERE it:Vip OR it.seats = [5] RETURN it.rox_id") == [globex]
    before = neo4j.last_write()
    published.ukg("neo4j sync")
    assert neo4j.last_write() == before


def test_what_is_written_or_deleted_during_a_merge_stays_so(published, neo4j):
    initech, globex = published.rox_id(INITECH), published.rox_id(GLOBEX)
    annotate(neo4j, initech, "SET it:Vip, it.tier = 'gold', it.secret = 'x'")
    published.run(MERGE)
    annotate(neo4j, globex, "SET it.tier = 'platinum' REMOVE it.secret, it:Vip CREATE (:Note)-[:ON]->(it)")
    published.run(FILES)
    assert (company(neo4j, initech)["tier"], company(neo4j, globex)["tier"]) == ("gold", "platinum")
    assert neo4j.values("MATCH (:Note)-[:ON]->(it) RETURN it.rox_id") == [globex]
    assert not [line for line in neo4j.contents() if "secret" in line or "Vip" in line]


@pytest.mark.parametrize("seed", [0, slow(1)])
def test_merges_of_merges_can_be_undone_in_any_order(annotated, neo4j, seed):
    before, chance = neo4j.contents(), random.Random(seed)
    pairs = [f"{INITECH} {GLOBEX}", f"{GLOBEX} {ZENITH}", "zendesk:12 salesforce:C2"]
    for pair in chance.sample(pairs, 3):
        annotated.ukg(f"review same {pair}")
    assert {"remark", "remark_2", "remark_3"} <= set(company(neo4j, annotated.rox_id(INITECH)))
    assert neo4j.values("MATCH (:Note)-->(it:_UkgRetired) RETURN it") == []
    for pair in chance.sample(pairs, 3):
        annotated.ukg(f"review undo {pair}")
    assert neo4j.contents() == before


def test_an_interrupted_sync_loses_no_note(annotated, neo4j, monkeypatch):
    before, commit, chance = neo4j.contents(), writer.Writer.commit, random.Random(1)

    def commit_and_perhaps_stop(self, **options):
        stamp = self.stamp
        commit(self, **options)
        if self.stamp != stamp and chance.random() < 0.6:
            raise KeyboardInterrupt

    for files in (MERGE | DROP, FILES):
        annotated.write({".env": None}).run(files)
        neo4j.attach(annotated, wipe=False)
        with monkeypatch.context() as patch:
            patch.setattr(writer, "BATCH_ROWS", 3)
            patch.setattr(writer.Writer, "commit", commit_and_perhaps_stop)
            for _ in range(50):
                with suppress(KeyboardInterrupt):
                    sync(annotated.project)
                    break
            else:
                pytest.fail("It never finished.")
    assert neo4j.contents() == before


def test_a_renamed_source_keeps_the_notes_even_of_what_is_away(annotated, neo4j):
    before = keyless(neo4j.contents())
    annotated.run(DROP)
    annotated.ukg("source rename zendesk helpdesk")
    annotated.ukg("source rename salesforce crm")
    annotated.run({name: FILES[name] for name in DROP})
    assert keyless(neo4j.contents()) == sorted(
        line.replace("'zendesk'", "'helpdesk'").replace("'salesforce'", "'crm'") for line in before
    )
    assert neo4j.values("MATCH ()-[question:FEEDBACK_REQUIRED]->() RETURN question.remark IS NOT NULL") == [True]


@pytest.mark.parametrize("where", [slow("in place"), "afresh"])
def test_a_restore_reverses_merges_splits_and_renamings_with_their_notes(annotated, neo4j, where):
    before, acme = neo4j.contents(), annotated.rox_id("salesforce:A1")
    annotated.ukg("backup")
    elsewhere = ORGANIZATIONS[0] | {"name": "Vandelay", "external_id": None, "domain_names": ["vandelay.com"]}
    annotated.run({"zendesk/organizations.ndjson": ndjson(elsewhere, AS_GLOBEX)})
    split_off = annotated.rox_id("zendesk:1")
    assert split_off != acme
    annotate(neo4j, split_off, "SET it.since = 'the split'")
    if where == "afresh":
        annotated.ukg("source rename usage product")
        shutil.rmtree(annotated.project.state)
        annotated.write(FILES).ukg("restore")
        annotated.ukg("neo4j sync --force")
    else:
        annotated.ukg("source rename zendesk helpdesk")
        annotated.ukg("restore --replace")
        before = [line.replace("'zendesk'", "'helpdesk'") for line in before]
    assert company(neo4j, acme)["since"] == "the split"
    annotate(neo4j, acme, "REMOVE it.since WITH it MATCH (it)<-[:_UKG_MERGED]-(retired) DETACH DELETE retired")
    assert keyless(neo4j.contents()) == keyless(before)


def test_an_erased_persons_notes_stay_without_any_of_their_values(published, neo4j):
    published.run({"zendesk/users.ndjson": ndjson(USERS[0], USERS[1] | {"id": USERS[1]["email"]})})
    neo4j.query("MATCH (it {name: 'Peter Gibbons'}) SET it.mood = 'calm' CREATE (:Note)-[:ON]->(it)")
    published.ukg(f"erase zendesk:{USERS[1]['email']} --yes")
    assert neo4j.values("MATCH (:Note)-[:ON]->(it:_UkgRetired) RETURN it.mood") == ["calm"] * 2
    assert not re.search("peter|gibbons", str(neo4j.contents()), re.IGNORECASE)


def test_an_attribute_takes_no_note_with_its_name_and_leaves_nothing_behind(published, neo4j):
    globex = published.rox_id(GLOBEX)
    annotate(neo4j, globex, "SET it.segment = 'mine'")
    published.run(WITH_SEGMENT)
    assert (company(neo4j, globex)["segment"], company(neo4j, globex)["segment_own"]) == ("Large", "mine")
    published.run(FILES)
    assert "Large" not in str(neo4j.contents())
    annotate(neo4j, globex, "SET it.segment = 'mine again'")
    assert "nothing to write" in published.ukg("neo4j sync")


def test_one_of_ukgs_labels_on_another_kind_of_node_is_set_aside(published, neo4j):
    annotate(neo4j, globex := published.rox_id(GLOBEX), "SET it:DeliverySite, it.tier = 'gold'")
    published.run()
    assert company(neo4j, globex).labels == {"Company", "DeliverySite_own"}
    assert company(neo4j, globex)["tier"] == "gold"


def test_nodes_from_before_the_marker_listed_their_properties_are_taken_over(published, neo4j):
    published.run(WITH_SEGMENT)
    neo4j.query("MATCH (marker:_UkgSync) REMOVE marker.facts")
    annotate(neo4j, globex := published.rox_id(GLOBEX), "SET it.tier = 'gold'")
    published.run(FILES | DROP | {"ukg.yaml": SETTINGS[: SETTINGS.index("      sites:")]}, "--allow-drop sites")
    assert company(neo4j, globex)["tier"] == "gold"
    annotate(neo4j, globex, "REMOVE it.tier")
    synced = neo4j.contents()
    neo4j.wipe()
    sync(published.project)
    assert neo4j.contents() == synced


def test_decisions_made_during_a_long_run_reach_neo4j_with_their_notes(published, neo4j):
    initech, globex = published.rox_id(INITECH), published.rox_id(GLOBEX)
    annotate(neo4j, initech, "SET it.tier = 'gold'")
    published.write({"salesforce/Account.csv": ACCOUNTS + "A4,Hooli,hooli.com,,,\n"})
    client = TestClient(create_app(published.project), base_url="http://127.0.0.1:8000", client=("127.0.0.1", 1))
    is_halfway, may_go_on = Event(), Event()

    def slowly(name, work, retries=0):
        if name == "materialise":
            is_halfway.set()
            may_go_on.wait()
        return work()

    with ThreadPoolExecutor() as pool:
        run = pool.submit(run_pipeline, published.project, Options(), slowly)
        try:
            assert is_halfway.wait(60)
            same = {"verdict": "same", "left": INITECH, "right": GLOBEX}
            assert not client.post("/api/decisions", json=same).json()["applied"]
            published.ukg(f"review pin {INITECH} industry Freight")
            published.ukg("review detach zendesk:1")
        finally:
            may_go_on.set()
        assert run.result().failures == []

    assert published.rox_id(INITECH) == globex
    assert (company(neo4j, globex)["tier"], company(neo4j, globex)["industry"]) == ("gold", "Freight")
    assert ["zendesk:1"] in published.groups()
    assert company(neo4j, published.rox_id("salesforce:A4"))["name"] == "Hooli"
    assert "nothing to write" in published.ukg("neo4j sync")
