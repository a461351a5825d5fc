"""Making Neo4j hold the wanted rows: only what differs is written."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from . import cypher
from .cypher import Nodes, Shape
from .writer import BATCH_ROWS, Writer, as_lists

READ_ROWS = 100_000
# At four bytes a character this stays under the 8 kB that an index takes, the user's own indexes too.
LONGEST_TEXT = 2_000


@dataclass(frozen=True)
class Wanted:
    shape: Shape
    rows: pl.DataFrame  # ukg_key, ukg_target for edges, and the properties
    keys: pl.Series | None  # the rows are all that should exist for these keys; None for every key


def reconcile(writer: Writer, parts: Iterable[Wanted], *, check_values: bool) -> None:
    """Nodes must come before their edges. Nothing is removed until everything is written."""
    removals, node_keys, empty_labels = [], [], set()
    for part in parts:
        shape, rows = part.shape, _with_digests(part)
        # Nodes that this sync has only just made have no relationships to read.
        held = _held(writer, shape, rows["ukg_key"].clear() if shape.label in empty_labels else part.keys)
        if isinstance(shape, Nodes):
            node_keys.append(rows["ukg_key"])
            if part.keys is None and held.is_empty():
                empty_labels.add(shape.label)
        if not check_values and held.sort(shape.columns).equals(rows.select(shape.columns)):
            continue
        missing = rows.join(held, on=shape.identity, how="anti", maintain_order="left")
        present = rows.join(held, on=shape.identity, how="semi", maintain_order="left")
        is_changed = ~pl.col("ukg_key").is_in(present.join(held, on=shape.columns, how="semi")["ukg_key"].implode())
        if check_values:
            is_changed |= pl.col("ukg_key").is_in(_edited(writer, shape, present))
        changed = present.filter(is_changed)
        writer.write(shape.create(rows.schema), missing)
        writer.write(cypher.update(shape, rows.schema), changed)
        writer.written[shape.noun] += len(missing) + len(changed)
        removals.append((shape, _surplus(shape, held, rows)))
    for shape, surplus in removals:
        if isinstance(shape, Nodes) and len(surplus):
            is_wanted = pl.col("ukg_key").is_in(pl.concat(node_keys).implode())
            writer.write(shape.relabel(), surplus.select("ukg_key", is_wanted=is_wanted))
            writer.write(shape.remember_records(), surplus)
    for shape, surplus in reversed(removals):
        writer.write(shape.delete(), surplus)
        writer.removed[shape.noun] += len(surplus)
    writer.commit()


def _with_digests(part: Wanted) -> pl.DataFrame:
    rows = part.rows.with_columns(pl.col(pl.String).str.head(LONGEST_TEXT), pl.col(pl.Float64).fill_nan(None))
    rows = rows.with_columns(ukg_digest=rows.hash_rows().reinterpret(signed=True))
    # In key order, Neo4j's index grows at its end and the rate holds as the graph outgrows the cache.
    return rows.select(*part.shape.columns, pl.exclude(part.shape.columns)).sort(part.shape.columns)


def _held(writer: Writer, shape: Shape, keys: pl.Series | None) -> pl.DataFrame:
    statement = shape.held(by_keys=keys is not None)
    schema = dict.fromkeys(shape.columns, pl.Int64)
    pages = (writer.read(statement, **page)[0] for page in _pages(writer, shape, keys))
    return pl.concat([pl.DataFrame(schema=schema), *(pl.DataFrame(page, schema, orient="col") for page in pages)])


def _pages(writer: Writer, shape: Shape, keys: pl.Series | None) -> Iterator[dict[str, Any]]:
    if keys is not None:
        for start in range(0, len(keys), READ_ROWS):
            yield {"keys": keys.slice(start, READ_ROWS).to_list()}
        return
    # Keys are 63-bit hashes, so equal ranges hold about as many.
    pages = math.ceil(writer.read(f"MATCH (it:`{shape.label}`) RETURN count(it)")[0][0] / READ_ROWS)
    for page in range(pages):
        yield {"low": 2**63 * page // pages, "high": 2**63 * (page + 1) // pages - 1}


def _edited(writer: Writer, shape: Shape, rows: pl.DataFrame) -> list[int]:
    statement = cypher.edited(shape, rows.schema)
    return [key for batch in rows.iter_slices(BATCH_ROWS) for key in writer.read(statement, rows=as_lists(batch))[0][0]]


def _surplus(shape: Shape, held: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """What Neo4j holds too many of, and how many of each to keep."""
    held = held.select(shape.identity)
    stale = held.join(rows, on=shape.identity, how="anti").with_columns(keep=0)
    doubled = held.filter(held.is_duplicated()).join(rows, on=shape.identity, how="semi").with_columns(keep=1)
    return pl.concat([stale, doubled]).unique()
