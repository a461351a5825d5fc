"""Among one source's records in an entity, the master is the one that people work on."""

from collections.abc import Iterator

import polars as pl

from ukg.connectors import CREATED
from ukg.model import kinds
from ukg.model.frames import left_join
from ukg.model.tables import Tables
from ukg.settings import EntityType, Settings

MASTERS = pl.Schema(
    {
        **dict.fromkeys(["record", "entity"], pl.Int64),
        "place": pl.Int32,
        "reason": pl.String,
        **dict.fromkeys(["activities", "people"], pl.Int64),
    }
)
GROUP = ["entity", "source"]


def master_columns(settings: Settings) -> list[str]:
    """Of the lookup table."""
    ruled = (
        name for each in settings.entities.values() for rule in each.master if isinstance(rule, dict) for name in rule
    )
    return list(dict.fromkeys(["record", "entity_type", "object", "source_id", "updated_at", CREATED, "name", *ruled]))


def masters_of(tables: Tables, settings: Settings, members: pl.DataFrame) -> pl.DataFrame:
    """Rows of state.masters, for whole entities' members (record, entity, source)."""
    members = members.filter(members.select(GROUP).hash_rows().is_duplicated())
    members = members.filter(pl.len().over(GROUP) > 1)
    if members.is_empty():
        return MASTERS.to_frame()
    records = members.select("record")
    named = [
        tables.rows("state.activities", records.rename({"record": side}), [side])
        for side in ("company_record", "person_record")
    ]
    jobs = tables.rows("state.affiliations", records.rename({"record": "target"})).filter(type="WORKS_AT")
    for name, naming in ("activities", pl.concat(rows.to_series() for rows in named)), ("people", jobs["target"]):
        counts = naming.alias("record").value_counts(name=name).cast(pl.Int64)
        members = left_join(members, counts).with_columns(pl.col(name).fill_null(0))
    converted = tables.rows("state.successors", records, ["record"])["record"]
    members = members.with_columns(is_converted=pl.col("record").is_in(converted.implode()))

    by_type = tables.rows("lookup", records, master_columns(settings)).group_by("entity_type")
    return pl.concat(_ranked(rows, members, settings.entities[name]) for (name,), rows in by_type)


def _ranked(lookup: pl.DataFrame, members: pl.DataFrame, described: EntityType) -> pl.DataFrame:
    rows = left_join(lookup.select("record"), members)
    tests = dict(_tests(lookup, rows, described))
    rows = rows.with_columns(key.alias(reason) for reason, key in tests.items()).sort(*GROUP, *tests, nulls_last=True)
    rows = rows.with_row_index().with_columns(master=pl.col("index").min().over(GROUP))
    differs = (
        pl.when(pl.col(reason).ne_missing(pl.col(reason).gather("master"))).then(pl.lit(reason)) for reason in tests
    )
    rows = rows.with_columns(place=pl.col("index") - pl.col("master"), reason=pl.coalesce(differs))
    return rows.select(MASTERS.names()).cast(MASTERS)


def _tests(lookup: pl.DataFrame, counted: pl.DataFrame, described: EntityType) -> Iterator[tuple[str, pl.Series]]:
    """Each as the reason that it gives, and a key that is lowest for the master. The first that differs decides."""
    yield "The duplicate's name marks it as junk", kinds.is_junk(lookup["name"])
    yield "The duplicate was converted", counted["is_converted"]
    yield "The duplicate is a lead", lookup["object"] == "Lead"
    made = lookup[CREATED].fill_null(lookup["updated_at"]).to_physical()
    named = {
        "most_activity": ("The master has more activities and people", -counted["activities"] - counted["people"]),
        "oldest": ("The master is older", made),
        "newest": ("The master is newer", -made),
    }
    for rule in [*described.master, "most_activity"]:
        if isinstance(rule, str):
            yield named[rule]
            continue
        for attribute, values in rule.items():
            kind = described.attributes[attribute]
            preferred = kinds.exact_form(kind, pl.Series(values)).unique(maintain_order=True)
            place = kinds.exact_form(kind, lookup[attribute]).replace_strict(
                preferred, range(len(preferred)), default=None
            )
            yield f"The master has the preferred {attribute}", place
    yield "The master was changed later", -lookup["updated_at"].to_physical()
    yield "Nothing sets them apart, and the master's ID comes first", lookup["source_id"]
