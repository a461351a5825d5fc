import json

import pytest

SETTINGS = """
    sources:
      crm: {type: file, path: crm.csv, entity: company, ids: {duns: duns}}
      live: {type: file, entity: company, ids: {duns: duns, vat: vat}}
      app: {type: usage}
"""
CRM = "id,name,domain,duns\n1,Halden Robotics,halden.io,150483782\n2,Brightwater Foods,brightwater.com,\n"


@pytest.fixture
def project(workspace):
    return workspace.write({"ukg.yaml": SETTINGS, "crm.csv": CRM})


@pytest.fixture
def stream(project):
    def stream(*records, source="live"):
        result = project.invoke(f"stream {source}", "".join(json.dumps(each) + "\n" for each in records))
        if result.exception:
            raise result.exception
        return [json.loads(line) for line in result.stdout.splitlines()]

    return stream
