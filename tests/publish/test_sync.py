"""What reaches a real Neo4j, and that changes leave it equal to a fresh load."""

import random

import pytest
from small_business import ACCOUNTS, CONTACTS, FILES, ORGANIZATIONS, SETTINGS, TICKETS, USERS, VENDOR, ndjson

from ukg.publish.neo4j import sync, synced_run, syncing
from ukg.publish.neo4j.compare import LONGEST_TEXT

EDGES = """
    MATCH (start)-[edge:!RESOLVES_TO]->(end)
    RETURN DISTINCT labels(start)[0] + ' ' + start.name + ' ' + type(edge) + ' ' + end.name
"""


def assert_equals_fresh_load(workspace, neo4j):
    synced = neo4j.contents()
    neo4j.wipe()
    sync(workspace.project)
    assert synced == neo4j.contents()


@pytest.fixture
def by_deltas_only(published, monkeypatch):
    """A repair would hide a delta that missed something, so any comparison of everything is noted."""
    comparisons = []
    compare = syncing._compare_everything
    monkeypatch.setattr(
        syncing, "_compare_everything", lambda *args, **kwargs: comparisons.append(compare(*args, **kwargs))
    )
    return comparisons


def test_records_resolve_to_their_entities(published, neo4j):
    links = neo4j.query(
        "MATCH (record:Record)-[link:RESOLVES_TO]->(entity) RETURN record.source AS source, "
        "record.source_id AS source_id, entity.rox_id AS rox_id, link.method AS method, link.score AS score "
        "ORDER BY source, source_id"
    )
    assert links == published.sql(
        "select source, source_id, rox_id, method, score from crosswalk order by source, source_id"
    )
    assert len(links) == 13


def test_relationships_activities_and_questions(published, neo4j):
    assert set(neo4j.values(EDGES)) == {
        "Company Zenith Fuel SUBSIDIARY_OF Acme Rockets",
        "Person Maria Okafor WORKS_AT Acme Rockets",
        "Person Hank Scorpio WORKS_AT Globex Shipping",
        "Person Peter Gibbons WORKS_AT Initech Software",
        "Ticket Launch failed RAISED_BY Maria Okafor",
        "Ticket Launch failed CONCERNS Acme Rockets",
        "Ticket Printer jam RAISED_BY Peter Gibbons",
        "Ticket Printer jam CONCERNS Initech Software",
        "Opportunity Renewal CONCERNS Acme Rockets",
        "Opportunity Pilot CONCERNS Globex Shipping",
        *(
            f"Record {row['left']} FEEDBACK_REQUIRED {row['right']}"
            for row in published.sql(
                'select l.name as "left", r.name as "right" from review '
                "join lookup l on l.record = left_record join lookup r on r.record = right_record"
            )
        ),
    }
    asked = neo4j.query(
        "MATCH (record:Record {source: 'vendor'})-[question:FEEDBACK_REQUIRED]-(other) "
        "RETURN record.source_id AS id, other.source_id AS other, question.reason AS reason"
    )
    assert asked == [{"id": "V1", "other": "A3", "reason": published.sql("from review")[0]["reason"]}]
    assert neo4j.values("MATCH (record:Record {source: 'vendor'}) RETURN record.source_id") == ["V1"]


def test_entities_carry_values_and_roll_ups(published, neo4j):
    [acme] = neo4j.values("MATCH (company:Company {name: 'Acme Rockets'}) RETURN company")
    assert (acme["domain"], acme["phone"], acme["provisional"]) == ("acmerockets.com", "+14158675301", False)
    assert (acme["open_tickets"], acme["open_pipeline"], acme["active_users"]) == (1, 5000, 1)
    assert acme["last_seen"].iso_format().startswith("2026-06-01T10:00:00")
    assert neo4j.values("MATCH (:Record)-[:RESOLVES_TO]->(site:DeliverySite) RETURN site.postcode") == ["94107"] * 2


def organizations(**changes):
    return {"zendesk/organizations.ndjson": ndjson(ORGANIZATIONS[0], ORGANIZATIONS[1] | changes)}


MERGE = organizations(name="Globex Shipping", domain_names=["globexshipping.com"], external_id="A3")
CHANGES = {
    "merge": [MERGE],
    "split": [MERGE, organizations()],
    "dropped company": [
        {"salesforce/Account.csv": ACCOUNTS.replace("A3,Globex Shipping,globexshipping.com,,,10001\n", "")}
    ],
    "dropped person": [{"zendesk/users.ndjson": ndjson(USERS[0])}],
    "dropped ticket": [{"zendesk/tickets.ndjson": ndjson(TICKETS[1])}],
    "cleared values": [{"salesforce/Account.csv": ACCOUNTS.replace("+1 415 867 5301", "").replace(",A1,", ",,")}],
    "new employer": [{"salesforce/Contact.csv": CONTACTS.replace("C1,A1", "C1,A2")}],
    "moved ticket": [{"zendesk/tickets.ndjson": ndjson(TICKETS[0] | {"organization_id": 2}, TICKETS[1])}],
    "changed reference record": [{"vendor.csv": VENDOR.replace("Umbrella Pharma", "Umbrella Labs")}],
    "question withdrawn": [{"vendor.csv": VENDOR.replace(",A3", ",")}],
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_delta_equals_a_fresh_load(published, neo4j, by_deltas_only, change):
    for files in CHANGES[change]:
        before = neo4j.contents()
        published.run(files)
        assert neo4j.contents() != before
    assert not by_deltas_only
    assert_equals_fresh_load(published, neo4j)


def test_runs_that_neo4j_missed_are_caught_up_together(published, neo4j, by_deltas_only):
    chance = random.Random(7)
    for _ in range(3):
        published.write({".env": None})
        for change in chance.sample(sorted(CHANGES), 3):
            published.run(FILES | CHANGES[change][0])
        neo4j.attach(published, wipe=False)
        assert synced_run(published.project) < published.sql("select max(run) as run from runs")[0]["run"]
        sync(published.project)
        assert not by_deltas_only
        assert_equals_fresh_load(published, neo4j)
        by_deltas_only.clear()


def test_decisions_reach_neo4j(published, neo4j, by_deltas_only):
    published.ukg("review same vendor:V1 salesforce:A3")
    assert neo4j.values("MATCH ()-[question:FEEDBACK_REQUIRED]->() RETURN question") == []
    assert neo4j.values("MATCH (:Record {source_id: 'V1'})-->(company) RETURN company.name") == ["Globex Shipping"]
    published.ukg("review detach zendesk:1")
    assert not by_deltas_only
    assert_equals_fresh_load(published, neo4j)


def test_a_rebuild_equals_a_fresh_load_when_a_type_and_a_source_are_removed(published, neo4j):
    settings = SETTINGS[: SETTINGS.index("      sites:")]
    published.run(MERGE | {"ukg.yaml": settings}, "--full --allow-drop sites")
    assert neo4j.values("MATCH (site:DeliverySite) RETURN site") == []
    assert_equals_fresh_load(published, neo4j)


def test_nothing_of_a_removed_person_remains(published, neo4j):
    assert "gibbons" in str(neo4j.contents()).lower()
    published.run({"zendesk/users.ndjson": ndjson(USERS[0])})
    assert "gibbons" not in str(neo4j.contents()).lower()
    assert "peter@" not in str(neo4j.contents())


def test_an_unchanged_run_writes_nothing(published, neo4j):
    before = neo4j.last_write()
    published.run()
    published.run(options="--full")
    assert "nothing to write" in published.ukg("neo4j sync")
    assert neo4j.last_write() == before
    published.run(MERGE)
    assert neo4j.last_write() != before


def test_only_what_changed_is_written(published, neo4j):
    published.write({".env": None}).run({"salesforce/Contact.csv": CONTACTS.replace("Director", "Owner")})
    neo4j.attach(published, wipe=False)
    assert sync(published.project) == "Neo4j: wrote 2 nodes."


def test_overlong_and_hostile_values_stay_text(published, neo4j):
    name = "x'}) DETACH DELETE n // `$rows` \\u0027 " + "😀" * 20_000
    published.run({"salesforce/Account.csv": f"{ACCOUNTS}{'9' * 9000},{name},,,,\n"})
    assert neo4j.values("MATCH (company:Company) WHERE company.name STARTS WITH 'x' RETURN company.name") == [
        name[:LONGEST_TEXT]
    ]
    assert "nothing to write" in published.ukg("neo4j sync")
