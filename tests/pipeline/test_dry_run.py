import csv

import pytest

FILES = {
    "ukg.yaml": "sources: {sf: {type: salesforce, path: sf}, desk: {type: file, path: desk.csv, entity: company, ids: {sf: sf}}}",
    "sf/Account.csv": "Id,Name,Website\na,Larkfen,larkfen.com\nb,Ossery,ossery.com\nc,Halden,halden.io\n",
    "sf/Contact.csv": "Id,Name,AccountId\np,Ida Roe,a\n",
    "sf/Opportunity.csv": "Id,Name,AccountId,Amount,IsClosed\no,Renewal,a,100,0\n",
    "desk.csv": "id,name,sf\n1,LF Support,\n",
}


@pytest.fixture
def changes(workspace):
    def read(table, *columns):
        with (workspace.folder / "out" / f"{table}.csv").open() as file:
            return sorted(tuple(row[column] for column in columns) for row in csv.DictReader(file))

    return read


def test_a_dry_run_writes_every_change_with_names(workspace, changes):
    workspace.run(FILES, "--dry-run --to out")
    assert len(changes("entities", "name")) == 5 and not workspace.project.graph_file.exists()
    workspace.run()
    before = workspace.rox_ids()
    files = {
        "sf/Account.csv": "Id,Name,Website\na,Larkfen,larkfen.com\nb,=Ossery Marine,ossery.com\n",
        "sf/Contact.csv": "Id,Name,AccountId\np,Ida Roe,b\n",
        "sf/Opportunity.csv": "Id,Name,AccountId,Amount,IsClosed\no,Renewal,a,250,0\n",
        "desk.csv": "id,name,sf\n1,LF Support,a\n",
    }
    assert "Every change is in" in workspace.run(files, "--dry-run --to out")
    assert workspace.rox_ids() == before
    assert changes("entities", "change", "name", "other_name") == [
        ("dropped", "Halden", ""),
        ("merged", "LF Support", "Larkfen"),
        ("updated", "'=Ossery Marine", ""),
        ("updated", "Larkfen", ""),
    ]
    assert changes("records", "change", "name", "to_name") == [
        ("moved", "LF Support", "Larkfen"),
        ("removed", "Halden", ""),
    ]
    assert changes("values", "name", "attribute", "old_value", "new_value") == [
        ("'=Ossery Marine", "name", "Ossery", "'=Ossery Marine"),
        ("Larkfen", "open_pipeline", "100.0", "250.0"),
    ]
    assert changes("relationships", "change", "from_name", "to_name") == [
        ("added", "Ida Roe", "'=Ossery Marine"),
        ("removed", "Ida Roe", "Larkfen"),
    ]
    assert changes("activities", "name", "attribute", "new_value") == [("Renewal", "amount", "250.0")]

    workspace.run(FILES, "--dry-run --to out")
    assert changes("entities") == changes("values") == []
    assert "needs --dry-run" in workspace.refused("run --to out")


def test_a_dry_run_lists_new_questions(workspace, changes):
    workspace.run(FILES)
    workspace.run({"desk.csv": "id,name,sf,domain\n1,LF Support,,\n2,Ossery,,ossery.org\n"}, "--dry-run --to out")
    assert [
        (change, {left, right}) for change, left, right in changes("questions", "change", "left_name", "right_name")
    ] == [("added", {"Ossery"})]
