import json
import logging
import random

import polars as pl
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from sources.fake_salesforce import FakeSalesforce, error
from sources.loopback import Reply, cut
from sources.puller import content
from ukg.connectors.salesforce import queries, visibility

from ukg.pipeline.extract import finish_loads, record_url
from ukg.settings import load_settings

DAY = 86_400
TIERED = {"entities": {"company": {"attributes": {"seats": "number"}}}}


@pytest.fixture
def bulk(monkeypatch):
    monkeypatch.setattr(queries, "BULK_FROM", 5)


def accounts(salesforce, count):
    return [salesforce.insert("Account", Name=f"Company {number}") for number in range(count)]


def test_a_first_pull_takes_everything_however_old(salesforce, puller):
    account = salesforce.insert("Account", Name="Larkfen", Website="larkfen.example", seconds_ago=4000 * DAY)
    contact = salesforce.insert("Contact", AccountId=account, Email="ines@larkfen.example", Phone="1", MobilePhone="2")
    deal = salesforce.insert("Opportunity", AccountId=account, Amount=25e6, IsClosed=False)
    assert puller.pull().records == {
        account: {"name": "Larkfen", "domain": "larkfen.example"},
        contact: {"employer_ids": account, "email": "ines@larkfen.example", "phone": ["1", "2"]},
    }
    assert puller.activities[deal].items() >= {"amount": 25e6, "is_open": True, "company_id": account}.items()
    assert puller.notes == ""
    settings = load_settings(puller.project.settings_file)
    assert record_url(settings, "crm", "Account", account) == f"{salesforce.url}/lightning/r/Account/{account}/view"


def test_an_unchanged_org_keeps_its_version(salesforce, puller, clock):
    accounts(salesforce, 4)
    version = puller.pull().version
    clock.time += 3600
    assert puller.pull().version == version
    assert any("WHERE SystemModstamp >=" in call.query.get("q", "") for call in salesforce.calls)


def test_a_row_that_appears_behind_the_cursor_is_found(salesforce, puller):
    accounts(salesforce, 1)
    puller.pull()
    late = salesforce.insert("Account", Name="Late", seconds_ago=300)
    assert late in puller.pull().records


def test_a_row_that_changes_during_a_long_query_is_found(salesforce, puller, clock):
    first, *_, last = accounts(salesforce, 5)

    def slow(reply):
        salesforce.update("Account", first, Name="Renamed")
        clock.time += 3600
        salesforce.update("Account", last)
        reply.body["records"][-1]["SystemModstamp"] = salesforce.rows["Account"][last]["SystemModstamp"]
        return reply

    salesforce.on("/query/0r8", slow)
    assert puller.pull().pull().records[first] == {"name": "Renamed"}


def test_hard_deletes_are_found_by_comparing_ids(salesforce, puller, clock):
    first, second, *_ = accounts(salesforce, 8)
    puller.pull()
    del salesforce.rows["Account"][first]
    assert first not in puller.pull().records
    # An excluded record in its place does not hide the loss.
    puller.configure(type="salesforce", url=salesforce.url, exclude={"Name": ["Junk"]}).pull()
    del salesforce.rows["Account"][second]
    salesforce.insert("Account", Name="junk")
    assert second not in puller.pull().records


def aged(salesforce, count, object="Account", **values):
    """Records that are far behind the cursor."""
    return [salesforce.insert(object, seconds_ago=30 * DAY, **{"Name": "Old"} | values) for _ in range(count)]


def asked_by_id(salesforce):
    return [call for call in salesforce.calls if "Id IN" in call.query.get("q", "")]


@pytest.mark.parametrize("from_rows", [5, 1000], ids=["bulk", "rest"])
def test_a_record_comes_and_goes_with_its_sharing(salesforce, puller, monkeypatch, from_rows):
    monkeypatch.setattr(queries, "BULK_FROM", from_rows)
    shared, *_ = aged(salesforce, 8) + accounts(salesforce, 1)
    for _ in range(2):
        salesforce.hidden = {shared}
        assert shared not in puller.pull().records
        salesforce.hidden = set()
        assert puller.pull().records[shared] == {"name": "Old"}


def test_one_hidden_and_another_shown_are_found_within_a_day(salesforce, puller, clock):
    first, second, *rest = aged(salesforce, 8) + accounts(salesforce, 1)
    salesforce.hidden = {first}
    puller.pull()
    salesforce.hidden = {second}
    clock.time += DAY
    assert sorted(puller.pull().records) == [first, *rest]


def test_an_object_that_held_nothing_is_compared_too(salesforce, puller):
    accounts(salesforce, 1)
    (deal,) = aged(salesforce, 1, "Opportunity")
    junk = salesforce.insert("Opportunity", IsDeleted=True)  # which sets the cursor
    salesforce.hidden = {deal}
    assert not puller.pull().activities
    salesforce.hidden = {junk}
    assert list(puller.pull().activities) == [deal]


@pytest.mark.parametrize(("count", "by_id"), [(1000, 5), (visibility.MOST_BY_ID + 1, 0)])
def test_many_shown_records_take_few_calls_and_short_urls(salesforce, puller, count, by_id):
    salesforce.page_size = 2000
    gone, *shown = aged(salesforce, count + 1)
    recent = accounts(salesforce, 1)
    salesforce.hidden = set(shown)
    puller.pull()
    salesforce.hidden = {gone}
    assert sorted(puller.pull().records) == shown + recent
    assert len(asked_by_id(salesforce)) == by_id


def test_rows_that_are_not_kept_are_not_fetched_again(salesforce, puller, clock):
    puller.configure(type="salesforce", url=salesforce.url, exclude={"Name": ["Junk"]})
    master, loser, deleted, *_ = aged(salesforce, 8)
    _, late = aged(salesforce, 2, Name="Junk")
    erased, *_ = aged(salesforce, 1, "Contact", Name="Ines Roe", Email="ines@larkfen.example") + aged(
        salesforce, 4, "Contact"
    )
    salesforce.insert("Contact", Name="Recent")
    salesforce.merge("Account", loser, master)
    salesforce.update("Account", deleted, IsDeleted=True)
    salesforce.hidden = {late}
    workspace = puller.workspace
    workspace.run()
    workspace.ukg(f"erase crm:{erased} --yes")
    salesforce.hidden = set()
    workspace.run()
    assert [call.query["q"].partition("WHERE ")[2] for call in asked_by_id(salesforce)] == [f"Id IN ('{late}')"]
    salesforce.calls.clear()
    workspace.run()
    assert not salesforce.count("/query/0r8")  # the counts agree, so no list of IDs is read
    clock.time += DAY
    workspace.run()
    assert salesforce.count("/query/0r8") and not asked_by_id(salesforce)
    for file in (puller.project.state / "extracts").rglob("*.parquet"):
        assert erased not in str(pl.read_parquet(file).rows())


def test_an_extract_that_remembers_no_seen_rows_is_compared_by_its_records(salesforce, puller):
    late, *rest = aged(salesforce, 5) + accounts(salesforce, 1)
    salesforce.hidden = {late}
    manifest = puller.project.state / "extracts/crm" / puller.pull().version / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"memory": []}))
    salesforce.hidden = set()
    assert sorted(puller.pull().records) == [late, *rest]
    assert [call.query["q"].count("'001") for call in asked_by_id(salesforce)] == [1]


def test_a_formula_is_caught_up_within_a_day(salesforce, puller, clock):
    objects = {"Account": {"fields": {"seats": "Seats__c"}}}
    puller.configure(type="salesforce", url=salesforce.url, objects=objects, settings=TIERED)
    salesforce.formulas = {"Seats__c"}
    account, _ = aged(salesforce, 1, Seats__c=5.0) + accounts(salesforce, 1)
    puller.pull()
    salesforce.rows["Account"][account]["Seats__c"] = 9.0
    assert puller.pull().records[account]["seats"] == "5"
    clock.time += DAY
    assert puller.pull().records[account]["seats"] == "9"


def test_a_load_stops_at_its_share_of_the_calls_and_resumes_with_a_larger_one(salesforce, puller, bulk):
    ids = accounts(salesforce, 11)
    salesforce.used = 11_993
    said = puller.refused()
    assert "12,000 of its 15,000" in said and "80%" in said and "sources.crm.api_share" in said
    assert salesforce.used == 12_000
    salesforce.calls.clear()
    puller.configure(type="salesforce", url=salesforce.url, api_share=0.9, audience=salesforce.audience)
    assert sorted(puller.pull().records) == ids
    assert [call.query.get("locator") for call in salesforce.calls if "7500/results" in call.path] == ["6", "9"]


def test_an_org_beyond_the_share_is_called_once_and_loses_no_change(salesforce, puller):
    accounts(salesforce, 1)
    puller.pull()
    (added,) = accounts(salesforce, 1)
    salesforce.used = 14_000
    assert "14,001 of its 15,000" in puller.refused()
    assert salesforce.used == 14_001
    salesforce.used = 0
    assert added in puller.pull().records


def test_merges_are_remembered_after_the_purge_and_forgotten_when_undone(salesforce, puller):
    first, second, third = accounts(salesforce, 3)
    contact = salesforce.insert("Contact", AccountId=first)
    puller.pull()
    salesforce.merge("Account", first, second)
    salesforce.merge("Account", second, third)
    assert puller.pull().records[contact] == {"employer_ids": third}
    del salesforce.rows["Account"][first]
    assert puller.pull(full=True).successors == [(first, second, "merged"), (second, third, "merged")]
    salesforce.update("Account", second, IsDeleted=False, MasterRecordId=None)
    assert puller.pull().successors == [(first, second, "merged")]


@pytest.mark.parametrize("from_rows", [5, 1000], ids=["bulk", "rest"])
def test_awkward_values_come_through_alike(salesforce, puller, monkeypatch, from_rows):
    monkeypatch.setattr(queries, "BULK_FROM", from_rows)
    objects = {"Account": {"fields": {"seats": "Seats__c"}}}
    puller.configure(type="salesforce", url=salesforce.url, objects=objects, settings=TIERED)
    names = ["NA", "None", 'Søren "青葉", A/S', "Nul\x00led", "Two\r\nlines", "x" * 131_073]
    ids = [salesforce.insert("Account", Name=name, Seats__c=25e6) for name in names]
    expected = [*names[:3], "Nulled", "Two\nlines", names[5]]
    assert puller.pull().records == {
        id: {"name": name, "seats": "25000000"} for id, name in zip(ids, expected, strict=True)
    }
    assert bool(salesforce.jobs) == (from_rows == 5)


def test_a_bulk_job_outlives_its_token_and_damaged_pages(salesforce, puller, bulk):
    ids = accounts(salesforce, 11)
    salesforce.on("/results", salesforce.expire_tokens)
    salesforce.on("/results", cut)
    salesforce.on("/results", lambda reply: Reply(reply.body.rsplit(b"\n", 2)[0], headers=reply.headers))
    assert list(puller.pull().records) == ids
    assert (len(salesforce.jobs), len(salesforce.issued)) == (1, 2)


def test_a_query_restarts_when_its_locator_dies_with_the_session(salesforce, puller):
    ids = accounts(salesforce, 8)
    salesforce.on("/queryAll", salesforce.expire_tokens)
    salesforce.on("/query/0r8", error(400, "INVALID_QUERY_LOCATOR"), after=2)
    assert list(puller.pull().records) == ids
    assert not salesforce.jobs
    assert {call.form["grant_type"] for call in salesforce.calls if call.body} == {"client_credentials"}


def test_a_query_that_times_out_goes_to_bulk(salesforce, puller):
    ids = accounts(salesforce, 2)
    salesforce.on("/queryAll", error(400, "QUERY_TIMEOUT"))
    assert list(puller.pull().records) == ids
    assert len(salesforce.jobs) == 1


def test_an_interrupted_first_load_resumes_and_catches_up(salesforce, puller, bulk, clock):
    ids = accounts(salesforce, 11)
    salesforce.on("/results", error(403, "REQUEST_LIMIT_EXCEEDED", "TotalRequests Limit exceeded."), after=2)
    assert "allowance is used up" in puller.refused()
    clock.time += 3600
    salesforce.update("Account", ids[0], Name="Renamed")
    salesforce.calls.clear()
    assert puller.pull().records[ids[0]] == {"name": "Renamed"}
    assert [call.query.get("locator") for call in salesforce.calls if "7500/results" in call.path] == ["6", "9"]
    assert sorted(puller.records) == ids
    finish_loads(puller.project)
    assert [path.name for path in (puller.project.state / "extracts/crm").iterdir()] == [puller.version]


def test_a_job_that_failed_or_expired_is_replaced(salesforce, puller, bulk):
    ids = accounts(salesforce, 7)
    salesforce.on("/jobs/query/7500", Reply({"state": "Failed", "errorMessage": "Retried too often"}))
    assert "Retried too often" in puller.refused()
    salesforce.on("/results", Reply(b"<html>", 503), after=1, times=6)
    assert "503" in puller.refused()
    del salesforce.jobs["7501"]
    assert list(puller.pull().records) == ids


def test_missing_rows_fail_the_job(salesforce, puller, bulk):
    accounts(salesforce, 7)
    salesforce.on("/results", lambda reply: Reply(reply.body, headers=reply.headers | {"Sforce-Locator": "null"}))
    assert "3 of the 7 rows" in puller.refused()


def test_a_hidden_field_is_named_and_filled_in_once_it_shows(salesforce, puller, clock):
    old = salesforce.insert("Account", Name="Larkfen", Website="larkfen.example", seconds_ago=DAY)
    accounts(salesforce, 1)
    salesforce.fields["Account"].remove("Website")
    assert "Account.Website is hidden" in puller.pull().notes
    salesforce.fields["Account"].append("Website")
    assert puller.pull().records[old]["domain"] == "larkfen.example"


def test_a_field_hidden_after_it_was_described_is_described_again(salesforce, puller):
    ids = accounts(salesforce, 1)
    salesforce.on("Account/describe", lambda reply: salesforce.fields["Account"].remove("Phone") or reply)
    assert list(puller.pull().records) == ids
    assert "Account.Phone is hidden" in puller.notes


def test_an_object_that_becomes_hidden_drops_nothing(salesforce, puller):
    accounts(salesforce, 1)
    lead = salesforce.insert("Lead", LastName="Roe")
    puller.pull()
    del salesforce.fields["Lead"]
    assert "--allow-drop crm" in puller.refused()
    assert lead not in puller.pull(allow_drop=("crm",)).records


def test_another_org_is_refused_until_confirmed(salesforce, puller):
    old = salesforce.insert("Account", Name="Old", seconds_ago=DAY)
    accounts(salesforce, 1)
    puller.pull()
    salesforce.org = "00DAb0000000002EAA"
    salesforce.update("Account", old, Name="Refreshed", seconds_ago=DAY)
    assert "--confirm-org crm" in puller.refused(full=True)
    assert puller.pull(confirm_org=("crm",)).records[old] == {"name": "Refreshed"}
    assert puller.pull().records[old] == {"name": "Refreshed"}


def test_going_from_files_to_the_api_keeps_ids(salesforce, puller):
    (account,) = accounts(salesforce, 1)
    puller.configure(type="salesforce", path="crm")
    puller.workspace.run({"crm/Account.csv": f"Id,Name\n{account[:15]},Company\n"})
    before = puller.workspace.rox_ids()
    puller.configure(type="salesforce", url=salesforce.url).workspace.run()
    assert puller.workspace.rox_ids() == before
    assert puller.workspace.entity(f"crm:{account}")["name"] == "Company 0"


def test_jwt_bearer(salesforce, puller):
    key = rsa.generate_private_key(65537, 2048)
    salesforce.public_key = key.public_key()
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    ids = accounts(salesforce, 1)
    puller.write({".env": "CRM_CLIENT_ID=key\nCRM_USERNAME=ukg@larkfen.example\nCRM_PRIVATE_KEY=key.pem\n"})
    assert "CRM_PRIVATE_KEY" in puller.refused({"key.pem": "not a key"})
    assert list(puller.pull({"key.pem": pem}).records) == ids
    salesforce.audience = "https://test.salesforce.com"
    said = puller.refused()
    assert "ukg sent https://login.salesforce.com" in said and "sources.crm.audience" in said
    assert (
        list(puller.configure(type="salesforce", url=salesforce.url, audience=salesforce.audience).pull().records)
        == ids
    )


def test_secrets_reach_no_log_message_or_file(salesforce, puller, caplog):
    caplog.set_level(logging.DEBUG)
    accounts(salesforce, 4)
    puller.pull()
    salesforce.on("/queryAll", lambda reply: error(400, "MALFORMED_QUERY", f"for {salesforce.issued[-1]}"))
    said = puller.refused()
    said += puller.refused({".env": "CRM_CLIENT_ID=key\nCRM_CLIENT_SECRET=mistyped-secret\n"})
    assert "MALFORMED_QUERY" in said and "invalid_client" in said
    everything = said + caplog.text + puller.stored_bytes().decode("latin-1")
    assert not [secret for secret in ("mistyped-secret", salesforce.secret, *salesforce.issued) if secret in everything]


def test_tokens_go_to_the_configured_host_only(salesforce, puller, clock):
    accounts(salesforce, 4)
    with FakeSalesforce(clock) as other:
        salesforce.on("/token", lambda reply: Reply(reply.body | {"instance_url": other.url}))
        salesforce.on("/queryAll", lambda reply: Reply(reply.body | {"nextRecordsUrl": f"{other.url}/next"}))
        assert "configured host only" in puller.refused()
        salesforce.on("/token", Reply(status=307, headers={"Location": f"{other.url}/services/oauth2/token"}))
        assert "307" in puller.refused()
        assert other.calls == []


def test_an_answer_of_another_shape_is_refused(salesforce, puller):
    salesforce.on("/describe", Reply({"hello": "world"}))
    assert "not in the shape" in puller.refused()


@pytest.mark.parametrize("seed", range(2))
def test_incremental_pulls_equal_a_fresh_one(salesforce, puller, clock, bulk, seed):
    dice = random.Random(seed)
    salesforce.page_size = 4
    faults = [cut, salesforce.expire_tokens, Reply(b"busy", 429, {"Retry-After": 7}), Reply(b"<html>", 420)]
    faults.append(error(403, "REQUEST_LIMIT_EXCEEDED", "ConcurrentPerOrgLongTxn Limit exceeded"))
    accounts(salesforce, 12)
    for turn in range(5):
        for _ in range(8):
            clock.time += dice.choice([1, 200, 900])
            account, other = dice.sample(salesforce.live("Account"), 2)
            contact = salesforce.insert("Contact", AccountId=account, Email=f"{dice.random()}@larkfen.example")
            name = dice.choice([name for name in ("Contact", "Lead", "Case") if salesforce.live(name)])
            chosen = dice.choice(salesforce.live(name))
            match dice.randrange(7):
                case 0:
                    salesforce.update("Account", account, Name=str(dice.random()), seconds_ago=0)
                case 1:
                    salesforce.merge("Account", account, other)
                case 2:
                    salesforce.update(name, chosen, IsDeleted=True)
                case 3:
                    del salesforce.rows[name][chosen]
                case 4:
                    salesforce.insert("Lead", Company="Larkfen", ConvertedContactId=contact, ConvertedAccountId=account)
                case _:
                    salesforce.insert("Case", AccountId=account, ContactId=contact, IsClosed=dice.random() < 0.5)
        salesforce.hidden = set(dice.sample(salesforce.live("Contact"), 3))
        clock.time += dice.choice([0, DAY]) if turn < 4 else DAY
        salesforce.on("/services/data", dice.choice(faults), after=dice.randrange(12))
        puller.pull(allow_drop=("crm",))
    fresh = puller.afresh()
    assert content(puller.extract) == content(fresh)
    assert set(puller.extract.successors.rows()) >= set(fresh.successors.rows()) != set()


def test_the_orgs_rates_convert_amounts_that_did_not_change(salesforce, puller):
    salesforce.fields["Opportunity"].append("CurrencyIsoCode")
    deal = salesforce.insert("Opportunity", Amount=3e6, CurrencyIsoCode="JPY", IsClosed=False, seconds_ago=DAY)
    salesforce.insert("Opportunity", Amount=1.0, CurrencyIsoCode="USD", IsClosed=False)
    assert puller.pull().activities[deal]["converted_amount"] is None
    for rate, dollars in ((150.0, 20_000), (100.0, 30_000)):
        salesforce.rates = [("JPY", rate), ("USD", 1.0)]
        assert (
            puller.pull().activities[deal].items() >= {"converted_amount": dollars, "converted_currency": "USD"}.items()
        )


def test_an_exclusion_is_idle_only_if_no_row_at_all_matches(salesforce, puller):
    salesforce.insert("Account", Name="Test 1", seconds_ago=DAY)
    salesforce.insert("Account", Name="Larkfen")
    puller.configure(type="salesforce", url=salesforce.url, exclude={"Name": ["test *", "demo *"]})
    assert puller.pull().notes == "crm: `exclude` left out nothing for `demo *`: no row has that as its `Name`."
    assert puller.pull().notes == ""


def test_a_mapping_for_all_objects_spares_those_that_lack_its_field(salesforce, puller):
    account = salesforce.insert("Account", Name="Larkfen")
    lead = salesforce.insert("Lead", Name="Ines Roe", Company="Ossery")
    puller.configure(type="salesforce", url=salesforce.url, fields={"name": "Company"}).pull()
    assert puller.records[account]["name"] == "Larkfen" and puller.records[lead]["name"] == "Ossery"
