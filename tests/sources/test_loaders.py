"""Tables as warehouses and loaders write them."""

import json

import polars as pl
import pytest
from sources.puller import ndjson


@pytest.mark.parametrize("null", ["\\N", "\\\\N", "NULL", "null", "#N/A", "None", "-", "000000000000000AAA", "<null>"])
def test_a_placeholder_is_no_reference(puller, null):
    files = {
        "crm/Account.csv": f"Id,Name,MasterRecordId,ParentId,PersonContactId\na,A,{null},{null},{null}\n",
        "crm/Lead.csv": f"Id,ConvertedContactId,ConvertedAccountId\nl,{null},{null}\n",
        "crm/Case.csv": f"Id,AccountId,ContactId\nk,{null},{null}\n",
    }
    puller.configure(type="salesforce", path="crm").pull(files)
    assert puller.records == {"a": {"name": "A"}, "l": {}} and puller.successors == []
    assert puller.extract.records["entity_type"].to_list() == ["company", "person"]
    assert puller.extract.activities.select("company_id", "person_id").rows() == [(None, None)]
    files = {
        "desk/users.csv": f"id,organization_id\n1,{null}\n",
        "desk/organization_memberships.csv": f"user_id,organization_id\n1,{null}\n",
    }
    puller.version = None
    assert puller.configure(type="zendesk", path="desk").pull(files).records == {"1": {}}


def test_text_that_is_no_id_merges_nothing(puller):
    files = {
        "crm/Account.csv": "Id,MasterRecordId\na,k.A.\nb,a\n",
        "crm/Lead.csv": "Id,ConvertedContactId\nl,0\nm,0\n",
    }
    assert list(puller.configure(type="salesforce", path="crm").pull(files).records) == ["a", "l", "m"]
    assert puller.successors == [("b", "a", "merged")]


def test_a_null_is_a_whole_cell(puller):
    text = "id,name,country,parent_id\n0,Null,NA,\\N\n1,A\\NB,NULL,0\n2,\\N,,n/a\n"
    assert puller.table("a.csv", text).pull().records == {
        "0": {"name": "Null", "country": "NA"},
        "1": {"name": "A\\NB", "parent_id": "0"},
        "2": {},
    }


@pytest.mark.parametrize(
    ("column", "kept", "gone"),
    [
        ("is_deleted", "FALSE", "TRUE"),
        ("deleted", "0", "1"),
        ("_fivetran_active", "true", "false"),
        ("_fivetran_active", "", "0"),
        ("deleted_at", "0001-01-01 00:00:00", "2026-01-02"),
        ("_ab_cdc_deleted_at", "", "2026-01-02T00:00:00Z"),
        ("dbt_valid_to", "9999-12-31", "2026-01-02"),
    ],
)
@pytest.mark.parametrize(
    ("source", "file"),
    [
        ({"type": "file", "entity": "company"}, "a"),
        ({"type": "salesforce"}, "account"),
        ({"type": "zendesk"}, "user"),
        ({"type": "usage"}, "accounts"),
    ],
)
def test_a_deleted_row_is_dropped_from_any_table(puller, source, file, column, kept, gone):
    puller.configure(path="in", **source).pull({f"in/{file}.csv": f"id,name,{column}\n1,A,{kept}\n2,B,{gone}\n"})
    assert list(puller.records) == ["1"]


def test_a_mark_that_the_user_reads_otherwise_drops_nothing(puller):
    text = "id,is_deleted\n1,true\n"
    assert list(puller.table("a.csv", text, fields={"deleted": None}).pull().records) == ["1"]
    puller.configure(
        settings={"entities": {"company": {"attributes": {"is_deleted": "text"}}}},
        type="file",
        path="a.csv",
        entity="company",
    )
    assert puller.pull().records == {"1": {"is_deleted": "true"}}


def test_a_history_gives_its_current_rows_and_its_merges(puller):
    text = (
        "id,name,master_record_id,_fivetran_active,_fivetran_start\n"
        "a,New,,true,2026-02-01\na,Old,,false,2026-01-01\nb,Lost,a,false,2026-02-01\nb,Lost,,false,2026-01-01\n"
        "c,One,,false,\nc,Other,,false,\n"
    )
    assert puller.configure(type="salesforce", path="crm").pull({"crm/account.csv": text}).records == {
        "a": {"name": "New"}
    }
    assert puller.successors == [("b", "a", "merged")]


@pytest.mark.parametrize("format", ["jsonl", "csv", "parquet"])
def test_airbytes_envelope_is_opened_and_its_latest_row_counts(puller, format):
    def row(id, name, at, deleted=False):
        data = {
            "id": id,
            "name": name,
            "domain_names": ["a.example"],
            "fields": {"sector": "Food"},
            "is_deleted": deleted,
        }
        return {"_airbyte_raw_id": "x", "_airbyte_extracted_at": 1772323200000 + at, "_airbyte_data": data}

    rows = [row(1, "New", 5), row(1, "Old", 0), row(2, "Gone", 0, deleted=True)]
    puller.configure(type="zendesk", path="crm", objects={"organizations": {"fields": {"industry": "fields.sector"}}})
    file = puller.write({"crm/organizations/a.jsonl": ndjson(*rows)}).project.folder / "crm/organizations/a.jsonl"
    if format != "jsonl":
        file.unlink()
    if format == "csv":
        pl.DataFrame([each | {"_airbyte_data": json.dumps(each["_airbyte_data"])} for each in rows]).write_csv(
            file.with_suffix(".csv")
        )
    if format == "parquet":
        pl.DataFrame(rows).write_parquet(file.with_suffix(".parquet"))
    assert puller.pull().records == {"1": {"name": "New", "domain": "a.example", "industry": "Food"}}
    assert puller.notes == ""


def test_zendesks_side_tables_as_loaders_name_them(puller):
    files = {
        "crm/organization.csv": "id,name\n1,A\n2,B\n",
        "crm/domain_name.csv": "index,organization_id,domain_name,_fivetran_deleted\n1,1,a.example,\n0,1,z.example,\n0,2,b.example,true\n",
        "crm/user.csv": "id,organization_id\n5,2\n",
        "crm/organization_member.csv": "id,organization_id,user_id\n9,1,5\n",
        "crm/user_identities.csv": "id,user_id,type,value\n8,5,email,i@home.example\n",
    }
    assert puller.configure(type="zendesk", path="crm").pull(files).records == {
        "1": {"name": "A", "domain": ["z.example", "a.example"]},
        "2": {"name": "B"},
        "5": {"email": "i@home.example", "employer_ids": ["2", "1"]},
    }


def test_zendesks_own_csvs_name_the_organization_and_the_requester(puller):
    files = {
        "crm/users.csv": "id,email,organization\n5,ida@home.example,Tarnwick\n",
        "crm/tickets.csv": "Id,Requester email,Status,Organization\n7,IDA@home.example,Open,tarnwick\n8,,Open,-\n9,,Open,Ossery\n",
    }
    references = ["company_id", "person_id"]
    puller.configure(type="zendesk", path="crm").pull(files)
    assert puller.records == {
        "Ossery": {"name": "Ossery"},
        "Tarnwick": {"name": "Tarnwick"},
        "5": {"email": "ida@home.example", "employer_ids": "Tarnwick"},
    }
    assert puller.extract.activities[references].rows() == [("Tarnwick", "5"), (None, None), ("Ossery", None)]
    puller.pull({"crm/organizations.csv": "id,name\n1,Tarnwick\n2,Ossery\n3,Ossery\n"}, accept=True)
    assert puller.extract.activities[references].rows() == [("1", "5"), (None, None), (None, None)]
    assert "1 of the rows, the first on line 4" in puller.notes


def test_hevos_mark_of_deletion(puller):
    assert list(puller.table("a.csv", "id,__hevo__marked_deleted\n1,true\n2,false\n").pull().records) == ["2"]


def test_references_that_a_blank_turned_into_floats(puller):
    puller.table("a.csv", "id,parent_id,duns\n1,,55.0\n2,1.0,\n", ids={"duns": "duns"}).pull()
    assert puller.records == {"1": {"id:duns": "55"}, "2": {"parent_id": "1"}}
    assert puller.table("a.csv", "id,parent_id\n1.0,\n2.0,1.0\n").pull().records["2.0"] == {"parent_id": "1.0"}


def test_a_programs_word_for_null_joins_no_records(workspace):
    nulls = ["<NA>", "<nil>", "NaT", "[NULL]", "#NULL!", "#DIV/0!"]
    rows = "".join(f"{side}{number},{null}\n" for side in "ab" for number, null in enumerate([*nulls, "5512"]))
    settings = "sources: {crm: {type: file, path: a.csv, entity: company, ids: {duns: duns}}}"
    workspace.run({"ukg.yaml": settings, "a.csv": "id,duns\n" + rows})
    ids = [{workspace.entity(f"crm:{side}{number}")["rox_id"] for side in "ab"} for number in range(7)]
    assert list(map(len, ids)) == [2, 2, 2, 2, 2, 2, 1]
