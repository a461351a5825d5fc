"""Connected components by GraphX, which comes with Spark. Python has no interface to it, so it is given text files."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from ukg.model.frames import PAIR

from .executors import explaining_failure
from .folder import hadoop_glob, replacing

if TYPE_CHECKING:
    from pyspark import SparkContext


def write_edges(folder: Path, name: str, pairs: pl.DataFrame) -> None:
    with replacing(folder / f"{name}.edges") as file:
        pairs.select(PAIR).write_csv(file, include_header=False, separator=" ")


def connected_components(context: SparkContext, folder: Path, partitions: int) -> pl.LazyFrame:
    """`record` and `component` (its smallest record), for the ends of the edges in the folder."""
    java: Any = context._jvm
    spark, found = java.org.apache.spark, folder / "components"
    kept, edges = spark.storage.StorageLevel.MEMORY_AND_DISK(), f"{hadoop_glob(folder)}/*.edges"
    with explaining_failure():
        context.setCheckpointDir(f"file://{folder / 'checkpoints'}")
        graph = spark.graphx.GraphLoader.edgeListFile(context._jsc.sc(), edges, False, partitions, kept, kept)
        components = graph.ops().connectedComponents()
        components.vertices().saveAsTextFile(f"file://{found}")
        for each in (graph, components):
            each.unpersist(False)
    schema = dict.fromkeys(["record", "component"], pl.String)
    lines = pl.scan_csv([*found.glob("part-*")], has_header=False, schema=schema, glob=False, raise_if_empty=False)
    return lines.select(pl.all().str.strip_chars("()").cast(pl.Int64))
