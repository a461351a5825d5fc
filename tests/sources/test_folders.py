import os

import pytest
from sources.puller import ndjson
from sources.test_tables import zipped

from ukg.connectors import folder
from ukg.pipeline.extract import prune_extracts

SALESFORCE = {"salesforce": {"type": "salesforce", "path": "salesforce"}}


def companies(count):
    return "id,name\n" + "".join(f"{number},Company {number}\n" for number in range(count))


def test_unchanged_files_are_not_opened_and_a_same_second_rewrite_is_seen(puller, monkeypatch):
    version = puller.table("a.csv", "id,name\n1,A\n").pull().version
    path = puller.project.folder / "a.csv"
    before = path.stat()
    path.write_text("id,name\n1,B\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    monkeypatch.setattr(folder, "SETTLED_NS", -1)
    assert puller.pull().records == {"1": {"name": "B"}} and puller.version != version
    version = puller.version
    with monkeypatch.context() as patch:
        patch.delattr(folder, "digest_of")
        patch.delattr(folder, "read_file")
        assert puller.pull().version == version
    assert puller.pull(full=True).version != version
    prune_extracts(puller.project, {("crm", puller.version)})
    assert len(list(puller.project.state.glob("extracts/crm/*/records.parquet"))) == 1


def test_changed_settings_read_the_file_again_and_unmapped_columns_are_not_kept(puller):
    puller.table("a.csv", "id,Kunde\n1,Larkfen\n").pull()
    assert b"Larkfen" not in puller.stored_bytes()
    puller.configure(type="file", path="a.csv", entity="company", fields={"name": "Kunde"})
    assert puller.pull().records == {"1": {"name": "Larkfen"}}


@pytest.mark.parametrize(("had", "has", "stops"), [(2, 0, True), (100, 1, False), (104, 79, False), (104, 78, True)])
def test_the_drop_guard(puller, had, has, stops):
    puller.table("a.csv", companies(had)).pull().write({"a.csv": companies(has)})
    if stops:
        assert f"drop {had - has} of the {had} records" in puller.refused()
    assert len(puller.pull(allow_drop=("crm",) * stops).records) == has


def test_an_object_may_lack_a_file_unless_it_had_one(puller):
    puller.configure(type="salesforce", path="crm")
    assert "no file named after Account" in puller.refused()
    puller.pull({"crm/Account.csv": "Id\na\n", "crm/Case.csv": "Id\nc\n"})
    assert "1 of the 1 records of Case" in puller.refused({"crm/Case.csv": "Id\n"})
    assert "crm/Case.csv" in puller.refused({"crm/Case.csv": None})
    assert puller.pull(allow_drop=("crm",)).pull().activities == {}


def test_older_exports_in_a_folder_below_are_not_read(puller):
    files = {"crm/Account.csv": "Id\na\n", "crm/old/Account.csv": "Id\nb\n", "crm/My Contacts.csv": "Id\nc\n"}
    assert list(puller.configure(type="salesforce", path="crm").pull(files).records) == ["a"]
    assert "left out crm/My Contacts.csv" in puller.notes


def test_a_damaged_stored_extract_is_named_and_can_be_replaced(puller):
    puller.table("a.csv", companies(2)).pull()
    (puller.project.state / "extracts/crm" / puller.version / "records.parquet").write_bytes(b"x")
    assert "--full --allow-drop crm" in puller.refused({"a.csv": companies(3)})
    assert len(puller.pull(full=True, allow_drop=("crm",)).records) == 3


def test_a_glob_reads_every_file_and_the_newest_row_of_an_id(puller):
    puller.configure(type="file", path="parts/*", entity="company")
    files = {"parts/a.csv": "id,name,updated_at\n1,New,2026-02-01\n2,B,\n2,B,\n"}
    files["parts/b.ndjson"] = ndjson({"id": 1, "name": "Old", "updated_at": "2026-01-01"})
    assert puller.pull(files).records == {"1": {"name": "New"}, "2": {"name": "B"}}


def test_a_weekly_export_with_person_accounts_and_converted_leads(puller):
    export = {
        "Account.csv": "Id,IsPersonAccount,PersonContactId,Name,ParentId,BillingCity,ShippingCity,PersonEmail\n"
        "001Ab00000XyZ9q,0,,Larkfen,000000000000000AAA,,Cork,\np,1,c2,Ida Roe,,,,ida@home.example\n",
        "Contact.csv": "Id,AccountId,LastName,Suffix\nc1,001Ab00000XyZ9q,Vale,Jr\nc2,p,Roe,\n",
        "Lead.csv": "Id,Company,Status,ConvertedContactId,ConvertedAccountId\n"
        "l1,Larkfen Ltd,Won,c1,001Ab00000XyZ9qIAF\nl2,Spam,junk,,\n",
        "Opportunity.csv": 'Id,AccountId,StageName,Amount\no1,p,Closed Won,"$1,200.50"\no2,001Ab00000XyZ9q,New,2.5E7\n',
        "AccountHistory.csv": "Something,Else\n",
    }
    puller.configure(type="salesforce", path="crm", objects={"Lead": {"exclude": {"Status": ["Junk"]}}})
    larkfen = "001Ab00000XyZ9qIAF"
    assert puller.pull({"crm/WE_00D_1.ZIP": zipped(export)}).records == {
        larkfen: {"name": "Larkfen", "city": "Cork"},
        "p": {"name": "Ida Roe", "email": "ida@home.example"},
        "c1": {"name": "Vale Jr", "last_name": "Vale", "employer_ids": larkfen},
        "c2": {"last_name": "Roe"},
        "l1": {"company": "Larkfen Ltd", "employer_ids": larkfen},
    }
    assert puller.extract.records.filter(entity_type="company")["source_id"].to_list() == [larkfen]
    assert puller.successors == [("l1", "c1", "converted"), ("p", "c2", "converted")]
    assert puller.extract.activities.select("company_id", "person_id", "amount", "is_open").rows() == [
        (None, "p", 1200.5, False),
        (larkfen, None, 25e6, True),
    ]


def test_warehouse_copies_in_snake_case(puller):
    puller.configure(type="salesforce", path="crm", objects={"account": {"ids": {"usage": "Workspace_Id__c"}}})
    text = "id,is_deleted,master_record_id,workspace_id_c,_fivetran_deleted\na,f,,w1,f\nb,t,a,,f\nc,f,,,t\n"
    assert puller.pull({"crm/account.csv": text}).records == {"a": {"id:usage": "w1"}}
    assert puller.successors == [("b", "a", "merged")]


def test_zendesk_exports_with_embedded_objects_and_side_tables(puller):
    files = {
        "crm/organization.csv": 'id,external_id,domain_names\n1,001x,"[""a.example"", ""b.example""]"\n3,,\n',
        "crm/users_2026-03-02.csv": "id,email,organization_id,role,active\n"
        "5,ines@a.example,1.0,end-user,\n6,,,admin,true\n7,,,end-user,false\n",
        "crm/identities.csv": "user_id,type,value\n5,email,i@home.example\n5,twitter,ines\n",
        "crm/organization_memberships.csv": "user_id,organization_id\n5,3\n5,1\n",
        "crm/tickets/part-1.json": ndjson(
            {"id": 9, "requester": {"id": 5}, "organization": {"id": 1}, "status": "hold"}
        ),
    }
    assert puller.configure(SALESFORCE, type="zendesk", path="crm").pull(files).records == {
        "1": {"id:salesforce": "001x", "domain": ["a.example", "b.example"]},
        "3": {},
        "5": {"email": ["ines@a.example", "i@home.example"], "employer_ids": ["1", "3"]},
    }
    assert puller.extract.activities.select("company_id", "person_id", "is_open").rows() == [("1", "5", True)]
    puller.configure(SALESFORCE, type="zendesk", path="crm", ids={"billing": "external_id"}).pull()
    assert [name for name in puller.records["1"] if name.startswith("id:")] == ["id:billing"]
    assert "id:salesforce" not in puller.configure(type="zendesk", path="crm").pull().records["1"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ({"type": "salesforse", "path": "x"}, "Did you mean `salesforce`?"),
        ({"type": "file", "path": "x"}, "needs `entity`"),
        ({"type": "zendesk"}, "needs `path` or `url`"),
        ({"type": "zendesk", "path": "x", "query": "q"}, "takes no `query`"),
        ({"type": "zendesk", "path": "x", "objects": {"user_": {}}}, "Did you mean `users`?"),
        ({"type": "usage", "path": "x", "encoding": "klingon"}, "not an encoding"),
    ],
)
def test_mistakes_in_a_source_are_named(puller, source, cause):
    assert cause in puller.configure(**source).refused()
