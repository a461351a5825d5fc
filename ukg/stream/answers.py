"""What the stream says of its records: their rox_ids, and later changes to them."""

import json

import polars as pl

from ukg.connectors import Request
from ukg.frames import record_numbers
from ukg.project import Project
from ukg.store import Graph, sql_text

from .lines import with_answer
from .log import open_log

EVENT_KEYS = {"company": "groupId", "person": "userId"}


def last_run(graph: Graph) -> int:
    return int(graph.fetch("select coalesce(max(run), 0) as run from runs")[0]["run"])


def answer_lines(graph: Graph, source: str, rows: pl.DataFrame) -> list[str]:
    rows = _numbered(rows, source)
    members = graph.rows("state.members", rows.select("record"), ["record", "entity"])
    ids = graph.rows("state.identities", members.select("entity"), ["entity", "rox_id"])
    rows = rows.join(members.join(ids, on="entity"), on="record", how="left", maintain_order="left")
    return [with_answer(text, resolved=rox_id) for text, rox_id in rows.select("json", "rox_id").iter_rows()]


def moved_lines(
    project: Project, graph: Graph, request: Request, run: int, answered: pl.DataFrame
) -> list[str]:
    """The source's records whose rox_id is not what it was after `run`, but for those just answered."""
    moved = graph.query(sql_text("moved_records"), source=request.name, run=run)
    moved = moved.join(_numbered(answered, request.name), on="record", how="anti")
    if moved.is_empty():
        return []
    with open_log(project) as log:
        stored = log.lines_of(request.name, moved["source_id"])
    lines = []
    for row in moved.iter_rows(named=True):
        key = EVENT_KEYS[row["entity_type"]] if request.source.type == "usage" else request.source.id
        text = stored.get(row["source_id"]) or json.dumps({key: row["source_id"]})
        lines.append(with_answer(text, resolved=row["rox_id"], previously=row["old_rox_id"]))
    return lines


def _numbered(rows: pl.DataFrame, source: str) -> pl.DataFrame:
    return rows.with_columns(
        record=record_numbers(pl.col("entity_type"), pl.lit(source), pl.col("source_id"))
    )
