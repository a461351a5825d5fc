"""The `state.TYPE_values` tables, and their history."""

import json
from functools import partial
from itertools import pairwise

import polars as pl

from ukg.model.frames import distinct, left_join, semi_join
from ukg.model.tables import SLICE, Read, Tables
from ukg.pipeline.context import Run
from ukg.pipeline.erasures import Erasures, erasures_file, is_erased
from ukg.pipeline.materialise import (
    REFERENCES,
    Days,
    entity_values,
    lookup_columns,
    master_columns,
    masters_of,
    roll_ups_of,
)
from ukg.pipeline.materialise.history import CHANGES, attributes_in, ended_values
from ukg.settings import Settings
from ukg.store import Graph
from ukg.system.batches import MOST_BATCHES
from ukg.system.memory import is_short

from .activities import days_of
from .scope import Scope, rewrite
from .slices import each_slice, in_slices, slices_of

# DuckDB compresses this many rows together, and would do so again for a batch that left a group part full.
ROW_GROUP = 122_880


def stored_types(graph: Graph) -> list[str]:
    """The entity types that have tables."""
    return list(json.loads(graph.fact("entity_types") or "[]"))


def write_masters(run: Run, entities: Scope, members: pl.DataFrame) -> pl.DataFrame:
    reads = [SLICE.to("state.activities", by=side, columns=["activity", side]) for side in REFERENCES]
    reads += [SLICE.to("state.affiliations", by="target"), SLICE.to("state.successors")]
    reads.append(SLICE.to("lookup", columns=master_columns(run.settings)))
    (masters,) = in_slices(run, _masters, members, "entity", reads)
    rewrite(run.graph, "state.masters", masters, entities, "entity")
    return masters


def _masters(tables: Tables, settings: Settings, members: pl.DataFrame) -> list[pl.DataFrame]:
    return [masters_of(tables, settings, members)]


def write_values(
    run: Run, entities: Scope, members: pl.DataFrame, asked: pl.Series, created: pl.Series
) -> list[pl.Series]:
    """Of entities that may be left without members. Gives those whose attributes now differ."""
    graph, ended, before = run.graph, [CHANGES.to_frame()], dict[str, pl.DataFrame]()
    types = graph.rows("state.identities", entities.on("entity"), ["entity", "entity_type"])
    revived = graph.rows("state.value_changes", created.to_frame(), ["entity"])["entity"]
    for name in run.settings.entities:
        own = types.filter(entity_type=name)["entity"]
        if own.is_empty() and not run.is_full:
            continue
        table, scope = f"state.{name}_values", entities.to(own)
        step = partial(_values, entity_type=name, asked=asked, days=days_of(graph))
        slices = _row_groups(run, semi_join(members, own, by="entity"))
        # A slice is written while the next is made, so no type's values are held whole.
        for (new,) in each_slice(run, step, slices, _reads_of_values(run.settings, name)):
            if name not in before:
                is_stored = name in stored_types(graph)
                before[name] = _attributes(graph, table, scope) if is_stored else new[["entity"]].clear()
                rewrite(graph, table, new.clear() if run.is_full else new, scope, "entity")
            if run.is_full:
                graph.append(table, new)
            known = [
                semi_join(before[name], new["entity"], by="entity"),
                semi_join(new[["entity"]], revived, by="entity"),
            ]
            had = pl.concat(known, how="diagonal")
            ended.append(ended_values(had.unique("entity", keep="first") if len(revived) else had, new))
    revalued = [rows["entity"] for rows in ended]
    for old in before.values():
        gone = old.filter(~pl.col("entity").is_in(members["entity"].implode()))
        ended.append(ended_values(gone, gone.select("entity")))
    _note_ended(run, pl.concat(ended))
    return revalued


def _row_groups(run: Run, members: pl.DataFrame) -> list[pl.DataFrame]:
    """Slices of whole entities. In a full run the members are in the order of their entities."""
    if not run.is_full or members.is_empty():
        return [members]
    if run.spark:
        return slices_of(members, "entity", run.spark.slice_size(len(members)))
    starts = members["entity"].ne_missing(members["entity"].shift()).arg_true()
    size = ROW_GROUP * (len(starts) // (ROW_GROUP * MOST_BATCHES) + 1)
    cuts = starts.gather_every(size // 2 if is_short() else size)
    return [members[start:end] for start, end in pairwise([*cuts, len(members)])]


def _values(
    tables: Tables, settings: Settings, members: pl.DataFrame, entity_type: str, asked: pl.Series, days: Days
) -> list[pl.DataFrame]:
    return [entity_values(tables, settings, entity_type, members, asked, days)]


def _reads_of_values(settings: Settings, entity_type: str) -> list[Read]:
    reads = [SLICE.to("lookup", columns=lookup_columns(settings, entity_type))]
    reads += [SLICE.to("state.company_domains"), SLICE.to("state.pins")]
    if roll_ups_of(settings, entity_type):
        usage = SLICE.to("state.usage", by=f"{entity_type}_record")
        reads += [usage, usage.to("state.members", "person_record", "record", ["record", "entity"])]
        reads.append(SLICE.to("state.activities", "entity", f"{entity_type}_entity"))
    if entity_type == "company":
        families, ids = SLICE.to("state.families", "entity"), ["entity", "rox_id"]
        reads += [families, families.to("state.identities", "top", "entity", ids)]
        reads.append(SLICE.to("state.identities", "entity", columns=ids))
    return reads


def _note_ended(run: Run, ended: pl.DataFrame) -> None:
    if ended.is_empty():
        return
    graph, records = run.graph, distinct("record", ended["record"])
    columns = ["record", "source", "source_id"]
    keys = pl.concat(graph.rows(table, records, columns) for table in ("state.members", "state.past_members"))
    ended = left_join(ended, keys.unique("record")).with_columns(run=pl.lit(run.number, pl.Int32))
    if erasures_file(run.project).exists():  # a record may have just been recognised as an erased person's
        types = graph.rows("state.identities", distinct("entity", ended["entity"]), ["entity", "entity_type"])
        ended = ended.filter(~is_erased(Erasures.load(run.project), left_join(ended, types, by="entity")))
    graph.append("state.value_changes", ended)


def _attributes(graph: Graph, table: str, scope: Scope) -> pl.DataFrame:
    columns = graph.rows(table, pl.DataFrame(schema={"entity": pl.Int64})).columns
    kept = (column for name in attributes_in(columns) for column in (name, f"{name}:record"))
    return graph.rows(table, scope.on("entity"), ["entity", *kept])
