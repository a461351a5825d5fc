"""Keeping a run's memory nearly flat. Large frames are *spilled*: they wait in files, and are read as before.

The files are mapped into memory, so no step knows of them. They have no names, so no crash leaves one behind.
"""

from __future__ import annotations

import mmap
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from pathlib import Path
from threading import Event
from typing import IO, TYPE_CHECKING
from weakref import ref

from .threads import in_background

if TYPE_CHECKING:
    import polars as pl

SPILLED_VALUES = 1_000_000  # fewer are not worth a file
# Spilling costs a few seconds a gigabyte, so it begins once the process holds this much, or this share of its limit.
SPILLED_FROM, SPILLED_SHARE = 700_000_000, 0.3
SHORT_SHARE = 0.6  # the rest is for the batch in hand
RELEASE_SECONDS = 0.04
RELEASED_FROM = 0.7  # of the peak so far. Below that, reading the pages again would cost time and save nothing.
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@cache
def machine_memory() -> int:
    """In bytes: the machine's, or its container's if that is less."""
    import psutil

    limits = [psutil.virtual_memory().total]
    for file in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # there is no container, or it says `max`
            limits.append(int(Path(file).read_text()))
    return min(limits)


@dataclass(eq=False)
class _Budget:
    folder: Path
    limit: int
    maps: list[ref[mmap.mmap]] = field(default_factory=list)

    def release(self, stopping: Event) -> None:
        """Hand the pages that were read back to the system, which keeps them in its cache while it has room."""
        peak = 0
        while not stopping.wait(RELEASE_SECONDS):
            peak = max(peak, held := _held())
            if held > min(RELEASED_FROM * peak, SPILLED_SHARE * self.limit):
                for each in self.maps:
                    _release(each())


def _release(mapped: mmap.mmap | None) -> None:
    if mapped is not None:
        mapped.madvise(mmap.MADV_DONTNEED)


_budgets: list[_Budget] = []


@contextmanager
def within_memory(limit: int | None, folder: Path) -> Iterator[None]:
    """Only in here is anything spilled, to `folder`."""
    _budgets.append(budget := _Budget(folder, limit or machine_memory()))
    try:
        with in_background(budget.release):
            yield
    finally:
        _budgets.remove(budget)


def memory_limit() -> int:
    return _budgets[-1].limit if _budgets else machine_memory()


def is_short(wanted: int = 0) -> bool:
    """Whether this process is near its limit, or would be with so many bytes more. Work then goes the slower way."""
    return bool(_budgets) and _held() + wanted > SHORT_SHARE * memory_limit()


def _held() -> int:
    import psutil

    return psutil.Process().memory_info().rss


def without_empty_columns(frame: pl.DataFrame) -> pl.DataFrame:
    """They take no memory once they are inserted again. If all are empty they stay, so that the rows do."""
    return frame[[column.name for column in frame if column.count()] or frame.columns]


def spill(frame: pl.DataFrame) -> pl.DataFrame:
    return spill_each([frame])[0]


def spill_columns(frame: pl.DataFrame) -> pl.DataFrame:
    """`spill`, a column at a time, so that the frame is never held twice. It is emptied.

    Each column's chunks are joined, or Polars would copy them into one at the first chance.
    """
    import polars as pl

    columns = (frame.drop_in_place(name).rechunk().to_frame() for name in frame.columns)
    return pl.DataFrame([column.to_series() for column in spill_each(columns)])


def spill_each(frames: Iterable[pl.DataFrame]) -> list[pl.DataFrame]:
    """The same frames. If together they are large, each is let go as soon as it is made."""
    frames, first, values = iter(frames), [], 0
    for frame in frames:
        first.append(frame)
        values += len(frame) * sum(column.null_count() < len(frame) for column in frame)
        if values > SPILLED_VALUES and _budgets and _held() > min(SPILLED_FROM, SPILLED_SHARE * memory_limit()):
            break
    else:
        return first
    budget = _budgets[-1]
    del frame
    with tempfile.TemporaryFile(dir=budget.folder) as file:
        written = [_write(frame, file) for frame in chain((first.pop(0) for _ in range(len(first))), frames)]
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    budget.maps.append(ref(mapped))
    starts = [0, *(end for _, end in written)]
    return [_read(memoryview(mapped)[start:end], schema) for (schema, end), start in zip(written, starts, strict=False)]


def _write(frame: pl.DataFrame, file: IO[bytes]) -> tuple[pl.Schema, int]:
    import polars as pl

    without_empty_columns(frame).write_ipc_stream(file, compat_level=pl.CompatLevel.newest())
    file.flush()
    return frame.schema, file.seek(0, os.SEEK_END)


def _read(content: memoryview, schema: pl.Schema) -> pl.DataFrame:
    import polars as pl
    import pyarrow as pa

    table = pa.ipc.open_stream(pa.py_buffer(content)).read_all()
    return pl.DataFrame(pl.from_arrow(table, rechunk=False)).match_to_schema(schema, missing_columns="insert")
