"""Bringing each slice the rows that its step reads, by Spark's joins. No table passes through a task whole."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from ukg.model.tables import SLICE, Frames, Read

from .executors import explaining_failure
from .folder import hadoop_glob, scan

if TYPE_CHECKING:
    from pyspark import SparkContext
    from pyspark.sql import DataFrame

PART = "ukg_part"  # the column that says which slice a row is for
WHOLE_ROWS = 200_000  # every task reads so small a table itself, which is quicker than a join
Files = Mapping[str, Sequence[Path]]  # by table


@dataclass(frozen=True)
class Input:
    """Where the tasks find one table."""

    files: Sequence[Path]
    columns: list[str]
    joined: Path | None = None  # a folder with a folder for each slice
    has_repeats: bool = False

    def rows(self, part: int) -> pl.DataFrame:
        whole = scan(self.files).select(self.columns)
        if self.joined is None:
            return whole.collect()
        if not (own := sorted((self.joined / f"{PART}={part}").glob("*.parquet"))):
            return whole.clear().collect()
        # Spark has no unsigned numbers, and gives them back as wider ones.
        rows = scan(own).cast(whole.collect_schema())
        return (rows.unique() if self.has_repeats else rows).collect()


def tables_of(inputs: Mapping[str, Input], part: int) -> Frames:
    return Frames({table: given.rows(part) for table, given in inputs.items()})


def columns_read(reads: Sequence[Read]) -> dict[str, list[str] | None]:
    """Of each table that the reads lead through; None for all."""
    columns: dict[str, list[str] | None] = {}
    for read in reads:
        before = columns.get(read.table, [])
        columns[read.table] = None if before is None or not read.columns else [*dict.fromkeys([*before, *read.columns])]
    earlier = [earlier for read in reads for earlier, _ in read.keys if earlier != SLICE]
    return (columns_read(earlier) if earlier else {}) | columns


class Joins:
    """For the slices of one step. `files` has its tables, and as `slice` a file for each slice, whose rows have PART."""

    def __init__(self, context: SparkContext, files: Files) -> None:
        self._context, self._files, self._slices = context, files, len(files[SLICE.table])
        self._tables: dict[str, DataFrame] = {}
        self._earlier: dict[Read, DataFrame] = {}

    def inputs(self, reads: Sequence[Read], folder: Path) -> dict[str, Input]:
        tables = dict.fromkeys(read.table for read in reads)
        with explaining_failure():
            inputs = {
                name: self._input([read for read in reads if read.table == name], folder / name) for name in tables
            }
            for kept in self._earlier.values():
                kept.unpersist()
        return inputs

    def _input(self, reads: list[Read], folder: Path) -> Input:
        whole = scan(files := self._files[table := reads[0].table])
        columns = columns_read(reads)[table] or whole.collect_schema().names()
        if any(read.by is None for read in reads) or whole.select(pl.len()).collect().item() <= WHOLE_ROWS:
            return Input(files, columns)
        keys = {
            by: tuple(key for read in reads if read.by == by for key in read.keys) for by in {read.by for read in reads}
        }
        joined = reduce(_union, (self._joined(Read(table, by, own)) for by, own in keys.items()))
        joined = joined.select(PART, *(f"`{name}`" for name in columns)).repartition(self._slices, PART)
        joined.write.partitionBy(PART).parquet(f"file://{folder}")
        return Input(files, columns, folder, has_repeats=len(keys) > 1)

    def _joined(self, read: Read) -> DataFrame:
        """Its rows, once for each slice that asks for them."""
        keys = (self._of_earlier(earlier).selectExpr(PART, f"{key} as {read.by}") for earlier, key in read.keys)
        return self._table(read.table).join(reduce(_union, keys).distinct(), read.by)

    def _of_earlier(self, read: Read) -> DataFrame:
        if read == SLICE:
            return self._table(SLICE.table)
        if read not in self._earlier:
            self._earlier[read] = self._joined(read).persist()
        return self._earlier[read]

    def _table(self, name: str) -> DataFrame:
        from pyspark.sql import SparkSession

        if name not in self._tables:
            session = SparkSession(self._context, options={"spark.sql.shuffle.partitions": str(self._slices)})
            self._tables[name] = session.read.parquet(*map(hadoop_glob, self._files[name]))
        return self._tables[name]


def _union(one: DataFrame, other: DataFrame) -> DataFrame:
    return one.unionByName(other)
