"""Working a step out a slice at a time: in threads, which bounds its memory, or on Spark's executors."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import polars as pl

from ukg.model.tables import Read, Step
from ukg.pipeline.context import Run
from ukg.system.batches import batch_size, in_threads
from ukg.system.memory import spill

SLICE_ROWS = 400_000
MOST_SLICES = 12  # since each looks through the tables that it reads


def slices_of(rows: pl.DataFrame, by: str | None, size: int) -> list[pl.DataFrame]:
    """At least one, of about this many rows each. Rows with one value of `by` stay together."""
    if len(rows) <= size:
        return [rows]
    if by is None:
        return list(rows.iter_slices(size))
    rows = rows if rows[by].is_sorted() else spill(rows.sort(by))
    cuts = rows[by].search_sorted(rows[by].gather_every(size), "left").unique().sort()
    return [rows[start:end] for start, end in pairwise([*cuts, len(rows)])]


def each_slice(run: Run, step: Step, slices: list[pl.DataFrame], reads: list[Read]) -> Iterator[Sequence[pl.DataFrame]]:
    """What the step gives for each, in order. On Spark it finds no rows but those that it `reads`."""
    if run.spark:
        return run.spark.each_slice(step, slices, reads)
    return in_threads(partial(step, run.graph, run.settings), slices)


def in_slices(run: Run, step: Step, rows: pl.DataFrame, by: str | None, reads: list[Read]) -> list[pl.DataFrame]:
    """Each table that the step gives, for all the rows."""
    most = max(SLICE_ROWS, len(rows) // MOST_SLICES + 1)
    size = run.spark.slice_size(len(rows)) if run.spark else batch_size(len(rows), most)
    made = [[*map(spill, tables)] for tables in each_slice(run, step, slices_of(rows, by, size), reads)]
    return [pl.concat(parts) for parts in zip(*made, strict=True)]
