"""Records that a source replaced with another. Sources forget these, so ukg remembers."""

from collections.abc import Mapping

import polars as pl

from ukg.connectors import Extract
from ukg.model.frames import NO_RECORDS, record_numbers, records_in
from ukg.pipeline.context import Run

NAMED = ["entity_type", "source", "source_id", "successor_id", "kind"]
LONGEST_CHAIN_LOG2 = 16


def remember_successors(run: Run, extracts: Mapping[str, Extract]) -> pl.DataFrame:
    """Update state.successors, and give the records that references must no longer be followed to."""
    sources = pl.DataFrame({"source": list(extracts)}, {"source": pl.String})
    names_any = any(extract and len(extract.successors) for extract in extracts.values())
    if not (run.is_full or names_any or len(run.graph.rows("state.successors", sources, ["record"]))):
        return NO_RECORDS
    old = run.graph.rows("state.successors")
    named = old.select(NAMED).filter(pl.col("source").is_in(list(run.settings.sources)))
    for source, extract in extracts.items():
        # A record that is back in its source, after an undelete, is its own again.
        present = extract.records.select("entity_type", "source_id", source=pl.lit(source), kind=pl.lit("merged"))
        remembered = named.join(present, on=present.columns, how="anti") if len(named) else named
        named = pl.concat([extract.successors.with_columns(source=pl.lit(source)).select(NAMED), remembered])
    new = _chains(named.unique(["entity_type", "source", "source_id"], keep="first"))
    changed = pl.concat([old, new]).filter(pl.struct(pl.all()).is_unique())
    if len(changed):
        run.graph.replace("state.successors", new)
    return records_in(changed.select("record"), changed.join(old, on=old.columns, how="semi").select("successor"))


def _chains(named: pl.DataFrame) -> pl.DataFrame:
    entity_type, source = pl.col("entity_type"), pl.col("source")
    rows = named.with_columns(
        record=record_numbers(entity_type, source, pl.col("source_id")),
        successor=record_numbers(entity_type, source, pl.col("successor_id")),
    ).filter(pl.col("record") != pl.col("successor"))
    for _ in range(LONGEST_CHAIN_LOG2):
        # A ring of aliases has no end, so its records keep the last successor that is not themselves.
        further = follow(pl.col("successor"), rows)
        followed = rows.with_columns(
            successor=pl.when(further != pl.col("record")).then(further).otherwise("successor")
        )
        if followed.equals(rows):
            break
        rows = followed
    return rows


def follow(records: pl.Expr, successors: pl.DataFrame) -> pl.Expr:
    """Each record's successor, or itself if it has none."""
    return records.replace(successors["record"], successors["successor"]) if len(successors) else records
