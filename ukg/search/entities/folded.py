"""Records' text in lower case and without accents, kept in memory. Folding it takes far longer than searching it."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from ukg.store import Graph, once_a_graph
from ukg.system.database import identifier, sql_text

if TYPE_CHECKING:
    import polars as pl

_kept: dict[object, dict[str, pl.DataFrame]] = {}  # of one version, by their SQL
_folding = threading.Lock()


def fold(graph: Graph, text: str) -> str:
    return str(graph.fetch("select strip_accents(lower($text)) as text", text=text)[0]["text"])


def values_with(graph: Graph, attributes: list[str], pattern: str) -> pl.DataFrame:
    """record, entity_type and value, for each value of the attributes in which the pattern is found."""
    import polars as pl

    sql = sql_text("entities/folded_values")
    frames = (_folded(graph, sql.format(column=identifier(name)), attribute=name) for name in attributes)
    return pl.concat(frame.filter(pl.col("value").str.contains(pattern)) for frame in frames)


def joined_values(graph: Graph, attributes: list[str]) -> pl.DataFrame:
    """record, entity_type and value, which is all of the record's in one text."""
    return _folded(graph, sql_text("entities/folded_records").format(columns=", ".join(map(identifier, attributes))))


@once_a_graph
def _version(graph: Graph) -> object:
    """Of `lookup`, which a decision leaves as it is."""
    (row,) = graph.fetch("select bit_xor(hash(record, digest)) as digest from lookup")
    return row["digest"], graph.fact("fingerprint")


def _folded(graph: Graph, sql: str, **bindings: str) -> pl.DataFrame:
    with _folding:
        if (version := _version(graph)) not in _kept:
            _kept.clear()
        frames = _kept.setdefault(version, {})
        if sql not in frames:
            frames[sql] = graph.query(sql, **bindings)
        return frames[sql]
