"""Keeping erased people out of the pages of an API load, which wait on disk as the source sent them."""

import polars as pl

from ukg.connectors import Extract, Snapshot
from ukg.settings import Settings

from .finding import holds_address
from .register import ERASED, Erasures
from .removing import lost_values, without_erased


def screened_page(
    erasures: Erasures, settings: Settings, source: str, page: pl.DataFrame, entity_type: str | None, given: Extract
) -> pl.DataFrame:
    """`given` is what the page holds. A load that goes on from the result ends as it would from the page."""
    kept = without_erased(erasures, settings, source, Snapshot(given)).extract
    lost, ids = lost_values(given, kept), page["id"]
    instead = {(row["source_id"], row["text"]): row["instead"] for row in lost.iter_rows(named=True)}
    is_changed = ids.is_in(lost["source_id"].implode())
    stays = ids.is_in(pl.concat([kept.records["source_id"], kept.activities["source_id"]]).implode())
    goes = ids.is_in(given.records["source_id"].implode())
    if entity_type:
        goes |= erasures.has_mark(source, ERASED, pl.DataFrame({"id": ids}).select(pl.lit(entity_type), "id"))

    def cleared(source_id: str, cell: str | list[str] | None) -> str | list[str] | None:
        if isinstance(cell, list):
            return [item for item in cell if cleared(source_id, item)]
        return cell and instead.get((source_id, cell.strip()), cell)

    for cells in page.drop("id").select(pl.col(pl.String), pl.col(pl.List(pl.String))):
        if is_changed.any():
            cells = pl.Series(cells.name, [*map(cleared, ids, cells.to_list())], cells.dtype)
        # What is left is in a row or a column that no record takes.
        goes |= (held := holds_address(erasures, cells))
        page = page.with_columns(pl.when(~held).then(cells).alias(cells.name))
    return page.filter(stays | ~goes)
