"""Neo4j is a copy: the next sync repairs it, and touches nothing of anybody else's."""

import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
import yaml
from small_business import ACCOUNTS, FILES, ORGANIZATIONS, ndjson
from workspace import Workspace

from ukg.errors import TransientError
from ukg.publish.neo4j import counts, sync, synced_run, writer
from ukg.system.local import free_port

RENAMED = {"salesforce/Account.csv": ACCOUNTS.replace("Zenith Fuel", "Zenith Energy")}
COMPANIES = "MATCH (company:Company) RETURN company.name"


def test_a_wiped_database_is_refilled(published, neo4j):
    before = neo4j.contents()
    neo4j.wipe()
    for name in neo4j.values("SHOW CONSTRAINTS YIELD name"):
        neo4j.query(f"DROP CONSTRAINT {name}")
    published.run()
    assert neo4j.contents() == before
    assert "ukg_key_Company" in neo4j.values("SHOW CONSTRAINTS YIELD name")


@pytest.mark.parametrize("few", [counts.FEW, 0], ids=["small graph", "large graph"])
@pytest.mark.parametrize(
    "damage",
    [
        "MATCH (company:Company {name: 'Acme Rockets'}) DETACH DELETE company",
        "MATCH ()-[edge:CONCERNS]->() DELETE edge",
        "MATCH (a)-[edge:SUBSIDIARY_OF]->(b) CREATE (a)-[copy:SUBSIDIARY_OF]->(b) SET copy = properties(edge)",
    ],
)
def test_wrong_counts_are_repaired(published, neo4j, monkeypatch, damage, few):
    monkeypatch.setattr(counts, "FEW", few)
    before = neo4j.contents()
    neo4j.query(damage)
    assert "counts were off" in sync(published.project)
    assert neo4j.contents() == before


def test_the_sync_command_undoes_edits(published, neo4j):
    before = neo4j.contents()
    neo4j.query("MATCH (company:Company {name: 'Acme Rockets'}) SET company.name = 7, company.phone = null")
    neo4j.query("MATCH ()-[edge:SUBSIDIARY_OF]->() SET edge.is_primary = false")
    assert "wrote 1 node and 1 relationship" in published.ukg("neo4j sync")
    assert neo4j.contents() == before


@pytest.mark.parametrize("commits", [1, 3, 6])
def test_an_interrupted_sync_is_caught_up(published, neo4j, monkeypatch, commits):
    before = neo4j.contents()
    neo4j.wipe()
    commit, allowed = writer.Writer.commit, iter(range(commits))

    def commit_until_interrupted(self, **options):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        commit(self, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(writer, "BATCH_ROWS", 5)
        patch.setattr(writer.Writer, "commit", commit_until_interrupted)
        sync(published.project)
    assert len(neo4j.contents()) < len(before)
    published.run()
    assert neo4j.contents() == before


def test_a_sync_stops_if_the_database_is_wiped_under_it(published, neo4j, monkeypatch):
    neo4j.wipe()
    commit = writer.Writer.commit
    monkeypatch.setattr(writer.Writer, "commit", lambda self, **options: (commit(self, **options), neo4j.wipe()))
    with pytest.raises(TransientError, match="emptied"):
        sync(published.project)


def test_syncs_at_once_take_turns(published, neo4j):
    before = neo4j.contents()
    neo4j.wipe()
    with ThreadPoolExecutor(3) as pool:
        lines = list(pool.map(sync, [published.project] * 3))
    assert sum("wrote" in line for line in lines) == 1
    assert neo4j.contents() == before


def test_the_users_own_nodes_and_relationships_are_untouched(published, neo4j):
    neo4j.query(
        """MATCH (ours:Company {name: 'Acme Rockets'})<-[:WORKS_AT]-(maria) WITH DISTINCT ours, maria
        CREATE (twin:Company {rox_id: ours.rox_id, name: 'Mine'}), (note:Note {name: 'Mine'}),
          (:Record {source: 'salesforce', source_id: 'A1', name: 'Mine'})-[:RESOLVES_TO {by: 'Mine'}]->(ours),
          (maria)-[:WORKS_AT {by: 'Mine'}]->(twin), (maria)-[:WORKS_AT {by: 'Mine'}]->(ours)"""
    )
    before = [line for line in neo4j.contents() if "Mine" in line]
    assert len(before) == 6
    published.run(RENAMED)
    published.run(options="--full")
    published.ukg("neo4j sync")
    assert [line for line in neo4j.contents() if "Mine" in line] == before


def test_the_users_relationships_follow_a_merged_entity(published, neo4j):
    neo4j.query(
        """MATCH (company:Company {name: 'Initech Software'})
        CREATE (:Note)-[:`IS ABOUT` {year: 2026}]->(company)-[:BUYS]->(:Product)"""
    )
    merged = ORGANIZATIONS[1] | {"name": "Globex Shipping", "domain_names": [], "external_id": "A3"}
    published.run({"zendesk/organizations.ndjson": ndjson(ORGANIZATIONS[0], merged)})
    assert neo4j.values(
        "MATCH (:Note)-[:`IS ABOUT` {year: 2026}]->(company)-[:BUYS]->(:Product) RETURN company.rox_id"
    ) == [published.rox_id("salesforce:A3")]


def test_another_project_with_the_same_records_and_ids_is_untouched(published, neo4j, tmp_path):
    first = neo4j.contents()
    published.ukg(f"export crosswalk redirects decisions --to {tmp_path / 'exported'} --format csv")
    other = neo4j.attach(Workspace(tmp_path / "other"), wipe=False).write(FILES)
    other.ukg(f"import {tmp_path / 'exported'}")
    other.run()
    assert other.rox_ids() == published.rox_ids()
    assert len(neo4j.contents()) == 2 * len(first)
    other.run({"salesforce/Account.csv": ACCOUNTS[: ACCOUNTS.index("A2,")]})
    other.run(options="--full")
    assert set(first) <= set(neo4j.contents())
    assert sync(published.project) == "Neo4j is up to date: nothing to write."


@pytest.mark.parametrize("diverges", [False, True], ids=["stale", "diverged"])
def test_an_old_copy_of_the_project_is_refused_until_forced(published, neo4j, tmp_path, diverges):
    copy = Workspace(shutil.copytree(published.folder, tmp_path / "copy"))
    published.run(RENAMED)
    before = neo4j.contents()
    if diverges:
        copy.write({"salesforce/Account.csv": ACCOUNTS.replace("Zenith Fuel", "Zenith Gas")})
    assert "--force" in copy.refused("run" if diverges else "neo4j sync")
    assert neo4j.contents() == before

    copy.ukg("neo4j sync --force")
    assert ("Zenith Gas" if diverges else "Zenith Fuel") in neo4j.values(COMPANIES)


def test_neo4j_catches_up_from_a_batch_whose_row_was_folded(published, neo4j, monkeypatch):
    def stream(name):
        published.ukg("stream live", ndjson({"id": name, "name": name}))

    settings = yaml.safe_load(published.project.settings_file.read_text())
    settings["sources"]["live"] = {"type": "file", "entity": "company"}
    published.run({"ukg.yaml": yaml.safe_dump(settings)})
    monkeypatch.setattr("ukg.pipeline.build.now", lambda: datetime(2020, 5, 4, 9, 30))
    stream("Alder Works")
    behind = synced_run(published.project)
    with monkeypatch.context() as patch:
        patch.setattr("ukg.stream.follower.Follower.wake", lambda follower: None)
        patch.setattr("ukg.pipeline.build.FOLDED_EVERY", 1)
        stream("Birchmoor Foods")
    assert published.sql("from runs where run = $run", run=behind) == []

    published.ukg("neo4j sync")
    assert {"Alder Works", "Birchmoor Foods"} <= set(neo4j.values(COMPANIES))


def test_when_neo4j_is_down_the_run_is_kept_and_the_next_catches_up(published, neo4j):
    published.write({".env": f"NEO4J_URI=bolt://127.0.0.1:{free_port()}\nNEO4J_USERNAME=a\nNEO4J_PASSWORD=b\n"})
    assert "is down" in published.write(RENAMED).refused("run")
    assert published.entity("salesforce:A2")["name"] == "Zenith Energy"
    with pytest.raises(TransientError):
        sync(published.project)
    assert synced_run(published.project) is None

    neo4j.attach(published, wipe=False).run()
    assert "Zenith Energy" in neo4j.values(COMPANIES)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("NEO4J_PASSWORD=not-the-secret", "refused the user or password"),
        ("NEO4J_URI=127.0.0.1", "not a Neo4j address"),
        ("NEO4J_URI=bolt://me:not-the-secret@127.0.0.1:1", "not a Neo4j address"),
        ("NEO4J_DATABASE=missing", "has no such database"),
        ("NEO4J_USERNAME=", "NEO4J_USERNAME not set"),
    ],
)
def test_wrong_settings_get_a_clear_message(published, setting, message):
    published.write({".env": f"{published.project.env_file.read_text()}{setting}\n"})
    said = published.refused("neo4j sync")
    assert message in said
    assert "not-the-secret" not in said


def test_a_server_that_never_answers_counts_as_down(published, monkeypatch):
    monkeypatch.setattr("ukg.publish.neo4j.database.CONNECT_SECONDS", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("NEO4J_URI", f"neo4j://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(TransientError, match="is down"):
            sync(published.project)
