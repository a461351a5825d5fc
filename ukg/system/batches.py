"""Doing a step's work in batches, which bounds its memory and keeps every core busy."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

import polars as pl

from .memory import is_short, spill_each

MOST_THREADS = 4  # each holds a batch in memory
MOST_BATCHES = 24
BATCH_ROWS = 200_000
FEWEST_ROWS = 100_000  # these stay one batch, so a batch is not cut again
Given = TypeVar("Given")
Made = TypeVar("Made")


def in_threads(work: Callable[[Given], Made], items: Iterable[Given]) -> Iterator[Made]:
    """In order, and only a few ahead. Most of a step is small operations, each of which keeps one core busy."""
    items = iter(items)
    if len(first := list(islice(items, 2))) < 2:
        yield from map(work, first)
        return
    begun: deque[Future[Made]] = deque()
    with ThreadPoolExecutor(threads := min(pl.thread_pool_size(), MOST_THREADS)) as pool:
        for item in chain(first, items):
            begun.append(pool.submit(work, item))
            while len(begun) > (0 if is_short() else threads):
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()


def stacked(work: Callable[[Given], pl.DataFrame], items: Iterable[Given]) -> pl.DataFrame:
    """All the rows that `work` gives for one or more items. If they are many, they are spilled."""
    return pl.concat(spill_each(in_threads(work, items)))


def batch_size(rows: int, most: int | None = None) -> int:
    """For an even number of equal batches. With no `most`, there are few: for work that scans a table for each."""
    if rows <= FEWEST_ROWS:
        return max(rows, 1)
    most = most // 2 if most and is_short() else most
    batches = rows / most if most else min(rows / BATCH_ROWS, MOST_BATCHES)
    return math.ceil(rows / (2 * math.ceil(batches / 2)))


def batches_of(rows: pl.DataFrame, most: int | None = None) -> list[pl.DataFrame]:
    """At least one."""
    return list(rows.iter_slices(batch_size(len(rows), most))) or [rows]
