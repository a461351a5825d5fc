"""Telling whether a record has changed since a person looked at it."""

import hashlib
import json

import polars as pl

from ukg.settings import Settings
from ukg.store import Graph


def digests_of(graph: Graph, settings: Settings, entity_type: str, records: pl.DataFrame) -> dict[int, str]:
    """For those that exist. A digest is stored with decisions, so it ignores empty attributes and sources' names."""
    digests = {}
    for row in graph.rows("lookup", records, ["record", "ids", *settings.entities[entity_type].attributes]).to_dicts():
        record, ids = row.pop("record"), sorted(held["value"] for held in row.pop("ids") or ())
        text = json.dumps([ids, {name: value for name, value in row.items() if value}], sort_keys=True)
        digests[record] = hashlib.sha256(text.encode()).hexdigest()[:8]
    return digests
