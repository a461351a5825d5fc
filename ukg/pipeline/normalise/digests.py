"""Telling whether a record has changed: since the last run, or since a person looked at it."""

import hashlib
import json

import polars as pl

from ukg.model.frames import collected
from ukg.model.tables import Tables
from ukg.settings import Settings


def with_digests(records: pl.DataFrame) -> pl.DataFrame:
    """A sum over the values that a record holds, so that another record's new column changes nothing."""
    digests = [
        pl.when(pl.col(name).is_not_null()).then(pl.col(name).hash(pl.Series([name]).hash().item()))
        for name in records.columns
    ]
    return collected(records.lazy().with_columns(digest=pl.sum_horizontal(digests)), len(records))


def digests_of(tables: Tables, settings: Settings, entity_type: str, records: pl.DataFrame) -> dict[int, str]:
    """For those that exist. A digest is stored with decisions, so it ignores empty attributes and sources' names."""
    digests, described = {}, settings.entities[entity_type]
    attributes = [name for name in described.attributes if name not in described.supplied]
    for row in tables.rows("lookup", records, ["record", "ids", *attributes]).to_dicts():
        record, ids = row.pop("record"), sorted(held["value"] for held in row.pop("ids") or ())
        text = json.dumps([ids, {name: value for name, value in row.items() if value}], sort_keys=True)
        digests[record] = hashlib.sha256(text.encode()).hexdigest()[:8]
    return digests
