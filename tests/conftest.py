import gc
import os

# On tiny data, further threads and Java's optimising compiler cost more than they save. Its verifier slows each start.
os.environ.setdefault("POLARS_MAX_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m -Xverify:none")

import pytest
from chromium import browser, chromium, open_page  # noqa: F401
from fastapi.testclient import TestClient
from neo4j_fixture import neo4j  # noqa: F401
from workspace import Workspace

from ukg.web import create_app

gc.set_threshold(20_000)  # as the command does

# A developer's own servers must never receive test data.
for name in list(os.environ):
    if name.startswith(("NEO4J_", "PREFECT_API_", "AWS_", "EXPORT_", "PG")):
        del os.environ[name]


# These take longest, so they start first and the workers end together.
FIRST = ("neo4j", "test_state_machine", "test_flow", "test_serve", "test_executors", "test_deltas", "test_backup")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share a worker, and so its fixtures. So do all the tests that need Neo4j."""
    groups = {item: "neo4j" if "neo4j" in item.fixturenames else item.path.stem for item in items}
    for item in items:
        item.add_marker(pytest.mark.xdist_group(groups[item]))
    items.sort(key=lambda item: FIRST.index(groups[item]) if groups[item] in FIRST else len(FIRST))


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "project")


@pytest.fixture
def connect():
    """A client with no background worker, so decisions stay unapplied until a request waits for them."""

    def connect(workspace, host="127.0.0.1", address="http://127.0.0.1:8000", peer="127.0.0.1"):
        return TestClient(create_app(workspace.project, host=host), base_url=address, client=(peer, 50000))

    return connect
