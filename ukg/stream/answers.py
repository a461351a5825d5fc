"""What the stream says of its records: their rox_ids, and later changes to them."""

import json

import polars as pl

from ukg.connectors import Request
from ukg.model.frames import distinct, record_numbers
from ukg.model.project import Project
from ukg.pipeline.streamed.log import open_log
from ukg.store import Graph

from .lines import with_answer

EVENT_KEYS = {"company": "groupId", "person": "userId"}


def answer_lines(graph: Graph, source: str, rows: pl.DataFrame) -> list[str]:
    rows = _numbered(rows, source)
    members = graph.rows("state.members", rows.select("record"), ["record", "entity"])
    ids = graph.rows("state.identities", members.select("entity"), ["entity", "rox_id"])
    rows = rows.join(members.join(ids, on="entity"), on="record", how="left", maintain_order="left")
    return [with_answer(text, resolved=rox_id) for text, rox_id in rows.select("json", "rox_id").iter_rows()]


def moved_lines(project: Project, graph: Graph, request: Request, runs: range, answered: pl.DataFrame) -> list[str]:
    """The source's records whose rox_id these runs have changed, but for those just answered."""
    moved = _moves(graph, request.name, runs).join(_numbered(answered, request.name), on="record", how="anti")
    if moved.is_empty():
        return []
    entities = distinct("entity", moved["old_entity"], moved["entity"])
    identities = graph.rows("state.identities", entities, ["entity", "rox_id", "entity_type"])
    rox_ids, types = (dict(identities.select("entity", name).iter_rows()) for name in ("rox_id", "entity_type"))
    with open_log(project) as log:
        stored = log.lines_of(request.name, moved["source_id"])
    lines = []
    for source_id, old, new in moved.select("source_id", "old_entity", "entity").sort("source_id").iter_rows():
        key = EVENT_KEYS[types[new or old]] if request.source.type == "usage" else request.source.id
        text = stored.get(source_id) or json.dumps({key: source_id})
        lines.append(with_answer(text, resolved=rox_ids.get(new), previously=rox_ids.get(old)))
    return lines


def _moves(graph: Graph, source: str, runs: range) -> pl.DataFrame:
    """record, source_id, old_entity (before the runs) and entity (now)."""
    columns = ["record", "source", "source_id", "entity", "from_run"]
    ended = graph.rows("state.past_members", pl.DataFrame({"to_run": runs}), columns)
    ended = ended.filter(pl.col("from_run") < runs.start, source=source).rename({"entity": "old_entity"})
    begun = graph.rows("state.members", pl.DataFrame({"from_run": runs}), columns).filter(source=source)
    moves = ended.join(begun, on=["record", "source_id"], how="full", coalesce=True)
    return moves.filter(pl.col("old_entity").ne_missing(pl.col("entity")))


def _numbered(rows: pl.DataFrame, source: str) -> pl.DataFrame:
    return rows.with_columns(record=record_numbers(pl.col("entity_type"), pl.lit(source), pl.col("source_id")))
