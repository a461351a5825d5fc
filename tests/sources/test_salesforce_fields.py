"""Which fields are read, and what becomes of their values."""

import pytest
from sources.fake_salesforce import DAY, accounts, aged
from ukg.connectors.salesforce import queries

TIERED = {"entities": {"company": {"attributes": {"seats": "number"}}}}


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


def test_another_object_is_read_as_an_activity(salesforce, puller):
    objects = {"Task": {"activity": "call", "fields": {"seconds": "CallDurationInSeconds"}}}
    calls = {"activities": {"call": {"attributes": {"seconds": "number"}}}}
    puller.configure(type="salesforce", url=salesforce.url, objects=objects, settings=calls)
    [account] = accounts(salesforce, 1)
    task = salesforce.insert("Task", AccountId=account, Subject="Intro", CallDurationInSeconds=90)
    case = salesforce.insert("Case", Priority="High", CreatedDate="2026-01-02T03:04:05.000+0000")
    pulled = puller.pull()
    assert pulled.notes == ""
    assert (pulled.activities[task]["company_id"], pulled.activities[task]["call:seconds"]) == (account, 90)
    assert (pulled.activities[case]["ticket:priority"], pulled.activities[case]["ticket:created_at"].day) == ("High", 2)
    salesforce.update("Task", task, CallDurationInSeconds=120)
    assert puller.pull().activities[task]["call:seconds"] == 120
