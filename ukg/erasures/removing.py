"""Taking erased people out of a snapshot, before it is stored."""

from collections.abc import Mapping

import polars as pl

from ukg.connectors import Extract, Snapshot
from ukg.settings import Settings

from .finding import KEY, find_erased, holds_address, links_to_erased
from .register import BLANK, ERASED, Erasures

ERASED_TEXT = "[erased]"
# The frames in which a usage source remembers traits, and whose they are.
MEMORY_TYPES = {"users": "person", "accounts": "company"}
NOT_VALUES = {*KEY, "id", "object", "employer_ids", "parent_id"}
WHO = ["user_id", "anonymous_id", "group_id"]


def without_erased(erasures: Erasures, settings: Settings, source: str, snapshot: Snapshot) -> Snapshot:
    """The IDs that it recognises are marked in `erasures`, so that they stay out if the address changes."""
    erased = find_erased(erasures, settings, source, snapshot)
    erasures.mark(source, ERASED, erased)
    people = erased.filter(entity_type="person")["source_id"]
    is_theirs = pl.col("person_id").is_in(people.implode()).fill_null(False)

    def blanked(records: pl.DataFrame) -> pl.DataFrame:
        return _blanked(erasures, settings, source, records)

    extract = snapshot.extract
    successors = extract.successors.join(erased, on=KEY, how="anti").join(
        erased, left_on=["entity_type", "successor_id"], right_on=KEY, how="anti"
    )
    # A ticket still counts for its company, but what they wrote goes.
    activities = extract.activities
    names_them = holds_address(erasures, activities["name"]) | erasures.has_mark(
        source, f"{BLANK}name", activities.select("activity_type", "source_id")
    )
    activities = activities.with_columns(
        name=pl.when(is_theirs | names_them).then(pl.lit(ERASED_TEXT)).otherwise("name"),
        person_id=pl.when(~is_theirs).then("person_id"),
    )
    records = blanked(extract.records.join(erased, on=KEY, how="anti", maintain_order="left"))

    memory = dict(snapshot.memory)
    if "default_organizations" in memory:
        memory["default_organizations"] = _without(memory["default_organizations"], people, "source_id")
    if "actors" in memory:
        memory |= _history_without(memory, people)
        for name, entity_type in MEMORY_TYPES.items():
            traits = memory[name].with_columns(entity_type=pl.lit(entity_type), source_id="id")
            memory[name] = blanked(traits).drop(KEY)
    usage = extract.usage.filter(~is_theirs)
    return Snapshot(Extract(records, successors, activities, usage), snapshot.cursor, memory)


def _blanked(erasures: Erasures, settings: Settings, source: str, records: pl.DataFrame) -> pl.DataFrame:
    """Other people's and companies' records, without the values that name an erased person."""
    for values in records.select(pl.exclude(NOT_VALUES)):
        if values.dtype not in (pl.String, pl.List(pl.String)):
            continue
        name, kept = values.name, pl.col(values.name)
        goes = erasures.has_mark(source, BLANK + name, records.select(KEY))
        if name.startswith("id:"):
            goes |= links_to_erased(erasures, settings, records, name)
        held = holds_address(erasures, values)
        if values.dtype == pl.String:
            goes |= held
        elif held.any():
            items = values.filter(held).explode().drop_nulls()
            kept = kept.list.filter(~pl.element().is_in(items.filter(holds_address(erasures, items)).to_list()))
        records = records.with_columns(pl.when(~goes).then(kept).alias(name))
    return records


def _without(frame: pl.DataFrame, people: pl.Series, *columns: str) -> pl.DataFrame:
    return frame.filter(~pl.any_horizontal(pl.col(columns).is_in(people.implode()).fill_null(False)))


def _history_without(memory: Mapping[str, pl.DataFrame], people: pl.Series) -> dict[str, pl.DataFrame]:
    """Their events go. An account that only their events named stays."""
    old = memory["actors"]
    is_theirs = pl.coalesce("user_id", "anonymous_id").is_in(people.implode()).fill_null(False)
    nobody = pl.lit(None, pl.String)
    groups = old.filter(is_theirs).select(user_id=nobody, anonymous_id=nobody, group_id="group_id")
    kept = old.filter(~is_theirs).sort("actor")
    # The history numbers new actors by how many it has.
    actors = pl.concat([kept.select(WHO), groups.drop_nulls("group_id")]).unique(maintain_order=True)
    numbers = kept.select("actor").with_row_index("number")
    renumbered = {
        name: memory[name].join(numbers, on="actor").with_columns(actor="number").drop("number")
        for name in ("days", "joined")
    }
    return renumbered | {
        "actors": actors.with_row_index("actor"),
        "aliases": _without(memory["aliases"], people, "previous_id", "user_id"),
        "users": _without(memory["users"], people, "id"),
    }
