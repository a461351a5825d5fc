"""Earlier values, job changes, and `ukg sql`."""

import json
import shutil

import pytest
from inspection import holders
from workspace import Workspace

import ukg
from ukg.errors import UkgError
from ukg.system.clock import now

SETTINGS = """
    sources:
      sf: {type: salesforce, path: sf}
      desk: {type: file, path: desk.csv, entity: person}
      surveys: {type: file, path: surveys.csv, activity: survey, concerns: {email: who}, raised_by: {email: who}}
    activities:
      survey: {attributes: {score: number, comment: text}}
"""
ACCOUNTS = "Id,Name,Website,Industry\na,Larkfen Foods,larkfen.com,Ask Ines Quarrie\nb,Ossery Marine,ossery.com,\nc,Pellworth,pellworth.com,\n"


def contacts(ines, tom="a,Tom,Berg,tom@larkfen.com,"):
    return {"sf/Contact.csv": f"Id,AccountId,FirstName,LastName,Email,Title\ni,{ines}\nt,{tom}\n"}


@pytest.fixture(scope="module")
def after_the_move(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("moved"))
    files = {
        "ukg.yaml": SETTINGS,
        "sf/Account.csv": ACCOUNTS,
        "desk.csv": "id,name,email\n1,Ines Quarrie,iq@larkfen.com\n2,,tom@larkfen.com\n",
        "surveys.csv": "id,who,score,comment\n1,iq@larkfen.com,9,Splendid\n2,tom@larkfen.com,3,Ines Quarrie was rude\n",
    }
    workspace.run(files | contacts("a,Ines,Quarrie,iq@larkfen.com,Buyer"))
    workspace.first_ids = workspace.rox_ids()
    workspace.run(
        {"sf/Account.csv": ACCOUNTS.replace("Ask Ines Quarrie", "Food")} | contacts("b,Ines,Quarrie,ines@ossery.com,")
    )
    return workspace


@pytest.fixture
def moved(after_the_move, tmp_path):
    workspace = Workspace(shutil.copytree(after_the_move.folder, tmp_path / "project"))
    workspace.first_ids = after_the_move.first_ids
    return workspace


def moves(workspace):
    names = {workspace.rox_id(f"sf:{id}"): id for id in "abc" if f"sf:{id}" in workspace.rox_ids()}
    return [
        (names[row["from_rox_id"]], names.get(row["to_rox_id"]), row["run"])
        for row in workspace.sql("from job_changes order by run")
    ]


def test_a_person_who_moves_keeps_their_id_and_their_past(moved, connect):
    assert moved.rox_ids() == moved.first_ids
    moved.run(contacts("c,Ines,Quarrie,ines@pellworth.com,Director"))
    rows = moved.sql("select count(*) as rows from state.value_changes")
    moved.run(options="--full")
    assert moved.rox_ids() == moved.first_ids and moved.sql("select count(*) as rows from state.value_changes") == rows
    assert moves(moved) == [("a", "b", 2), ("b", "c", 3)]
    titles = moved.sql("select value, from_run, to_run from value_history where attribute = 'title' order by from_run")
    assert [tuple(row.values()) for row in titles] == [("Buyer", 1, 2), ("Director", 3, None)]

    graph = ukg.open(moved.folder)
    then = [graph.entity_as_of("desk:1", when) for when in (1, 2, now().date())]
    assert [each.values.get("title") for each in then] == ["Buyer", None, "Director"]
    assert "Buyer" in moved.ukg("show Ines Quarrie --entity person --as-of 1")
    assert "covers runs 1 to 4" in moved.refused("show sf:i --as-of 2001-01-01")
    assert "neither a run" in moved.refused("show sf:i --as-of yesterday")
    client = connect(moved)
    assert client.get("/api/as-of?entity=sf:i&when=1").json()["values"]["email"] == "iq@larkfen.com"
    assert "Job change:" in client.get(f"/entities/{moved.rox_id('sf:a')}").text
    assert "for Ossery Marine" in moved.ukg("show sf:a")


def test_a_merge_of_employers_or_a_reused_record_is_no_job_change(moved):
    moved.run(contacts("b,Ines,Quarrie,ines@ossery.com,", tom="c,Wen,Thorne,wen@pellworth.com,"))
    assert moved.rox_id("sf:t") != moved.rox_id("desk:2")
    assert moves(moved) == [("a", "b", 2)]
    moved.ukg("review same sf:a sf:b")
    assert moves(moved) == []


def test_a_deleted_employer_is_no_job_change_and_a_new_initial_is_no_new_person(moved):
    accounts = ACCOUNTS.replace("a,Larkfen Foods,larkfen.com,Ask Ines Quarrie\n", "")
    moved.run({"sf/Account.csv": accounts} | contacts("b,Ines,Quarrie,,", tom="b,Tom,Berg,tom@larkfen.com,"))
    moved.run(contacts("c,Ines M.,Quarrie,ines@pellworth.com,", tom="b,Tom,Berg,tom@larkfen.com,"))
    assert moved.sql("select run from job_changes order by run") == [{"run": 2}, {"run": 4}]
    assert moved.rox_id("sf:i") == moved.rox_id("desk:1")


def test_erasure_knows_earlier_names_but_not_an_earlier_holder_of_the_record(moved):
    moved.run(contacts("b,Ines,Quarrie,ines@ossery.com,", tom="a,Wen,Thorne,wen@larkfen.com,"))
    moved.run(contacts("b,Ines,Quarrie,ines@ossery.com,Aide to Wen Thorne", tom="a,Wen,Vale,wv@larkfen.com,"))
    moved.run(contacts("b,Ines,Quarrie,ines@ossery.com,Chief", tom="a,Wen,Vale,wv@larkfen.com,"))
    moved.ukg("erase sf:t --yes")
    assert holders(moved.project.state, "thorne", "wen@") == []
    assert moved.entity("desk:2", "person")["email"] == "tom@larkfen.com"


def test_a_rollback_forgets_the_move(moved):
    moved.ukg("rollback")
    assert moves(moved) == [] and moved.sql("from state.former_emails") == []
    assert moved.rox_ids() == moved.first_ids


def test_erasure_reaches_history_and_activities(moved):
    moved.run(contacts("b,Ines,Quarrie,ines@ossery.com,Chief"))
    moved.ukg("erase sf:i --yes")
    moved.run(options="--full")
    assert holders(moved.project.state, "quarrie", "iq@larkfen", "ines@ossery", "buyer", "splendid") == []
    assert moves(moved) == []
    kept = moved.sql("select score, company_rox_id from survey order by score")
    assert kept == [{"score": score, "company_rox_id": moved.rox_id("sf:a")} for score in (3, 9)]


def test_sql_reads_and_does_nothing_else(moved, tmp_path):
    assert "Ossery Marine" in moved.ukg("sql 'select name from company'")
    query = "select '=1+1' as formula, count(*) as people, [1, 2] as list from person"
    assert moved.ukg("sql - --format csv", "select 1 as no_text") == "no_text\n1\n"
    assert moved.ukg("sql - --format csv", query) == 'formula,people,list\n\'=1+1,2,"[1,2]"\n'
    assert json.loads(moved.ukg("sql - --format json", query)) == [{"formula": "=1+1", "people": 2, "list": [1, 2]}]
    assert json.loads(moved.ukg("sql 'from redirects' --format json")) == []
    assert "2 days" in moved.ukg("sql 'select interval 2 days as age'")
    graph, file = ukg.open(moved.folder), tmp_path / "out.csv"
    assert graph.sql("select outcome from attempts")["outcome"].to_list() == ["ok", "ok"]
    for statement in (
        "delete from runs",
        f"copy company to '{file}'",
        f"from '{moved.folder / 'desk.csv'}'",
        f"from glob('{moved.folder}/*')",
        "select 1; select 2",
        "set enable_external_access = true",
        f"attach '{file}'",
        "selec 1",
        "",
    ):
        with pytest.raises(UkgError):
            graph.sql(statement)
    assert not file.exists()
    assert "job_changes" in moved.refused("sql 'from jobs'")
