from functools import partial

import polars as pl

from ukg.model.frames import NO_RECORDS, PAIR, distinct, left_join, record_numbers, records_in, semi_join
from ukg.pipeline.context import Run
from ukg.pipeline.normalise import follow
from ukg.store import Graph, run_step
from ukg.store.updates import refresh, update
from ukg.system.batches import in_threads

from .holdings import METHODS, domain_hash, holding_columns, holdings_of
from .sharing import MAX_HOLDERS, MAX_RECORDS, count_sharing

MAX_BLOCK = 30  # above this, the holders of an ID are linked to one of them, not each to each


def link(run: Run, changed: pl.DataFrame | None) -> pl.DataFrame | None:
    """Update links and affiliations, and give the records that must be matched again."""
    graph = run.graph
    successors = graph.rows("state.successors", columns=["record", "successor"])
    moved = refresh(graph, "state.affiliations", _affiliations(graph, changed, successors), changed)

    holdings = _holdings(run, changed, successors)
    index = holdings.select("record", "value")
    values = None
    if changed is None:
        graph.replace("state.holdings", index)
        graph.release("state.holdings")
    else:
        before = graph.rows("state.holdings", changed)
        update(graph, "state.holdings", before, index, "record")
        # A record's own number is the value that external IDs and predecessors hold.
        values = distinct("value", before["value"], index["value"], changed["record"])
        others = distinct("record", graph.rows("state.holdings", values, ["record"])["record"])
        others = _holdings(run, others.join(changed, on="record", how="anti"), successors)
        holdings = semi_join(pl.concat([holdings, others]), values["value"], by="value")

    shared = _with_texts(run, count_sharing(graph, run.settings, holdings), holdings, successors)
    reshared = refresh(graph, "state.shared_values", shared, values)
    useless = shared.filter(pl.col("holders") >= MAX_HOLDERS)
    linking = holdings.drop_nulls("method").join(useless, on="value", how="anti")
    relinked = refresh(graph, "state.links", _links(graph, linking), values)
    if changed is None or moved is None or reshared is None or relinked is None:
        return None
    reweighed = _weighed_differently(reshared)["value"]
    return records_in(
        changed,
        moved.filter(type="WORKS_AT").select("target"),
        semi_join(holdings, reweighed, by="value").select("record"),
        _borrowers(graph, reweighed),
        relinked.select(PAIR),
    )


def _holdings(run: Run, records: pl.DataFrame | None, successors: pl.DataFrame) -> pl.DataFrame:
    """Only numbers are kept of each batch. `is_counted` stands for the text."""

    def numbers(rows: pl.DataFrame) -> pl.DataFrame:
        holdings = holdings_of(rows, run.settings, successors)
        return holdings.select("record", "value", "method", is_counted=pl.col("text").is_not_null())

    return pl.concat(in_threads(numbers, run.graph.batches("lookup", records, holding_columns(run.settings))))


def _with_texts(run: Run, shared: pl.DataFrame, holdings: pl.DataFrame, successors: pl.DataFrame) -> pl.DataFrame:
    """Rows of state.shared_values. Only a value that proves nothing is spelled out."""
    useless = shared.filter(pl.col("holders") >= MAX_HOLDERS)["value"]
    holders = semi_join(holdings, useless, by="value").select("record")
    held = holdings_of(run.graph.rows("lookup", holders, holding_columns(run.settings)), run.settings, successors)
    texts = semi_join(held, useless, by="value").group_by("value").agg(pl.col("text").min())
    return left_join(shared, texts, by="value").select("value", "text", "records", "names", "holders")


def _weighed_differently(reshared: pl.DataFrame) -> pl.DataFrame:
    """One more holder of a value that already proves nothing changes nothing for the others."""
    is_useless = pl.col("holders") >= MAX_HOLDERS
    standing = reshared.select("value", "holders", pl.when(~is_useless).then("names"), pl.col("records") > MAX_RECORDS)
    return standing.filter(pl.struct(pl.all()).is_unique())


def _borrowers(graph: Graph, values: pl.Series) -> pl.DataFrame:
    """Companies that were lent one of these as a domain. They do not count as its holders, but are weighed by it."""
    if values.is_empty():
        return NO_RECORDS
    lent = graph.rows("state.company_domains", pl.DataFrame({"standing": ["lent"]}), ["record", "domain"])
    return semi_join(lent.with_columns(value=domain_hash(pl.col("domain"))), values, by="value").select("record")


def _links(graph: Graph, linking: pl.DataFrame) -> pl.DataFrame:
    if linking.is_empty():
        return graph.rows("state.links", linking.select("value"))
    named = distinct("record", linking.filter(pl.col("method") <= METHODS.index("external_id"))["value"])
    return run_step("links", linking=linking, existing=graph.rows("lookup", named, ["record"]), largest_block=MAX_BLOCK)


def _affiliations(graph: Graph, records: pl.DataFrame | None, successors: pl.DataFrame) -> pl.DataFrame:
    batches = graph.batches("lookup", records, ["record", "source", "employer_ids", "parent_id"])
    return pl.concat(in_threads(partial(_affiliations_of, successors=successors), batches))


def _affiliations_of(rows: pl.DataFrame, successors: pl.DataFrame) -> pl.DataFrame:
    employers = (
        rows.select("record", "source", target="employer_ids", type=pl.lit("WORKS_AT"))
        .drop_nulls()
        .with_columns(position=pl.int_ranges(pl.col("target").list.len(), dtype=pl.Int32))
        .explode("target", "position")
    )
    parents = rows.select(
        "record", "source", target="parent_id", type=pl.lit("SUBSIDIARY_OF"), position=pl.lit(0, pl.Int32)
    )
    target = record_numbers(pl.lit("company"), pl.col("source"), pl.col("target"))
    return (
        pl.concat([employers, parents])
        .drop_nulls()
        .select("record", "type", target=follow(target, successors), position="position")
    )
