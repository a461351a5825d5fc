import os

# On tiny data, further threads and Java's optimising compiler cost more than they save.
os.environ.setdefault("POLARS_MAX_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")

import pytest
from neo4j_fixture import neo4j  # noqa: F401
from workspace import Workspace

# A developer's own servers must never receive test data.
for name in list(os.environ):
    if name.startswith(("NEO4J_", "PREFECT_API_")):
        del os.environ[name]


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "project")
