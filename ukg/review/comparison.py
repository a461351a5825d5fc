"""One entity beside its candidates: what agrees, what differs, and what a merge would change."""

import hashlib
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import polars as pl

from ukg.model.records import RecordKey
from ukg.pipeline.materialise import masters_of
from ukg.pipeline.materialise.survivorship import lookup_columns, survive
from ukg.search.entities import Summary, summarise
from ukg.store import Graph
from ukg.system.database import identifier, is_among, sql_text

from .differences import Cell, rows_of
from .explain import contradictions
from .naming import name_in
from .queue import entities_of
from .scoring import FewRows

RELATED_SHOWN = 4


@dataclass
class Side:
    record: RecordKey  # the one that a decision names
    name: str = ""
    rox_id: str | None = None  # None for a reference record that is in no entity
    members: list[RecordKey] = field(default_factory=list)
    values: dict[str, list[str]] = field(default_factory=dict)  # the surviving one first
    roll_ups: dict[str, Any] = field(default_factory=dict)
    related: dict[str, list[Summary]] = field(default_factory=dict)  # by role
    related_counts: dict[str, int] = field(default_factory=dict)
    work_domains: list[str] = field(default_factory=list)  # that only a company's people give it
    # For a candidate: each attribute of the first side that a merge would change, from what, to what.
    changes: list[tuple[str, str | None, str]] = field(default_factory=list)

    def roll_ups_with(self, other: "Side") -> dict[str, Any]:
        """Of the two as one. A figure is None if either's is, or if their currencies differ."""
        both = [self.roll_ups, other.roll_ups]
        figures = {name: [each.get(name, 0) for each in both] for name in ("open_pipeline", "open_tickets")}
        totals = {name: None if None in pair else sum(pair) for name, pair in figures.items()}
        currencies = {each.get("pipeline_currency") for each in both if each.get("open_pipeline")}
        return totals | ({"pipeline_currency": currencies.pop()} if len(currencies) == 1 else {"open_pipeline": None})


@dataclass(frozen=True)
class Comparison:
    sides: list[Side]
    rows: dict[str, list[Cell]]  # by attribute; only those that some side has
    entities: set[int]  # all that it shows

    @property
    def digest(self) -> str:
        """Of the sides' values, in whatever order."""
        held = [sorted((name, sorted(values)) for name, values in side.values.items()) for side in self.sides]
        return hashlib.sha256(repr(held).encode()).hexdigest()[:16]


def compare(graph: Graph, records: list[RecordKey]) -> Comparison:
    """The entity of the first record, beside those of the others. All are of one type."""
    entity_type = records[0].entity_type
    attributes = graph.settings.entities[entity_type].attributes
    entities = entities_of(graph, records)
    in_entities = is_among("entity", entities.values())
    members = graph.query(
        f"select record, entity, rox_id from state.members join state.identities using (entity) where {in_entities}"
    )
    place_of = [(place, record.number) for place, record in enumerate(records) if record not in entities] + [
        (place, number)
        for place, record in enumerate(records)
        for number in members.filter(pl.col("entity") == entities.get(record, -1))["record"]
    ]
    places = pl.DataFrame(place_of, {"entity": pl.Int64, "record": pl.Int64}, orient="row")
    in_places = is_among("record", places["record"])
    columns = ", ".join(map(identifier, dict.fromkeys([*lookup_columns(graph.settings, entity_type), "ids"])))
    lookup = graph.query(f"select {columns} from lookup where {in_places}")
    domains = graph.query(f"from state.company_domains where {in_places}")
    pins = graph.query(f"from state.pins where {in_places}")
    stored = graph.fetch(f"from {identifier(f'state.{entity_type}_values')} where {in_entities}")
    survivors = {row["entity"]: row for row in stored}
    rox_ids = dict(members.select("entity", "rox_id").iter_rows())

    sides = []
    for place, record in enumerate(records):
        own = places.filter(entity=place)
        rows = sorted(
            lookup.join(own, on="record", how="semi").to_dicts(),
            key=lambda row: (graph.settings.rank(row["source"]), row["source_id"]),
        )
        surviving = survivors.get(entities.get(record)) or rows[0]
        lent = domains.filter(standing="lent").join(own, on="record")["domain"]
        sides.append(
            Side(
                record,
                name=name_in(surviving, graph.settings.entities[entity_type].telling_attributes) or str(record),
                rox_id=rox_ids.get(entities.get(record)),
                members=[RecordKey(entity_type, row["source"], row["source_id"]) for row in rows],
                values={name: _held(name, [surviving, *rows]) for name in attributes} | _shared_ids(graph, rows),
                roll_ups={
                    name: surviving[name]
                    for name in ("open_pipeline", "pipeline_currency", "open_tickets", "active_users")
                    if surviving.get(name, 0) != 0
                },
                work_domains=sorted(set(lent) - set(_held("domain", [surviving, *rows]))) if len(lent) else [],
            )
        )
    _relate(graph, [(entities[side.record], side) for side in sides if side.record in entities])
    for place, merged in _merged(graph, entity_type, places, lookup, pins, domains).items():
        before = {name: next(iter(values), None) for name, values in sides[0].values.items()}
        sides[place].changes = [
            (name, before[name], merged[name]) for name in attributes if merged[name] not in (None, before[name])
        ]
    related = {each.entity for side in sides for listed in side.related.values() for each in listed}
    kinds = {name: attributes.get(name, "id") for side in sides for name in side.values}
    table = rows_of(entity_type, kinds, [{name: side.values.get(name, []) for name in kinds} for side in sides])
    return Comparison(sides, table, {*entities.values(), *related})


def clashes_among(graph: Graph, candidates: list[RecordKey]) -> list[tuple[int, int, str]]:
    """Two of an entity's candidates, numbered from 1, and the contradiction that choosing both would overrule."""
    numbers = {candidate: number for number, candidate in enumerate(candidates, 1)}
    found = contradictions(graph, list(combinations(numbers, 2)))
    return [(numbers[one], numbers[other], cause) for (one, other), cause in found.items()]


def _held(attribute: str, rows: list[dict[str, Any]]) -> list[str]:
    more = (held["value"] for row in rows for held in row.get("more_values") or () if held["attribute"] == attribute)
    distinct: dict[str, str] = {}
    for value in filter(None, [*(row[attribute] for row in rows), *more]):
        distinct.setdefault(value.casefold(), value)
    return list(distinct.values())


def _shared_ids(graph: Graph, rows: list[dict[str, Any]]) -> dict[str, list[str]]:
    """Two values of one of these are a contradiction, so they are shown like attributes."""
    ids: dict[str, list[str]] = {}
    for held in (held for row in rows for held in row["ids"] or () if held["namespace"] not in graph.settings.sources):
        if held["value"] not in (values := ids.setdefault(f"{held['namespace']} ID", [])):
            values.append(held["value"])
    return ids


def _relate(graph: Graph, sides: list[tuple[int, Side]]) -> None:
    entities = [entity for entity, _ in sides]
    sql = sql_text("review/related").format(
        starts=is_among("from_entity", entities), ends=is_among("to_entity", entities)
    )
    edges = graph.fetch(sql, limit=RELATED_SHOWN)
    summaries = {found.entity: found for found in summarise(graph, [edge["other"] for edge in edges])}
    for entity, side in sides:
        for edge in edges:
            if edge["entity"] == entity and edge["other"] in summaries:
                side.related.setdefault(edge["role"], []).append(summaries[edge["other"]])
                side.related_counts[edge["role"]] = edge["total"]


def _merged(graph: Graph, entity_type: str, places: pl.DataFrame, *tables: pl.DataFrame) -> dict[int, dict[str, Any]]:
    """The values that would survive if the first side took in each other one, by the rules of a run."""
    candidates = places.filter(pl.col("entity") > 0)
    first = candidates.select("entity").unique().join(places.filter(entity=0).select("record"), how="cross")
    # The first side's records stand in every trial, so each copy gets a number of its own.
    trials = pl.concat([first, candidates]).unique().with_columns(copy=pl.int_range(pl.len()))
    lookup, pins, domains = (
        table.join(trials, on="record").drop("record", "entity").rename({"copy": "record"}) for table in tables
    )
    sourced = trials.join(tables[0].select("record", "source"), on="record")
    members = pl.concat(_with_places(graph, trial) for trial in sourced.partition_by("entity"))
    survivors = survive(graph.settings, entity_type, lookup, members, pins, domains)
    return {row["entity"]: row for row in survivors.to_dicts()}


def _with_places(graph: Graph, trial: pl.DataFrame) -> pl.DataFrame:
    """The copies of one trial's records, each with its place among its source's."""
    members = trial.select("record", "entity", "source")
    masters = masters_of(FewRows(graph), graph.settings, members if graph.is_current else members.clear())
    return trial.join(masters.select("record", "place"), on="record", how="left").select(
        "entity", "place", record="copy"
    )
