import csv
import io
import json
import subprocess
import sys

import polars as pl
import pytest
from pipeline.invariants import offenders
from workspace import Workspace, slow

from ukg.errors import UkgError
from ukg.publish.files.reading import read_table
from ukg.search.entities import describe_entity, find_entities, find_record
from ukg.store import read_graph

SAAS = {
    "ukg.yaml": """
        sources:
          salesforce: {type: salesforce, path: salesforce}
          zendesk: {type: zendesk, path: zendesk}
        exports:
          - {to: out, format: ndjson, tables: [crosswalk]}
          - {to: loader, data_loader: salesforce}
    """,
    "salesforce/Account.csv": """
        Id,Name,Website,Phone
        001Ab00000XyZ9qIAF,Halden Robotics,https://www.haldenrobotics.com,(415) 555-0142
        b,Café Lune,cafelune.fr,
        c,Halden Foods \x1b[2J[red],haldenfoods.com,
    """,
    "salesforce/Contact.csv": """
        Id,AccountId,FirstName,LastName,Email
        c1,001Ab00000XyZ9qIAF,Ida,Rowntree,ida@haldenrobotics.com
    """,
    "salesforce/Lead.csv": """
        Id,FirstName,LastName,Email,IsConverted,ConvertedContactId
        a1,Ida,Rowntree,idarown77@gmail.com,true,c1
    """,
    "zendesk/organizations.ndjson": '{"id": 4, "name": "Halden Support", "external_id": "001Ab00000XyZ9q"}\n',
    "zendesk/users.ndjson": '{"id": 4, "name": "Li Osgood", "email": "li@haldenrobotics.com"}\n',
    "zendesk/tickets.ndjson": '{"id": 9, "subject": "Arm stuck", "status": "open", "organization_id": 4}\n',
}
HALDEN = "salesforce:001Ab00000XyZ9qIAF"
TWO_FILES = {
    "ukg.yaml": """
        sources:
          crm: {type: file, path: company.csv, entity: company}
          desk: {type: file, path: desk.csv, entity: company}
    """,
    "company.csv": "id,name,domain\n007,Halden Robotics,haldenrobotics.com\n=2,Ossery Marine,ossery.com\n",
    "desk.csv": "id,name,domain\n8,Pellucid Labs,pellucid.io\n9,Ossery Marine,ossery.com\n",
}


@pytest.fixture(scope="module")
def saas(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("saas"))
    workspace.run(SAAS)
    return workspace


def sound(workspace):
    with read_graph(workspace.project) as graph:
        return not offenders(graph)


@pytest.mark.parametrize(
    "text",
    [HALDEN, HALDEN[:-3], "001Ab00000XyZ9q", "halden robotics", "https://www.HaldenRobotics.com/", "halden support"],
)
def test_search_puts_the_company_first(saas, text):
    with read_graph(saas.project) as graph:
        assert find_entities(graph, text)[0].rox_id == saas.rox_id(HALDEN)


def test_search_by_other_means(saas):
    with read_graph(saas.project) as graph:
        names = {
            text: [found.name for found in find_entities(graph, text)]
            for text in ("cafe lune", "IDAROWN77@gmail.com", "Rowntree Ida", "4", "%", "' or 1=1 --", "")
        }
        assert names.pop("4")[:2] in (["Halden Robotics", "Li Osgood"], ["Li Osgood", "Halden Robotics"])
        assert list(names.values()) == [["Café Lune"], ["Ida Rowntree"], ["Ida Rowntree"], [], [], []]
        assert find_record(graph, "zendesk:4", "person").entity_type == "person"
        for text, remedy in {
            "zendesk:4": "--entity",
            "zendsk:4": "zendesk",
            "4": "source:id",
            "zendesk:5": "no record",
        }.items():
            with pytest.raises(UkgError, match=remedy):
                find_record(graph, text)


def test_an_entity_is_described_whole(saas):
    with read_graph(saas.project) as graph:
        entity = describe_entity(graph, find_entities(graph, HALDEN)[0].entity)
    assert entity.other_names == ["Halden Support"]
    assert [str(member.key) for member in entity.members] == [HALDEN, "zendesk:4"]
    assert [(near.summary.name, near.sources) for near in entity.neighbours] == [
        ("Ida Rowntree", ["salesforce"]),
        ("Li Osgood", ["inferred"]),
    ]
    assert entity.roll_ups["open_tickets"] == 1
    assert [event.text for event in entity.history] == ["Created", f"{HALDEN} joined", "zendesk:4 joined"]
    assert saas.entity("salesforce:a1", "person_ids")["salesforce"] == "c1"
    assert sound(saas)


def test_show(saas):
    shown = saas.ukg(f"show {saas.rox_id(HALDEN).upper()}")
    for text in ("+14155550142", "stored as (415) 555-0142", "not: Halden Support", "Li Osgood", "Arm stuck"):
        assert text in shown
    several = saas.ukg("show halden --entity company")
    assert "Several match" in several and "[2J[red]" in several and "\x1b" not in several
    assert "Nothing matches" in saas.refused("show quillmere")


def test_status_is_light(saas):
    script = "import sys, ukg.cli; ukg.cli.app(['status'], standalone_mode=False); assert 'polars' not in sys.modules"
    done = subprocess.run([sys.executable, "-c", script], cwd=saas.folder, capture_output=True, text=True, check=True)
    for text in ("ok", "3 company, 2 person", "salesforce: 5 records, read", "0 open", "not configured"):
        assert text in done.stdout


def test_status_before_and_after_a_failed_run(workspace):
    assert "no graph yet" in workspace.write(TWO_FILES).ukg("status")
    workspace.write({"desk.csv": None}).refused("run")
    assert "failed" in workspace.ukg("status")


def test_exports_follow_a_run(saas):
    assert len((saas.folder / "out/crosswalk.ndjson").read_text().splitlines()) == 7
    assert (
        saas.folder / "loader/Contact_update.csv"
    ).read_text() == f"Id,Rox_Id__c\nc1,{saas.rox_id('salesforce:c1')}\n"
    assert (saas.folder / "loader/Lead_update.csv").read_text() == ""


def test_every_table_exports_in_every_format(saas, tmp_path):
    for format in ("csv", "ndjson", "parquet"):
        saas.ukg(f"export --to {tmp_path / format} --format {format}")
        assert len(list((tmp_path / format).iterdir())) == 27
    assert (tmp_path / "csv/review.csv").read_bytes() == (tmp_path / "ndjson/review.ndjson").read_bytes() == b""
    assert pl.read_parquet(tmp_path / "parquet/review.parquet").is_empty()
    assert saas.ukg("export lookup") == (tmp_path / "csv/lookup.csv").read_text()
    assert "crosswalk" in saas.refused("export crosswlk")
    assert "--to" in saas.refused("export")
    assert "ndjson" in saas.refused("export company --format json")
    assert "Could not write" in saas.refused(f"export --to {tmp_path / 'csv/company.csv'}")


def test_csv_runs_no_formula_and_reads_back_exactly(workspace):
    ids = ["=1+1", "+A1", "-2+3", "@SUM(1)", "＝1", "'=1", "''+1", "'plain", "+14155550142", "-5", "007", 'a,"b"']
    rows = [{"id": id, "name": f"=HYPERLINK({number})"} for number, id in enumerate(ids)]
    settings = "sources: {crm: {type: file, path: crm.ndjson, entity: company, unique: true}}"
    workspace.run({"ukg.yaml": settings, "crm.ndjson": "\n".join(map(json.dumps, rows))})
    workspace.ukg(f"export --to {workspace.folder / 'out'}")
    cells = {
        cell
        for file in workspace.folder.glob("out/*")
        for row in csv.reader(io.StringIO(file.read_text()))
        for cell in row
    }
    assert {cell for cell in cells if cell.startswith(tuple("=+-@＝"))} == {"+14155550142", "-5"}
    assert sorted(read_table(workspace.folder / "out/crosswalk.csv")["source_id"]) == sorted(ids)


def test_an_export_spares_a_source(workspace):
    workspace.run(TWO_FILES)
    assert "crm" in workspace.refused(f"export --to {workspace.folder}")
    assert (workspace.folder / "company.csv").read_text() == TWO_FILES["company.csv"]


@pytest.mark.parametrize(("format", "has_run"), [("csv", False), ("ndjson", True), slow("parquet", False)])
def test_an_export_is_adopted_by_another_project(workspace, tmp_path, format, has_run):
    workspace.run(TWO_FILES)
    retired = workspace.rox_id("desk:8")
    workspace.ukg("review same crm:007 desk:8 --note =why")
    workspace.ukg(f"export --to {tmp_path / 'out'} --format {format}")
    other = Workspace(tmp_path / "other").write(TWO_FILES)
    own = set()
    if has_run:
        other.run()
        own = set(other.rox_ids().values())
    other.ukg(f"import {tmp_path / 'out'}")
    assert "an import" in other.ukg("status")
    other.run()
    assert other.rox_ids() == workspace.rox_ids()
    assert {row["old_rox_id"] for row in other.sql("from redirects")} == {retired, *own}
    assert other.sql("select verdict, note from decisions") == [{"verdict": "same", "note": "=why"}]
    assert "now leads to" in other.ukg(f"show {retired}")
    assert sound(other)


@pytest.mark.parametrize("has_run", [False, True])
def test_a_foreign_crosswalk(workspace, has_run):
    workspace.write(SAAS | {"zendesk/users.ndjson": '{"id": 5, "name": "Li Osgood"}\n'})
    if has_run:
        workspace.run()
    crosswalk = """
        Source,Source ID,rox_id
        salesforce,001Ab00000XyZ9q,OLD-1
        zendesk,4,OLD-2
        zendesk,5,OLD-3
        salesforce,c,OLD-4
        salesforce,b,OLD-4
        salesforce,later,OLD-4
        salesforce,unknown,OLD-5
    """
    workspace.write({"old/crosswalk.csv": crosswalk}).ukg(f"import {workspace.folder / 'old'}")
    assert "salesforce:unknown" in workspace.run()
    ids = workspace.rox_ids()
    assert [ids[record] for record in (HALDEN, "zendesk:4", "zendesk:5", "salesforce:b")] == [
        "OLD-1",
        "OLD-1",
        "OLD-3",
        "OLD-4",
    ]
    assert not ids["salesforce:c"].startswith("OLD")
    assert "Halden Robotics" in workspace.ukg("show OLD-2")
    assert sound(workspace)


def test_an_imported_id_waits_for_its_record(workspace):
    workspace.write(TWO_FILES | {"old/crosswalk.ndjson": '{"source": "desk", "source_id": 10, "rox_id": "Q"}\n'})
    workspace.ukg(f"import {workspace.folder / 'old'}")
    workspace.run()
    assert "dropped" in workspace.refused("show Q")
    workspace.run({"desk.csv": TWO_FILES["desk.csv"] + "10,Quillmere,quillmere.com\n"})
    assert workspace.rox_id("desk:10") == "Q"


def test_a_bad_import_changes_nothing(workspace):
    workspace.run(TWO_FILES)
    live, before = workspace.rox_id("desk:8"), workspace.project.graph_file.read_bytes()
    head = "source,source_id,rox_id\n"
    refusals = [
        ("holds no crosswalk", {"notes.txt": ""}),
        ("no column `rox_id`", {"crosswalk.csv": "source,source_id\ncrm,1\n"}),
        ("Row 1", {"crosswalk.csv": head + "crm,,A\n"}),
        ("could not be read", {"crosswalk.parquet": b"not parquet"}),
        ("could not be read", {"crosswalk.csv": head.encode() + b"crm,\xff,A\n"}),
        ("Did you mean `desk`", {"crosswalk.csv": head + "dsk,8,A\n"}),
        ("more than one rox_id", {"crosswalk.csv": head + "desk,8,A\ndesk,8,B\n"}),
        ("other records only", {"crosswalk.csv": head + f"crm,007,{live}\n"}),
        ("circle", {"redirects.csv": "old_rox_id,rox_id\nA,B\nB,C\nC,A\n"}),
        ("no record has", {"redirects.csv": "old_rox_id,rox_id\nA,B\n"}),
        ("would lose", {"crosswalk.csv": head + "crm,007,A\n", "redirects.csv": f"old_rox_id,rox_id\n{live},A\n"}),
        ("decisions", {"crosswalk.csv": head + "crm,007,A\n", "decisions.csv": "verdict\nmaybe\n"}),
    ]
    for number, (cause, files) in enumerate(refusals):
        workspace.write({f"{number}/{name}": content for name, content in files.items()})
        assert cause in workspace.refused(f"import {workspace.folder / str(number)}")
    assert workspace.project.graph_file.read_bytes() == before
