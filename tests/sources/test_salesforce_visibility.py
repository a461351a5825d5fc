"""Records that are shared, hidden or purged, none of which changes their stamp."""

import json

import polars as pl
import pytest
from sources.fake_salesforce import DAY, accounts, aged
from ukg.connectors.salesforce import queries, visibility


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
