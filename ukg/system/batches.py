"""Doing a step's work in batches, which bounds its memory and keeps every core busy."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

import polars as pl

MOST_THREADS = 4  # each holds a batch in memory
MOST_BATCHES = 12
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
            if len(begun) > threads:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()


def batch_size(rows: int, most: int | None = None) -> int:
    """For an even number of equal batches. With no `most`, there are few: for work that scans a table for each."""
    if rows <= FEWEST_ROWS:
        return max(rows, 1)
    batches = rows / most if most else min(rows / BATCH_ROWS, MOST_BATCHES)
    return math.ceil(rows / (2 * math.ceil(batches / 2)))


def batches_of(rows: pl.DataFrame, most: int | None = None) -> list[pl.DataFrame]:
    """At least one."""
    return list(rows.iter_slices(batch_size(len(rows), most))) or [rows]
