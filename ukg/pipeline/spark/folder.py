"""The work folder: Parquet files that the driver and every executor reach by the same path."""

import glob
import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ukg.store import Draft, selection
from ukg.system.database import identifier
from ukg.system.memory import spill_each

RECORD_NUMBERS = 2**63


@dataclass(frozen=True)
class WorkFolder:
    """A step's output has a name, and one file for each partition."""

    path: Path
    partitions: int

    def partition_of(self, record: str) -> pl.Expr:
        """Record numbers are hashes, so equal ranges of them are equally full."""
        return pl.col(record) // -(-RECORD_NUMBERS // max(self.partitions, 2)) % self.partitions

    def file(self, name: str, partition: int = 0) -> Path:
        return self.path / f"{name}.{partition}.parquet"

    def write(self, name: str, partition: int, rows: pl.DataFrame) -> None:
        with replacing(self.file(name, partition)) as file:
            rows.write_parquet(file, compression="lz4")

    def files(self, name: str) -> list[Path]:
        return [self.file(name, partition) for partition in range(self.partitions)]

    def scan(self, name: str, partition: int | None = None) -> pl.LazyFrame:
        """One partition, or all."""
        return scan(self.files(name) if partition is None else [self.file(name, partition)])

    def collect(self, name: str) -> pl.DataFrame:
        return pl.concat(spill_each(scan([file]).collect() for file in self.files(name)))

    def store(self, graph: Draft, table: str, name: str) -> None:
        """Put a step's output in place of a table. DuckDB reads the files itself."""
        graph.execute(
            f"create or replace table {identifier(table)} as from read_parquet($files, hive_partitioning = false)",
            files=[glob.escape(str(file)) for file in self.files(name)],
        )

    def share(self, graph: Draft, table: str, columns: Sequence[str] | None) -> Path:
        """A table of the graph, as a file that the executors can read."""
        sql = f"copy ({selection(table, columns)}) to $file (format parquet)"
        graph.execute(sql, file=str(file := self.file(table)))
        return file


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """Write it whole or not at all, since Spark may run a task twice, even at once."""
    yield (unfinished := file.with_name(f"{uuid.uuid4().hex}.part"))
    unfinished.replace(file)


def scan(files: Sequence[Path]) -> pl.LazyFrame:
    return pl.scan_parquet(list(files), glob=False, hive_partitioning=False)


def hadoop_glob(path: Path) -> str:
    """Spark takes every path that it reads for a pattern, and some for a list."""
    return "file://" + re.sub(r"[][{}*?\\]", r"\\\g<0>", str(path)).replace(",", "?")


def matching_rows(rows: pl.LazyFrame, where: pl.DataFrame | None, columns: Sequence[str] | None) -> pl.DataFrame:
    """`Tables.rows` for files, which are streamed past `where`."""
    if where is not None:
        first = where.to_series()
        if first.dtype.is_integer() and first.count():
            rows = rows.filter(pl.col(first.name).is_between(pl.lit(first.min()), pl.lit(first.max())))
        rows = rows.join(where.lazy(), on=where.columns, how="semi")
    return rows.select(columns or pl.all()).collect(engine="streaming")
