"""The `state.TYPE_values` tables. Both ways of writing them give the entities whose attributes now differ."""

from collections.abc import Iterator
from itertools import pairwise

import polars as pl

from ukg.model.frames import left_join, semi_join
from ukg.pipeline.context import Run
from ukg.store.updates import differing, update
from ukg.system.batches import MOST_BATCHES, in_threads

from .membership import Membership
from .roll_ups import roll_up, roll_ups_of
from .survivorship import lookup_columns, survive
from .views import stored_types

# DuckDB compresses this many rows together, and would do so again for a batch that left a group part full.
ROW_GROUP = 122_880


def replace_values(run: Run, members: pl.DataFrame, asked: pl.DataFrame, membership: Membership) -> Iterator[pl.Series]:
    """Of every entity. A batch is written while the next is made, so no type's values are held whole."""
    graph = run.graph
    batches = (
        (entity_type, batch)
        for entity_type in run.settings.entities
        for batch in _whole_entities(members.select("record", "entity", "entity_type").filter(entity_type=entity_type))
    )
    stored, replaced, old = stored_types(graph), None, None
    for entity_type, new in in_threads(lambda batch: (batch[0], _values(run, *batch, asked, membership)), batches):
        table = f"state.{entity_type}_values"
        if entity_type == replaced:
            graph.append(table, new)
        else:
            old = _attributes(run, table) if entity_type in stored else None
            graph.replace(table, new)
            replaced = entity_type
        if old is not None:
            yield _revalued(semi_join(old, new["entity"], by="entity"), new)


def update_values(
    run: Run, entities: pl.DataFrame, members: pl.DataFrame, asked: pl.DataFrame, membership: Membership
) -> Iterator[pl.Series]:
    """Of some `entities` (entity, entity_type), which may be left without members."""
    for entity_type in run.settings.entities:
        if len(redone := entities.filter(entity_type=entity_type).select("entity")):
            table = f"state.{entity_type}_values"
            new = _values(run, entity_type, members.filter(entity_type=entity_type), asked, membership)
            old = run.graph.rows(table, redone)
            update(run.graph, table, old, new, "entity")
            yield _revalued(old[_attribute_columns(old.columns)], new)


def _whole_entities(members: pl.DataFrame) -> list[pl.DataFrame]:
    """Batches of members, which are in the order of their entities."""
    starts = members["entity"].is_first_distinct().arg_true()
    size = ROW_GROUP * (len(starts) // (ROW_GROUP * MOST_BATCHES) + 1)
    cuts = [0, *starts.gather_every(size)[1:], len(members)]
    return [members[start:end] for start, end in pairwise(cuts)]


def _values(
    run: Run, entity_type: str, members: pl.DataFrame, asked: pl.DataFrame, membership: Membership
) -> pl.DataFrame:
    graph, members = run.graph, members.select("record", "entity")
    records = members.select("record")
    lookup = graph.rows("lookup", records, lookup_columns(run.settings, entity_type))
    domains = graph.rows("state.company_domains", records if entity_type == "company" else records.clear())
    values = survive(run.settings, entity_type, lookup, members, graph.rows("state.pins", records), domains)
    values = values.with_columns(provisional=pl.col("entity").is_in(asked["entity"].implode()))
    if entity_type == "company":
        roll_ups = roll_up(run, "company", members, membership).select("entity", *roll_ups_of(run.settings, "company"))
        return left_join(values, roll_ups, by="entity")
    return values


def _attributes(run: Run, table: str) -> pl.DataFrame:
    columns = run.graph.rows(table, pl.DataFrame(schema={"entity": pl.Int64})).columns
    return run.graph.rows(table, columns=_attribute_columns(columns))


def _attribute_columns(columns: list[str]) -> list[str]:
    return ["entity", *(name for name in columns if f"{name}:record" in columns)]


def _revalued(old: pl.DataFrame, new: pl.DataFrame) -> pl.Series:
    """An attribute that the settings added or removed counts as null."""
    both = pl.concat([old, new[_attribute_columns(new.columns)]], how="diagonal")
    return differing(both.head(len(old)), both.tail(len(new)), "entity")["entity"]
