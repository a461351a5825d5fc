import shutil

import pytest
from fastapi.testclient import TestClient
from workspace import Workspace

import ukg
from ukg.web import create_app

UNLIKE = ["Bram Oakes", "Cleo Finch", "Dario Venn", "Edda Moor", "Farid Quist", "Gwen Sable"]
FILES = {
    "ukg.yaml": """
        own_domains: [ourco.com]
        sources:
          crm: {type: file, path: crm.csv, entity: person, ids: {passport: passport}}
          desk: {type: file, path: desk.csv, entity: person, ids: {crm: crm_id, passport: passport}}
          shop: {type: file, path: shop.csv, entity: person}
          salesforce: {type: salesforce, path: salesforce}
          billing: {type: file, path: billing.ndjson, entity: company, ids: {salesforce: account, duns: duns}}
          vendor: {type: file, path: vendor.csv, entity: company, reference: true}
          mail: {type: file, path: mail.csv, entity: address}
        entities:
          address:
            attributes: {addressee: company_name, po_box: id, postcode: postcode, street: street}
            resolvers: {box: [po_box, postcode], door: [street, postcode]}
            fuzzy: false
    """,
    "crm.csv": """\
id,name,email,phone,city,birth_date,passport
1,Allie Jonsson,Allie@Jonsson.net,202 867 1234,Tacoma,,
2,A. Jonsson,allie.j@fastmail.com,,,,
3,Robert Marsh,rmarsh@tarnwick.com,,Leeds,1980-03-04,
4,Robert Marsh,robert@ossery.com,,Perth,,
5,Hugo Lindqvist Jr,hugo@lindqvist.org,415 867 2001,,,
6,Nora Castellan,nora@castellan.org,415 867 2002,,1950-02-11,
7,Omar Haddadi,omar@haddadi.org,415 867 2003,,,P-1
8,Ivy Pemberton,ivy@pemberton.org,415 867 2004,,,
9,Tess Walcott,sales@tarnwick.com,,,,
10,Uma Brandt,uma@brandt.org,415 867 2005,,,
"""
    + "".join(f"s{n},{name},{name.split()[0]}@sable.org,415 867 9000,,,\n" for n, name in enumerate(UNLIKE)),
    "desk.csv": """\
id,name,email,phone,street,birth_date,passport,crm_id
1,Allie Jonsson,,(202) 867-1234,12 Larch Street,,,
5,Hugo Lindqvist Sr,,415 867 2001,,,,
6,Nora Castellan,,415 867 2002,,1987-09-23,,
7,Omar Haddadi,,415 867 2003,,,P-2,
8,Ivy Pemberton,,415 867 2004,,,,
9,Vic Norrell,sales@tarnwick.com,,,,,
10,,,,,,,3
11,Uma Brandt,,415 867 2005,,,P-8,
12,Uma Brandt,,415 867 2005,,,P-9,
13,Bram Oakes,,415 867 9000,,,,
""",
    "shop.csv": "id,name,email,street\n1,Allie Jonssen,allie.j@fastmail.com,12 Larch St\n",
    "salesforce/Account.csv": """
        Id,Name,Website,Phone,ParentId,MasterRecordId,IsDeleted
        001A000000BcDeF,Halden Robotics Limited,https://www.HaldenRobotics.com/,312 867 4000,,,false
        parent,Larkfen Foods,larkfen.com,312 867 4001,,,false
        child,Larkfen Foods,larkfen.co.uk,312 867 4001,parent,,false
        two,Greystone Fund II,,,,,false
        three,Greystone Fund III,,,,,false
        brick,Brickdata,spark.apache.org,,,,false
        quiet,Quillmere Technologies,,,,,false
        doubted,Birchmoor Mills,birchmoor.com,,,,false
        loser,Halden Robotics,,,,001A000000BcDeF,true
    """,
    "salesforce/Contact.csv": """
        Id,AccountId,FirstName,LastName,Email
        c1,quiet,Wanda,Ellery,wanda@quillmere.com
        c2,brick,Xavi,Roca,xavi@brickdata.com
    """,
    "billing.ndjson": """
        {"id": "b1", "name": "Halden Robotics", "account": "001A000000BcDeF", "duns": "150483782"}
        {"id": "b2", "name": "Brickdata Inc", "domain": ["brickdata.com", "brickdata.io"], "account": "brick"}
        {"id": "b3", "name": "Pellucid\\u009b Labs", "domain": "gmail.com"}
        {"id": "b5", "name": "Ossery Marine", "domain": "osserymarine.com", "account": "doubted"}
        {"id": "b4", "domain": "quillmere.io", "account": "quiet"}
    """,
    "vendor.csv": "id,name,domain\nv1,Wayne Metals,waynemetals.com\n",
    "mail.csv": "id,addressee,po_box,postcode,street\n"
    + "".join(f"{n},{name},410,8440{n},\n" for n, name in enumerate(UNLIKE))
    + "a,Oakes Payments,410,84400,1 Dock Road Suite 5\nb,,,84400,1 Dock Rd Ste 5\nc,,,84400,1 Dock Rd Ste 6\n",
}


@pytest.fixture(scope="session")
def known(tmp_path_factory):
    """A project that no test changes."""
    workspace = Workspace(tmp_path_factory.mktemp("known"))
    workspace.run(FILES)
    return workspace


@pytest.fixture(scope="session")
def graph(known):
    with ukg.open(known.folder) as handle:
        yield handle


@pytest.fixture(scope="session")
def server(known):
    return TestClient(create_app(known.project), base_url="http://127.0.0.1:8000", client=("127.0.0.1", 50000))


@pytest.fixture
def changing(known, tmp_path):
    return Workspace(shutil.copytree(known.folder, tmp_path / "changing"))


@pytest.fixture
def hops():
    """Each hit of a response as `source:id`, with its hop."""
    return lambda response: {f"{hit['_index']}:{hit['_id']}": hit["_hop"] for hit in response["hits"]["hits"]}
