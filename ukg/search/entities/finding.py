"""From what a person types to records and entities."""

from ukg.errors import UkgError
from ukg.model.records import RecordKey
from ukg.settings.base import nearest
from ukg.store import Graph, once_a_graph
from ukg.system.database import is_among

from .model import Summary
from .searching import entities_of, of_activity, search, spellings_of
from .summaries import summarise


def find_record(graph: Graph, text: str, entity_type: str | None = None) -> RecordKey:
    """The record written `source:id`, or its successor if its source merged it away."""
    settings = graph.settings
    source, colon, source_id = text.partition(":")
    if not colon or not source_id:
        raise UkgError(f"`{text}` is not a record. Write it as source:id, such as {next(iter(settings.sources))}:42.")
    if source not in settings.sources:
        raise UkgError(f"There is no source `{source}`. {nearest(source, settings.sources)}")
    found = _records(graph, source, source_id, _types(graph, entity_type))
    if not found:
        raise UkgError(
            f"The graph has no {entity_type or 'record'} {text}. Search for it with `ukg show TEXT`, "
            "or run `ukg run` if it is new."
        )
    if len(found) > 1:
        choices = " or ".join(f"`--entity {key.entity_type}`" for key in found)
        raise UkgError(f"{text} is the ID of records of several types. Add {choices}.")
    return found[0]


def find_id(graph: Graph, rox_id: str) -> Summary | None:
    """The live entity that a rox_id leads to: None if it was never issued, or its entity was dropped."""
    rows = graph.fetch(
        "select coalesce(successor, entity) as entity from state.identities where rox_id in ($id, lower($id))",
        id=rox_id,
    )
    return next(iter(summarise(graph, [row["entity"] for row in rows])), None)


def find_entities(graph: Graph, text: str, entity_type: str | None = None, limit: int = 20) -> list[Summary]:
    """The best first. An ID of any sort gives only its holders; other text is looked for in values."""
    types, text = _types(graph, entity_type), text.strip()
    if not text:
        return []
    source, _, source_id = text.partition(":")
    if source in graph.settings.sources:
        records = [key.number for key in _records(graph, source, source_id, types)]
        if records := records or of_activity(graph, source_id, types, source):
            return summarise(graph, entities_of(graph, records)[:limit])
    if " " not in text and len(text) >= _shortest_id(graph) and (found := find_id(graph, text)):
        return [found] if found.entity_type in types else []
    return summarise(graph, search(graph, text, types, limit))


@once_a_graph
def _shortest_id(graph: Graph) -> int:
    """Looking for a rox_id reads them all, and most words are too short to be one."""
    return graph.fetch("select min(length(rox_id)) as n from state.identities")[0]["n"] or 0


def _types(graph: Graph, entity_type: str | None) -> list[str]:
    types = graph.settings.entities
    if entity_type and entity_type not in types:
        raise UkgError(f"There is no entity type `{entity_type}`. {nearest(entity_type, types)}")
    return [entity_type] if entity_type else list(types)


def _records(graph: Graph, source: str, source_id: str, types: list[str]) -> list[RecordKey]:
    is_salesforce = graph.settings.sources[source].type == "salesforce"
    spellings = spellings_of(source_id) if is_salesforce else [source_id]
    records = [RecordKey(name, source, spelling).number for name in types for spelling in spellings]
    select = "select entity_type, source, source_id from lookup where "
    rows = graph.fetch(select + is_among("record", records))
    if not rows:
        successors = graph.fetch(f"select successor from state.successors where {is_among('record', records)}")
        rows = graph.fetch(select + is_among("record", [row["successor"] for row in successors]))
    return sorted(RecordKey(**row) for row in rows)
