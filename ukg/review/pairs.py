"""Pairs of records with both sides' values, for a person who judges many in a row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from ukg.model.records import RecordKey
from ukg.publish.files.pairs import side_by_side
from ukg.store import Graph
from ukg.system.terminal import say

from .differences import Pieces, differences
from .queue import Question

Shown = dict[str, Any]  # `key`, `name` and `values`, each with `left_` and with `right_`; and `entity_type`
SIDES = ("left", "right")


@dataclass(frozen=True)
class Described:
    record: RecordKey
    name: Pieces
    values: str


@dataclass(frozen=True)
class Row:
    question: Question
    sides: list[Described]


def pairs_query(graph: Graph, pairs: Sequence[tuple[int, int]], columns: str = "entity_type") -> str:
    """For at least one pair of records' numbers, in their order. `columns` come before the two sides."""
    rows = ", ".join(f"({place}, {left:d}, {right:d})" for place, (left, right) in enumerate(pairs))
    listed = (
        f"select {columns}, listed.* from (values {rows}) as listed (place, left_record, right_record) "
        "join (select record, entity_type from lookup) on record = left_record"
    )
    return side_by_side(graph.settings, listed, "place, left_record, right_record", "place")


def shown_pairs(graph: Graph, pairs: Sequence[tuple[int, int]]) -> list[Shown]:
    return graph.fetch(pairs_query(graph, pairs)) if pairs else []


def questions_table(graph: Graph, questions: Sequence[Question], **more: Sequence[object]) -> pl.DataFrame:
    """With the columns that `ukg review import` reads. `more` are further columns, with a value for each question."""
    columns: dict[str, Any] = {
        "entity_type": [question.left.entity_type for question in questions],
        "score": pl.Series([question.score for question in questions], dtype=pl.Float64),
        "reason": [question.reason for question in questions],
        **more,
    }
    for place, side in enumerate(SIDES):
        records = [question.records[place] for question in questions]
        columns[f"{side}_source"] = [record.source for record in records]
        columns[f"{side}_id"] = [record.source_id for record in records]
        columns[f"{side}_record"] = pl.Series([record.number for record in records], dtype=pl.Int64)
    asked = pl.DataFrame(columns).cast({pl.Null: pl.String}).with_row_index("place")
    return graph.query(
        side_by_side(graph.settings, "from asked", "place, left_record, right_record", "place"), asked=asked
    )


def rows_for(graph: Graph, questions: Sequence[Question]) -> list[Row]:
    """For a table on a page."""
    rows = []
    for question, pair in zip(questions, questions_table(graph, questions).to_dicts(), strict=True):
        names = [pair[f"{side}_name"] or "" for side in SIDES]
        sides = [
            Described(record, differences(name, other or name), pair[f"{side}_values"] or "")
            for record, side, name, other in zip(question.records, SIDES, names, names[::-1], strict=True)
        ]
        rows.append(Row(question, sides))
    return rows


def say_pair(label: str, pair: Shown) -> None:
    """Two lines, with the label in the margin of the first."""
    names = [" ".join((pair[f"{side}_name"] or "(no name)").split()) for side in SIDES]
    width = min(max(map(len, names)), 60)
    for margin, side, name in zip((label, ""), SIDES, names, strict=True):
        values = " ".join((pair[f"{side}_values"] or "").split())
        say(f"{margin:>5}  {name:{width}}  ({pair[f'{side}_key']})  {values}".rstrip())
