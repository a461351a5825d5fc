"""Where others' records name the person. No hash of a name is kept, so the places are marked instead."""

import polars as pl

from ukg.connectors import Snapshot
from ukg.erasures import BLANK, MEMORY_TYPES, Erasures, as_text, is_about_people
from ukg.settings import Settings
from ukg.words import fold

from .person import KEY, Person, keys_in, own_names

# Identifiers that look like a name are still somebody's own.
FREE_TEXT = ("text", "street", "person_name", "company_name")


def mark_mentions(erasures: Erasures, person: Person, settings: Settings, source: str, snapshot: Snapshot) -> None:
    """A namesake's record and tickets are left alone, and so is a company that is not the person's own."""
    parts = list(snapshot.extract.records.partition_by("entity_type"))
    if "actors" in snapshot.memory:
        parts += [
            snapshot.memory[name].with_columns(entity_type=pl.lit(entity_type), source_id="id")
            for name, entity_type in MEMORY_TYPES.items()
            if len(snapshot.memory[name])
        ]
    namesakes = [pl.Series(dtype=pl.String)]
    for records in parts:
        entity_type = records["entity_type"][0]
        records = records.join(keys_in(person.records, source), on=KEY, how="anti")
        if is_about_people(settings, entity_type):
            for names in own_names(records, settings, entity_type):
                namesakes.append(records["source_id"].filter(person.is_named_in(names)))
            records = records.filter(~pl.col("source_id").is_in(pl.concat(namesakes).implode()))
        for name, kind in settings.entities[entity_type].attributes.items():
            if kind in FREE_TEXT and name in records:
                naming = records.filter(person.is_named_in(records[name]))
                if kind == "company_name":
                    naming = naming.filter(fold(as_text(naming[name])).is_in(list(person.employers)))
                erasures.mark(source, BLANK + name, naming.select(KEY))

    activities = snapshot.extract.activities
    activities = activities.filter(~pl.col("person_id").is_in(pl.concat(namesakes).implode()).fill_null(False))
    naming = activities.filter(person.is_named_in(activities["name"]))
    erasures.mark(source, f"{BLANK}name", naming.select("activity_type", "source_id"))
