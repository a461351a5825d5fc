from collections.abc import Mapping

import polars as pl

from ukg.connectors import Extract
from ukg.model.frames import NO_RECORDS, distinct, record_numbers, records_in
from ukg.pipeline.context import Run
from ukg.store import Graph

from .cleaning import clean_records, lookup_schema
from .successors import remember_successors

ISSUED = ("state.identities", "state.imported_members")


def normalise(
    run: Run, extracts: Mapping[str, Extract], within: Mapping[str, pl.DataFrame | None]
) -> pl.DataFrame | None:
    """Bring the lookup table up to date, and give the records that came, went or changed.

    `extracts` holds the sources that changed. An extract is the
    whole source, unless `within` has the keys (entity_type, source_id) to which it is confined.
    """
    graph = run.graph
    replaced = remember_successors(run, extracts)
    parts, outdated = [lookup_schema(run.settings).to_frame()], [NO_RECORDS]
    for source, extract in extracts.items():
        records = with_digests(extract)
        counts, keys = run.report.summary.records, within.get(source)
        if run.is_full:
            counts[source] = len(records)
        else:
            stored = graph.rows("lookup", _confined(source, keys), ["record", "digest"])
            counts[source] = len(records) + (0 if keys is None else counts[source] - len(stored))
            outdated.append(stored.join(records, on="digest", how="anti").select("record"))
            records = records.join(stored, on="digest", how="anti")
        parts.append(clean_records(records, source, run.settings))
    rows = without_rox_ids(graph, pl.concat(parts))

    if run.is_full:
        graph.replace("lookup", rows)
        return None
    graph.replace("lookup", rows, pl.concat(outdated))
    return records_in(rows.select("record"), *outdated, *_referring_to(graph, replaced))


def _confined(source: str, keys: pl.DataFrame | None) -> pl.DataFrame:
    if keys is None:
        return pl.DataFrame({"source": [source]})
    return keys.select(record=record_numbers(pl.col("entity_type"), pl.lit(source), pl.col("source_id")))


def with_digests(extract: Extract) -> pl.DataFrame:
    """A sum over the values that a record holds, so that another record's new column changes nothing."""
    records = extract.records
    digests = [
        pl.when(pl.col(name).is_not_null()).then(pl.col(name).hash(pl.Series([name]).hash().item()))
        for name in records.columns
    ]
    return records.with_columns(digest=pl.sum_horizontal(digests))


def without_rox_ids(graph: Graph, rows: pl.DataFrame) -> pl.DataFrame:
    """A rox_id that was written back to a source would only confirm ukg's own guess, for ever."""
    ids = rows["ids"].drop_nulls().explode().struct.field("value")
    if ids.is_empty():
        return rows
    spellings = distinct("rox_id", ids, ids.str.to_lowercase())
    issued = pl.concat(graph.rows(table, spellings, ["rox_id"]) for table in ISSUED)["rox_id"].str.to_lowercase()
    if issued.is_empty():
        return rows
    value = pl.element().struct.field("value").str.to_lowercase()
    kept = pl.col("ids").list.filter(~value.is_in(issued.implode()))
    return rows.with_columns(ids=pl.when(kept.list.len() > 0).then(kept))


def _referring_to(graph: Graph, records: pl.DataFrame) -> list[pl.DataFrame]:
    return [
        records,
        graph.rows("state.affiliations", records.rename({"record": "target"}), ["record"]),
        graph.rows("state.holdings", records.rename({"record": "value"}), ["record"]),
    ]
