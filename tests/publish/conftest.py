import shutil

import pytest
from small_business import FILES
from workspace import Workspace

from ukg.publish.neo4j import sync


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("first-run"))
    workspace.run(FILES)
    return workspace.folder


@pytest.fixture
def published(neo4j, workspace, first_run):
    """The small business after its first run, in an otherwise empty Neo4j."""
    shutil.copytree(first_run, workspace.folder, dirs_exist_ok=True)
    sync(neo4j.attach(workspace).project)
    return workspace
