"""Relationships between entities: those that sources state, and the employers that leads are matched to."""

from typing import NamedTuple

import polars as pl

from ukg.model.frames import left_join, semi_join
from ukg.model.tables import Tables
from ukg.model.trust import source_rank
from ukg.settings import Settings
from ukg.system.database import run_step

from .leads import LEAD_COLUMNS, clues_of, match_leads
from .membership import with_entities

RECORD_COLUMNS = ["record", "entity_type", "source", "source_id", "updated_at"]


class Related(NamedTuple):
    """Rows of the state tables of these names."""

    edges: pl.DataFrame
    clues: pl.DataFrame
    lead_matches: pl.DataFrame


def relate(tables: Tables, settings: Settings, members: pl.DataFrame) -> Related:
    """For whole entities' members: record and entity."""
    records, affiliations, clues = statements_of(tables, settings, members)
    matches = match_leads(tables, clues)
    edges = run_step("relationships", records=records, affiliations=affiliations, matches=matches.filter("is_match"))
    return Related(edges, clues.filter(pl.col("kind") != "country").select("record", "value").unique(), matches)


def statements_of(tables: Tables, settings: Settings, members: pl.DataFrame) -> list[pl.DataFrame]:
    """The records, the employers and parents that they name, and the clues of the people who name none."""
    records = left_join(tables.rows("lookup", members.select("record"), RECORD_COLUMNS), members["record", "entity"])
    records = records.with_columns(rank=source_rank(settings.sources))
    affiliations = tables.rows("state.affiliations", members.select("record"))
    affiliations = with_entities(tables, affiliations, to_entity="target").drop_nulls("to_entity")
    leads = records.filter(~pl.col("record").is_in(affiliations["record"].implode()), entity_type="person")
    stated = semi_join(records, leads["entity"], by="entity").join(affiliations, on="record")
    order = ["rank", "position", "updated_at", "source_id", "to_entity"]
    stated = stated.sort(order, descending=[name == "updated_at" for name in order], nulls_last=True)
    employers = leads.join(stated.unique("entity", keep="first"), on="entity").select("record", value="to_entity")
    clues = clues_of(settings, tables.rows("lookup", leads.select("record"), LEAD_COLUMNS), employers)
    return [records, affiliations, clues]
