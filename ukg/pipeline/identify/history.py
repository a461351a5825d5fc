"""Reading what the graph knows of some records, and of all others whose IDs they could affect."""

from dataclasses import dataclass

import polars as pl

from ukg.model.frames import records_in
from ukg.store import Graph

IMPORTED = 0  # the `first_run` of an imported ID, which is older than any issued here


@dataclass(frozen=True)
class History:
    members: pl.DataFrame
    past_members: pl.DataFrame
    identities: pl.DataFrame
    successors: pl.DataFrame  # record, successor, kind


def read_history(graph: Graph, scope: pl.DataFrame | None) -> History:
    successors = graph.rows("state.successors", columns=["record", "successor", "kind"])
    history = _read(graph, scope, successors)
    if scope is None:
        return history
    whole = history.members.select("entity").unique()
    # A record that returns, or replaces another, may claim an ID that records outside the scope hold.
    while True:
        named = scope["record"].implode()
        kin = successors.filter(pl.col("record").is_in(named) | pl.col("successor").is_in(named))
        wanted = [scope, kin.select("record", "successor")]
        if not successors.is_empty():
            leavers = graph.rows("state.past_members", history.identities.select("entity"), ["record"])
            wanted.append(leavers.join(successors, on="record", how="semi"))
        if not (partial := _claimable(history).join(whole, on="entity", how="anti")).is_empty():
            wanted.append(graph.rows("state.members", partial, ["record"]))
            whole = pl.concat([whole, partial])
        if len(wider := records_in(*wanted)) == scope["record"].n_unique():
            return history
        scope = wider
        history = _read(graph, scope, successors)


def _read(graph: Graph, records: pl.DataFrame | None, successors: pl.DataFrame) -> History:
    members = graph.rows("state.members", records)
    past = graph.rows("state.past_members", records)
    entities = pl.concat([members.select("entity"), past.select("entity")]).unique()
    identities = graph.rows("state.identities", None if records is None else entities)
    return History(members, past, identities, successors)


def _claimable(history: History) -> pl.DataFrame:
    """The entities that the records are in, or that their last IDs lead to."""
    last = (
        history.past_members.join(history.members, on="record", how="anti")
        .filter(pl.col("to_run") == pl.col("to_run").max().over("record"))
        .join(history.identities, on="entity")
        .select(entity=pl.coalesce("successor", "entity"))
    )
    return pl.concat([history.members.select("entity"), last]).unique()
