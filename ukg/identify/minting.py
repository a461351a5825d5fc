"""New IDs. They depend only on the store and a record, so an ID that was rolled back comes again."""

import uuid

import polars as pl

from ukg.store import Graph, connect, sql_text


def mint_ids(graph: Graph, founders: pl.Series, known_ids: pl.Series) -> pl.Series:
    """For each record, `uuid3(store_id, "RECORD:ATTEMPT")` at the first attempt that was never issued.

    Issued IDs are those in the store and `known_ids`.
    """
    minted = pl.DataFrame({"record": founders}).with_columns(attempt=0, rox_id=pl.lit(None, pl.String))
    while (waiting := minted["rox_id"].is_null().arg_true()).len():
        with connect() as engine:
            engine.register("founders", minted[waiting].drop("rox_id").to_arrow())
            namespace = uuid.UUID(graph.fact("store_id")).bytes
            ids = engine.sql(sql_text("minted_ids"), params={"namespace": namespace}).pl()
        stored = graph.rows("state.identities", ids if len(ids) < 10_000 else None, ["rox_id"])
        issued = pl.concat([known_ids, stored["rox_id"]])
        unused = ids.select(pl.when(~pl.col("rox_id").is_in(issued.implode())).then("rox_id")).to_series()
        minted = minted.with_columns(minted["rox_id"].scatter(waiting, unused), pl.col("attempt") + 1)
    return minted["rox_id"]
