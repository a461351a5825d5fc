"""One real Neo4j for the test session, started as `ukg neo4j start` does.

Community has a single database, so conftest.py gives all the tests that need it to one pytest-xdist worker.

    def test_something(workspace, neo4j):
        neo4j.attach(workspace)
        workspace.run(FILES)
        assert neo4j.values("MATCH (company:Company) RETURN company.name") == ["Acme"]
"""

import shutil
import subprocess
from contextlib import contextmanager
from functools import cached_property

import pytest
from workspace import require

from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.system.local import free_port

QUICKER = {
    "dbms.cypher.min_replan_interval": "1h",  # the tests empty and fill it so often that it would plan again and again
    "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",  # or every stop waits for ten seconds
}


class Neo4j:
    def __init__(self, folder):
        self.project = Project(folder)

    def start(self):
        from ukg.publish.neo4j import server

        self.server = server.start(self.project, tell=lambda line: None)

    def stop(self):
        from ukg.publish.neo4j import server

        if driver := vars(self).pop("driver", None):
            driver.close()
        server.stop(self.project)

    @cached_property
    def driver(self):
        from ukg.publish.neo4j.database import open_driver

        return open_driver(self.server.address)

    def attach(self, workspace, *, wipe=True):
        """Point a workspace at this server, emptied unless it is to be shared."""
        from ukg.publish.neo4j.env_file import save_address

        if wipe:
            self.wipe()
        save_address(workspace.project, self.server.address)
        return workspace

    def wipe(self):
        self.query("MATCH (node) CALL (node) { DETACH DELETE node } IN TRANSACTIONS")

    def query(self, cypher, **parameters):
        """Rows, as dictionaries."""
        with self.driver.session() as session:
            return [dict(row) for row in session.run(cypher, parameters)]

    def values(self, cypher, **parameters):
        """The first column."""
        return [next(iter(row.values())) for row in self.query(cypher, **parameters)]

    def contents(self):
        """Every node and relationship with all its properties, in a form that can be compared and searched."""

        def text(names, properties):
            return f"{names} {sorted(properties.items())}"

        nodes = {
            node.element_id: text(sorted(node.labels), node)
            for node in self.values("MATCH (node:!_UkgSync) RETURN node")
        }
        edges = [
            f"{nodes[edge.start_node.element_id]} -{text(edge.type, edge)}-> {nodes[edge.end_node.element_id]}"
            for edge in self.values("MATCH ()-[edge]->() RETURN edge")
        ]
        return sorted([*nodes.values(), *edges])

    def last_write(self):
        """Differs once any transaction has written anything."""
        with self.driver.session() as session:
            session.run("RETURN 1").consume()
            return session.last_bookmarks().raw_values


def require_neo4j():
    from ukg.publish.neo4j.jars import find_java, jar_folder

    try:
        find_java()
    except UkgError:
        require(False, "Java 17, for Neo4j")
    require(jar_folder().exists() or shutil.which("mvn"), "Maven, for Neo4j")


@contextmanager
def plain_neo4j(home, password):
    """A server as its maker ships it, kept on loopback and silent. Gives its URI and its Browser's address."""
    from neo4j import GraphDatabase

    from ukg.publish.neo4j.jars import fetch_jars, find_java

    require_neo4j()
    (home / "web").mkdir(parents=True)  # without it, the server looks for no Browser
    bolt, http = (f"127.0.0.1:{free_port()}" for _ in range(2))
    (home / "neo4j.conf").write_text(
        f"server.bolt.listen_address={bolt}\nserver.bolt.advertised_address={bolt}\nserver.http.listen_address={http}\n"
        "dbms.usage_report.enabled=false\nclient.allow_telemetry=false\ndb.tx_log.preallocate=false\n"
    )
    command = [find_java(), "-Xmx512m", "-cp", fetch_jars() / "*", "org.neo4j.server.CommunityEntryPoint"]
    command += [f"--home-dir={home}", f"--config-dir={home}", "--console-mode"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any(" Started." in line for line in process.stdout)
            with GraphDatabase.driver(f"bolt://{bolt}", auth=("neo4j", "neo4j"), telemetry_disabled=True) as driver:
                change = "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $new"
                driver.execute_query(change, new=password, database_="system")
            yield f"neo4j://{bolt}", f"http://{http}/browser/"
        finally:
            process.kill()


@pytest.fixture(scope="session")
def neo4j(tmp_path_factory):
    from ukg.publish.neo4j import server

    require_neo4j()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(server, "SETTINGS", server.SETTINGS | QUICKER)
        database = Neo4j(tmp_path_factory.mktemp("neo4j"))
        database.start()
        yield database
        database.stop()
