"""The tasks that turn extracts into the lookup table."""

from dataclasses import dataclass

import polars as pl

from ukg.connectors import Extract
from ukg.pipeline.normalise import clean_records
from ukg.pipeline.normalise.step import with_digests, without_rox_ids
from ukg.settings import Settings

from .executors import TO
from .folder import SharedGraph, WorkFolder


@dataclass(frozen=True)
class Normalising:
    folder: WorkFolder
    settings: Settings
    counts: dict[str, int]  # each source's records

    def clean(self, partition: int) -> pl.DataFrame:
        """An equal slice of every source, sent on by record number."""
        parts = []
        for source, count in self.counts.items():
            start, end = (count * edge // self.folder.partitions for edge in (partition, partition + 1))
            records = self.folder.scan(f"extract.{source}", 0).slice(start, end - start).collect()
            parts.append(clean_records(with_digests(Extract(records)), source, self.settings))
        rows = without_rox_ids(SharedGraph(self.folder, partition), pl.concat(parts))
        return rows.with_columns(self.folder.partition_of("record").alias(TO))

    def keep(self, partition: int, rows: pl.DataFrame) -> None:
        self.folder.write("lookup", partition, rows.sort("source", "entity_type", "record"))
