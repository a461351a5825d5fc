import json
import sys
from pathlib import Path

import polars as pl
import pytest
from polars import col

from ukg.connectors import long_ids
from ukg.demo import generate, sample
from ukg.evaluate.accuracy import ClusterLabels
from ukg.evaluate.thresholds import alone, joined

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
import cleaning


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.*")}


def table(folder, name):
    return pl.read_csv(folder / name, infer_schema=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sample, "CHUNK", 6000)
        generate(folder, 20_000, seed=3)
    return folder


def test_a_seed_always_gives_the_same_files(tmp_path):
    for name, seed in (("first", 1), ("other", 2), ("again", 2), ("again", 1)):
        generate(tmp_path / name, 500, seed)
    assert contents(tmp_path / "first") == contents(tmp_path / "again") != contents(tmp_path / "other")


@pytest.mark.parametrize("records", [20, 101, 777])
def test_it_writes_as_many_records_as_were_asked_for(tmp_path, records):
    generate(tmp_path, records, seed=records)
    assert len(table(tmp_path, "truth.csv")) == records


def test_the_truth_names_each_live_record_once(folder):
    truth, tables = table(folder, "truth.csv"), cleaning.read_sample(folder)
    written = pl.concat(rows.select("source", "id") for rows in tables.values())
    assert sorted(written.rows()) == sorted(set(truth.select("source", "id").rows()))
    assert (len(truth), len(tables["company"])) == (20_000, 5000)


def test_salesforce_pointers_are_well_formed_and_true(folder):
    cluster = dict(table(folder, "truth.csv").select("id", "cluster").rows())
    accounts, leads = (table(folder, f"extracts/salesforce/{name}.csv") for name in ("Account", "Lead"))
    assert accounts.select((long_ids(col("Id").str.head(15)) == col("Id")).all()).item()
    converted = leads.filter(IsConverted="true").select("Id", "ConvertedContactId").rows()
    assert {cluster[lead] == cluster[contact] for lead, contact in converted} == {True}
    subsidiaries = accounts.filter(IsDeleted="false").select("Id", "ParentId").drop_nulls().rows()
    assert {cluster[child] == cluster[parent] for child, parent in subsidiaries} == {False}
    merged = accounts.filter(IsDeleted="true").select("Id", "MasterRecordId").rows()
    assert {(loser in cluster, master in cluster) for loser, master in merged} == {(False, True)}


def test_most_external_ids_are_right_and_a_few_are_not(folder):
    cluster = {id_[:15]: name for id_, name in table(folder, "truth.csv").select("id", "cluster").rows()}
    lines = (folder / "extracts/zendesk/organizations.ndjson").read_text().splitlines()
    linked = [row for row in map(json.loads, lines) if row["external_id"]]
    wrong = [row for row in linked if cluster[str(row["id"])] != cluster[row["external_id"][:15]]]
    assert 0 < len(wrong) < len(linked) / 20 and len(linked) < len(lines) / 2
    assert {len(row["external_id"]) for row in linked} == {15, 18}


@pytest.mark.parametrize(
    ("entity_type", "keys", "limit"),
    [("company", ["link", "domain", "name"], 0.93), ("person", ["link", "email"], 0.86)],
)
def test_exact_joins_do_not_solve_it(folder, entity_type, keys, limit):
    rows = cleaning.read_sample(folder)[entity_type].join(table(folder, "truth.csv"), on=["source", "id"])
    rows = rows.with_row_index("record")
    pairs = [
        rows.drop_nulls(key).select(left_record="record", right_record=col("record").min().over(key)) for key in keys
    ]
    counts = ClusterLabels(rows.select("record", "cluster")).pair_counts(joined(alone(rows), pl.concat(pairs)))
    assert 0.75 < counts.accuracy.f1 < limit
