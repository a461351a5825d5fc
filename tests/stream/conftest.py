import json
import shutil

import pytest
from workspace import Workspace

SETTINGS = """
    sources:
      crm: {type: file, path: crm.csv, entity: company, ids: {duns: duns}}
      live: {type: file, entity: company, ids: {duns: duns, vat: vat}}
      app: {type: usage}
"""
CRM = "id,name,domain,duns\n1,Halden Robotics,halden.io,150483782\n2,Brightwater Foods,brightwater.com,\n"


@pytest.fixture
def fresh(workspace):
    return workspace.write({"ukg.yaml": SETTINGS, "crm.csv": CRM})


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("first_run"))
    workspace.run({"ukg.yaml": SETTINGS, "crm.csv": CRM})
    return workspace.project.state


@pytest.fixture
def project(fresh, first_run):
    """After its first run."""
    shutil.copytree(first_run, fresh.project.state)
    return fresh


@pytest.fixture
def stream(fresh):
    def stream(*records, source="live"):
        result = fresh.invoke(f"stream {source}", "".join(json.dumps(each) + "\n" for each in records))
        if result.exception:
            raise result.exception
        return [json.loads(line) for line in result.stdout.splitlines()]

    return stream
