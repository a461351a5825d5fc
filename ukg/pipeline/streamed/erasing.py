"""Erased people in the log: taking them out, and not letting them in again."""

import json
import re
from collections.abc import Callable

import polars as pl

from ukg.connectors import Request, Snapshot, streamed_records, streamed_usage
from ukg.pipeline.erasures import ERASED, Erasures, holds_address, without_erased

from .extracts import history_of
from .log import JSON_TEXT, Log

KEY = ["entity_type", "source_id"]
Mentions = Callable[[pl.Series], pl.Series]


def streamed_snapshot(log: Log, request: Request) -> Snapshot:
    rows = log.records(request.name)
    if request.source.type == "usage":
        memory = history_of(log, request)
        return Snapshot(streamed_usage(memory, rows, request), memory=memory)
    return Snapshot(streamed_records(rows["json"].drop_nulls().to_list(), request))


def clear_log(log: Log, request: Request, erasures: Erasures, mentions: Mentions | None = None) -> None:
    """A `file` source needs a full run afterwards. `mentions` finds further texts that must go."""
    source, rows = request.name, log.records(request.name)
    if request.source.type == "usage":
        snapshot = without_erased(erasures, request.settings, source, streamed_snapshot(log, request))
        log.replace_events(source, snapshot.memory)
    else:
        changed = _cleared(request, erasures, rows, mentions).join(rows, on=[*KEY, "json"], how="anti")
        log.put_records(source, log.advance(source), changed.drop_nulls("json"))
    log.remove_records(source, rows.filter(erasures.has_mark(source, ERASED, rows.select(KEY))))


def admitted(log: Log, request: Request, erasures: Erasures, rows: pl.DataFrame) -> pl.DataFrame:
    """What may be stored of a batch. Events are cleared once they have joined the history."""
    if request.source.type == "usage":
        return rows
    rows = _cleared(request, erasures, rows.unique(KEY, keep="last", maintain_order=True), None)
    rows = rows.with_columns(is_erased=erasures.has_mark(request.name, ERASED, rows.select(KEY)))
    # A stored record that now shows itself to be theirs must leave the graph.
    stored = list(log.lines_of(request.name, rows.filter("is_erased")["source_id"]))
    kept = rows.filter(~pl.col("is_erased") | pl.col("source_id").is_in(stored))
    return kept.with_columns(is_deleted=pl.col("is_deleted") | pl.col("is_erased")).drop("is_erased")


def _cleared(request: Request, erasures: Erasures, rows: pl.DataFrame, mentions: Mentions | None) -> pl.DataFrame:
    """The rows, with every text in their JSON emptied that names an erased person, mapped or not."""
    given = Snapshot(streamed_records(rows["json"].drop_nulls().to_list(), request))
    kept = _values(without_erased(erasures, request.settings, request.name, given))
    texts = rows.select("source_id", literal=pl.col("json").str.extract_all(JSON_TEXT)).explode("literal")
    texts = texts.drop_nulls().unique()
    texts = texts.with_columns(text=_decoded(texts["literal"]).str.strip_chars())
    texts = texts.join(kept, on=["source_id", "text"], how="anti")
    is_named = holds_address(erasures, texts["text"])
    if mentions:
        is_named |= mentions(texts["text"])
    going = pl.concat([texts.filter(is_named), texts.join(_values(given), on=["source_id", "text"], how="semi")])
    lines = rows["json"].to_list()
    positions = rows.select("source_id").with_row_index()
    for position, literal in going.join(positions, on="source_id").select("index", "literal").iter_rows():
        lines[position] = _emptied(lines[position], literal)
    return rows.with_columns(json=pl.Series(lines, dtype=pl.String))


def _emptied(line: str, literal: str) -> str:
    return re.sub(JSON_TEXT, lambda found: '""' if found[0] == literal else found[0], line)


def _decoded(literals: pl.Series) -> pl.Series:
    escaped = literals.str.contains("\\", literal=True).arg_true()
    plain = literals.str.slice(1).str.strip_suffix('"')
    decoded = [json.loads(literal).encode(errors="replace").decode() for literal in literals.gather(escaped)]
    return plain.scatter(escaped, decoded) if decoded else plain


def _values(snapshot: Snapshot) -> pl.DataFrame:
    """source_id and text, for every text that a record holds."""
    records = snapshot.extract.records
    parts = []
    for column in records.drop("entity_type", "object"):
        rows = records.select("source_id", text=column)
        if column.dtype in (pl.String, pl.List(pl.String)):
            parts.append(rows if column.dtype == pl.String else rows.explode("text"))
    return pl.concat(parts).drop_nulls().with_columns(pl.col("text").str.strip_chars())
