"""Running Polars functions on Spark's executors, one partition to a task.

Rows cross Spark's shuffle as Arrow, which Java never opens: unsigned numbers and nested values arrive as they left.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import polars as pl

from ukg.errors import UkgError

from .session import UNCHANGED

if TYPE_CHECKING:
    from pyspark import RDD, Broadcast, SparkContext

Result = TypeVar("Result")
Parcel = tuple[int, bytes]
TO = "@partition"  # the column that says where a row is sent
WAIT_SECONDS = 300
GREETING = "ukg-greeting"


@dataclass(frozen=True)
class Executors:
    context: SparkContext
    folder: Path
    versions: dict[str, str]  # of the driver's libraries

    def greet(self) -> int:
        """Wait until a task has run, which Spark would do for ever. Gives the number of cores."""
        with ThreadPoolExecutor(1) as waiting:
            greeting = waiting.submit(self._greet)
            try:
                greeting.result(WAIT_SECONDS)
            except TimeoutError:
                raise UkgError(
                    f"The Spark master {self.context.master} gave no executor in {WAIT_SECONDS} s. {UNCHANGED} "
                    "See that it has workers with free cores and memory, and that they can reach this machine."
                ) from None
            finally:
                self.context.cancelJobsWithTag(GREETING)
        return self.context.defaultParallelism

    def _greet(self) -> None:
        self.context.addJobTag(GREETING)  # for this thread only
        self.each(1, int)

    @contextmanager
    def broadcast(self, value: Result) -> Iterator[Broadcast[Result]]:
        shared = self.context.broadcast(value)
        yield shared
        shared.destroy()

    def each(self, partitions: int, task: Callable[[int], Result]) -> list[Result]:
        """Only small results may be returned; rows go to the work folder."""
        return _collect(self._start(partitions).map(task))

    def shuffle(
        self,
        partitions: int,
        first: Callable[[int], pl.DataFrame],
        *between: Callable[[int, pl.DataFrame], pl.DataFrame],
        last: Callable[[int, pl.DataFrame], Result],
    ) -> list[Result]:
        """Each task but the last gives rows with a `TO` column, and the next gets those of its partition."""
        parcels = self._start(partitions).flatMap(lambda partition: _pack(partition, first(partition)))
        for task in between:
            parcels = parcels.partitionBy(partitions, int).mapPartitionsWithIndex(partial(_pass_on, task))
        arrived = parcels.partitionBy(partitions, int)
        return _collect(arrived.mapPartitionsWithIndex(lambda at, own: [last(at, _unpack(own))]))

    def _start(self, partitions: int) -> RDD[int]:
        check = partial(_check_executor, self.folder, self.versions)
        return self.context.parallelize(range(partitions), partitions).map(check)


@cache
def versions_of(libraries: tuple[str, ...]) -> dict[str, str]:
    return {name: version(name) for name in libraries}


def _check_executor(folder: Path, drivers: dict[str, str], partition: int) -> int:
    """With other hashes or word lists, an executor would quietly give other groups."""
    for name, own in versions_of(tuple(drivers)).items():
        if own != drivers[name]:
            raise UkgError(f"It has {name} {own}, and the driver {drivers[name]}. Install the same on both.")
    if not folder.is_dir():
        raise UkgError(
            f"It cannot reach {folder}. Set `spark: work_folder:` in ukg.yaml to a folder "
            "that every machine has mounted at the same path."
        )
    return partition


def _pack(sender: int, rows: pl.DataFrame) -> Iterator[Parcel]:
    # A task sends itself the columns, in case nobody has rows for it.
    parts = {(sender,): rows.drop(TO).clear()} | rows.partition_by(TO, as_dict=True, include_key=False)
    return ((to, part.write_ipc_stream(None).getvalue()) for (to,), part in parts.items())


def _unpack(parcels: Iterable[Parcel]) -> pl.DataFrame:
    return pl.concat((pl.read_ipc_stream(content) for _, content in parcels), rechunk=True)


def _pass_on(
    task: Callable[[int, pl.DataFrame], pl.DataFrame], partition: int, parcels: Iterable[Parcel]
) -> Iterator[Parcel]:
    return _pack(partition, task(partition, _unpack(parcels)))


def _collect(results: RDD[Result]) -> list[Result]:
    with explaining_failure():
        return results.collect()


@contextmanager
def explaining_failure() -> Iterator[None]:
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException

    try:
        yield
    except (Py4JError, PySparkException) as error:
        raise UkgError(f"A Spark executor failed. {UNCHANGED} {_cause(str(error))}") from error


def _cause(trace: str) -> str:
    """The one line that matters, of a Python traceback inside a Java one."""
    if own := re.search(r"^ukg\.errors\.UkgError: (.*)", trace, re.MULTILINE):
        return own[1]
    if missing := re.search(r"^ModuleNotFoundError: (.*)", trace, re.MULTILINE):
        return f"{missing[1]}. Install ukg on every executor, and set PYSPARK_PYTHON to its Python."
    said = re.search(r"^[\w.]+(Error|Exception): .*", trace, re.MULTILINE) or re.search(r"\w+Exception: .*", trace)
    return (
        f"{said[0][:500] if said else 'Java stopped answering'}. "
        "If it ran out of memory, raise `spark: partitions:` in ukg.yaml."
    )
