import shutil

import like_questions
import pytest
from crowded import FILES as CROWDED
from workspace import Workspace

HOSTILE = "<script>document.title='run'</script>\"><img src=x>"
# The two Zendesk organizations whose external IDs disagree with everything else are always asked about.
FILES = {
    "ukg.yaml": """
        sources:
          salesforce: {type: salesforce, path: salesforce}
          zendesk: {type: zendesk, path: zendesk}
          vendor: {type: file, path: vendor.csv, entity: company, reference: true}
    """,
    "salesforce/Account.csv": """
        Id,Name,Website,Phone
        a,Halden Robotics,haldenrobotics.com,415 555 0142
        b,Pellucid Labs,pellucid.io,
        c,Larkfen Ltd,larkfen.com,
        d,Tarnwick,,
        e,株式会社みなと重工,minato-juko.jp,
        f,"<script>document.title='run'</script>""><img src=x>",quillmere.com,
    """,
    "salesforce/Contact.csv": """
        Id,AccountId,FirstName,LastName,Email
        p,a,Ida,Rowntree,ida@haldenrobotics.com
    """,
    "salesforce/Opportunity.csv": """
        Id,AccountId,Name,StageName,IsClosed,Amount
        o1,a,Renewal,Proposal,false,250000
        o2,b,Pilot,Proposal,false,900
    """,
    "zendesk/organizations.ndjson": """
        {"id": 1, "name": "Ossery Marine", "external_id": "a", "domain_names": ["osserymarine.com"]}
        {"id": 2, "name": "Birchmoor Foods", "external_id": "b", "domain_names": ["birchmoor.com"]}
        {"id": 3, "name": "Larkfen Limited", "external_id": "c", "domain_names": ["larkfen.com"]}
        {"id": 4, "name": "Damson Yard", "external_id": "c"}
    """,
    "vendor.csv": """
        id,name,domain,industry
        91,Tarnwick Inc,tarnwick.com,Software
        92,Tarnwick LLC,tarnwick.net,Farming
    """,
}


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("built"))
    workspace.run(FILES)
    return workspace


@pytest.fixture
def business(built, tmp_path):
    """A project that has had its first run."""
    return Workspace(shutil.copytree(built.folder, tmp_path / "business"))


@pytest.fixture(scope="session")
def built_alike(tmp_path_factory):
    return like_questions.build(Workspace(tmp_path_factory.mktemp("alike")), 140)


@pytest.fixture
def alike(built_alike, tmp_path):
    """A project whose questions are all of one pattern."""
    return Workspace(shutil.copytree(built_alike.folder, tmp_path / "alike"))


@pytest.fixture
def hostile_name():
    return HOSTILE


@pytest.fixture
def client(business, connect):
    return connect(business)


@pytest.fixture(scope="session")
def built_crowded(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("crowded"))
    workspace.run(CROWDED)
    return workspace


@pytest.fixture
def crowded(built_crowded, tmp_path):
    """A project with one question of each sort that is hard to show."""
    return Workspace(shutil.copytree(built_crowded.folder, tmp_path / "crowded"))
