"""Runs identify and materialise on groups that a test dictates, with no sources and no matching."""

import random
from dataclasses import dataclass, field
from datetime import datetime

import polars as pl

from ukg.connectors import CREATED, Extract
from ukg.model.records import RecordKey
from ukg.model.runs import Report
from ukg.pipeline.cluster import QUESTIONS
from ukg.pipeline.context import Plan, Run
from ukg.pipeline.decisions import decisions_table
from ukg.pipeline.delta.activities import load_activities
from ukg.pipeline.delta.cluster import Clustered
from ukg.pipeline.delta.identify import identify
from ukg.pipeline.delta.materialise import create_views, materialise
from ukg.pipeline.delta.scope import Scope
from ukg.pipeline.normalise.cleaning import ID, WORKS_AT
from ukg.settings import Settings
from ukg.store.decisions import Decision

SOURCES = ["crm", "desk", "usage"]
SETTINGS = {"sources": {name: {"type": "usage", "path": name} for name in SOURCES}}
MORE = pl.List(pl.Struct({"attribute": pl.String, "position": pl.Int32, "value": pl.String, "raw_value": pl.String}))


@dataclass
class Record:
    group: object  # None for a reference record that joined nothing
    values: dict = field(default_factory=dict)
    updated_at: datetime | None = None
    work_domain: str | None = None
    targets: tuple = ()  # employers, or a parent
    domains: tuple = ()  # (domain, standing)
    pins: tuple = ()  # (attribute, value, decided_at)
    asked: tuple = ()  # other records


def key(text, entity_type="company"):
    return RecordKey(entity_type, *text.split(":"))


class Stage:
    def __init__(self, graph, seed=0, **settings):
        self.graph = graph
        self.settings = Settings.model_validate(SETTINGS | settings)
        self.dice = random.Random(seed)
        self.number = 0
        self.records, self.extracts, self.questions = {}, {}, set()
        self.successors = set()
        graph.set_fact("settings", self.settings.model_dump_json())

    def run(self, records, *, successors=(), extracts=None, full=False):
        """`records` maps keys to Records. `successors` are (key, key, kind)."""
        self.number += 1
        full = full or self.number == 1
        extracts = extracts or {}
        questions = {(one, other) for one in records for other in records[one].asked if other in records}
        self.store_inputs(records, successors)
        changed = {one for one in self.records | records if self.records.get(one) != records.get(one)}
        changed |= {one for question in questions ^ self.questions for one in question}
        changed |= {one for one, *_ in set(successors) ^ self.successors}
        # As linking does, for the employers that people have joined or left.
        known = self.records | records
        changed |= {
            target
            for side in (self.records, records)
            for one in changed & side.keys()
            for target in side[one].targets
            if target in known and one.entity_type == "person"
        }
        self.successors = set(successors)
        scope = set(self.records | records) if full else self.widen(changed, records)
        numbers = {label: self.dice.getrandbits(63) for label in {one.group for one in records.values()}}
        groups = self.frame(
            [
                (one.number, one.entity_type, numbers[records[one].group], "score", 1.0)
                for one in scope
                if one in records and records[one].group is not None
            ],
            record=pl.Int64,
            entity_type=pl.String,
            group=pl.Int64,
            method=pl.String,
            score=pl.Float64,
        )
        run = Run(self.graph._project, Plan("run", self.settings, {}), self.graph, self.number, full, False, Report())
        scope = run.scope | Scope.of(self.frame([(one.number,) for one in scope], record=pl.Int64)["record"])
        asked = self.frame([(one.number, other.number, 0.7, "alike", None) for one, other in questions], **QUESTIONS)
        clustered = Clustered(groups, scope.keep(asked, "left_record"), scope)

        activities = load_activities(run, extracts if full else dict.fromkeys(self.extracts, Extract()) | extracts)
        materialise(run, identify(run, groups, scope), clustered, activities)
        if run.is_full:
            create_views(run)
        self.records, self.extracts, self.questions = dict(records), extracts, questions
        return run.report.summary

    def widen(self, scope, records):
        """To whole old entities and whole new groups."""
        while True:
            wider = set(scope)
            for side in (self.records, records):
                labels = {side[one].group for one in scope if one in side} - {None}
                wider |= {one for one, record in side.items() if record.group in labels}
            if wider == scope:
                return scope
            scope = wider

    def frame(self, rows, **schema):
        rows = list(rows)
        self.dice.shuffle(rows)
        return pl.DataFrame(rows, schema=schema, orient="row")

    def store_inputs(self, records, successors):
        attributes = list(dict.fromkeys(name for rules in self.settings.entities.values() for name in rules.attributes))
        texts = ["entity_type", "source", "object", "source_id", "work_domain", *attributes]
        texts += [f"raw_{name}" for name in attributes]
        schema = dict.fromkeys(texts, pl.String) | {
            "record": pl.Int64,
            "updated_at": pl.Datetime("us"),
            "more_values": MORE,
            WORKS_AT: pl.List(ID),
            CREATED: pl.Datetime("us"),
        }
        rows = [vars(one) | vars(record) | record.values | {"record": one.number} for one, record in records.items()]
        self.dice.shuffle(rows)
        self.graph.replace("lookup", pl.DataFrame([{n: row.get(n) for n in schema} for row in rows], schema=schema))
        edge = {"company": "SUBSIDIARY_OF", "person": "WORKS_AT"}
        tables = {
            "affiliations": [
                (one.number, edge[one.entity_type], target.number, position)
                for one, record in records.items()
                for position, target in enumerate(record.targets)
            ],
            "company_domains": [(one.number, *row) for one in records for row in records[one].domains],
            "successors": [
                (*vars(one).values(), other.source_id, kind, one.number, other.number)
                for one, other, kind in successors
            ],
        }
        for name, rows in tables.items():
            self.graph.replace(f"state.{name}", self.frame(rows, **self.graph.rows(f"state.{name}").schema))
        pins = [
            Decision(
                verdict="pin",
                entity_type=one.entity_type,
                left_source=one.source,
                left_id=one.source_id,
                attribute=attribute,
                value=value,
                decided_by="a test",
                decided_at=at,
            )
            for one in records
            for attribute, value, at in records[one].pins
        ]
        self.graph.replace("decisions", decisions_table(pins))
        self.graph.execute("select 1")  # so that the steps read from the database

    def rox_ids(self):
        return {
            RecordKey(row["entity_type"], row["source"], row["source_id"]): row["rox_id"]
            for row in self.graph.fetch("from crosswalk")
        }

    def redirects(self):
        return {row["old_rox_id"]: row["rox_id"] for row in self.graph.fetch("from redirects")}
