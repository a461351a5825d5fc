"""Between records and what people call them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from ukg.errors import UkgError
from ukg.model.records import RecordKey
from ukg.search.entities import find_record
from ukg.store import Graph
from ukg.store.decisions import Decision
from ukg.system.database import identifier, is_among

from .deciding import DecisionSession
from .staleness import Stale


def find_pair(graph: Graph, left: str, right: str, entity_type: str | None) -> tuple[RecordKey, RecordKey]:
    """Two records written `source:id`. If only one of the IDs is shared by two types, the other settles it."""
    if entity_type is None:
        found = []
        for name in graph.settings.entities:
            with suppress(UkgError):
                found.append((find_record(graph, left, name), find_record(graph, right, name)))
        if len(found) == 1:
            return found[0]
    return find_record(graph, left, entity_type), find_record(graph, right, entity_type)


def records_named(graph: Graph, shown: Sequence[tuple[str, str]]) -> list[RecordKey]:
    """Those that a page showed, each by its entity type and `source:id`. They must all still be there."""
    records = [RecordKey(entity_type, *text.partition(":")[::2]) for entity_type, text in shown]
    present = keys_of(graph, [record.number for record in records])
    if gone := [record for record in dict.fromkeys(records) if present.get(record.number) != record]:
        raise Stale([], [f"{record} is no longer in the graph." for record in gone])
    return records


def decisions_named(session: DecisionSession, left: str, right: str | None, entity_type: str | None) -> list[Decision]:
    """The decisions in force on a pair, or of a record's latest detach. The records may be gone by now."""
    texts = [left] if right is None else [left, right]
    types = [entity_type] if entity_type else session.graph.settings.entities

    def known_as(name: str, text: str) -> RecordKey:
        with suppress(UkgError):
            return find_record(session.graph, text, name)
        source, _, source_id = text.partition(":")
        return RecordKey(name, source, source_id)

    def in_force(record: RecordKey, other: RecordKey | None = None) -> list[Decision]:
        if other:
            return session.on_pair(record, other) or session.joining(record, other)
        detaches = [each for each in session.log.about([record]) if each.via == "detach" and not each.undone_at]
        return [each for each in detaches if each.records[0] == record][-1:]

    found = [each for name in types if (each := in_force(*(known_as(name, text) for text in texts)))]
    if not found:
        what = f"No decision on {left} and {right}" if right else f"No detach of {left}"
        raise UkgError(f"{what} is in force, so there is nothing to undo. `ukg review log` lists the decisions.")
    if len(found) > 1:
        raise UkgError("Records of several types have these IDs. Choose one with `--entity TYPE`.")
    return found[0]


def keys_of(graph: Graph, numbers: Iterable[int]) -> dict[int, RecordKey]:
    rows = graph.fetch(f"select record, entity_type, source, source_id from lookup where {is_among('record', numbers)}")
    return {row["record"]: RecordKey(row["entity_type"], row["source"], row["source_id"]) for row in rows}


def name_in(row: dict[str, Any], columns: list[str]) -> str | None:
    return next((row[column] for column in columns if row[column]), None)


def names_of(graph: Graph, records: Iterable[RecordKey]) -> dict[RecordKey, str]:
    """For those of the records that exist and have a name."""
    by_number = {record.number: record for record in records}
    if not by_number:
        return {}
    columns = {name: each.telling_attributes for name, each in graph.settings.entities.items()}
    chosen = ", ".join({identifier(column) for listed in columns.values() for column in listed})
    rows = graph.fetch(f"select record, {chosen} from lookup where {is_among('record', by_number)}")
    keyed = ((by_number[row["record"]], row) for row in rows)
    return {key: name for key, row in keyed if (name := name_in(row, columns[key.entity_type]))}
