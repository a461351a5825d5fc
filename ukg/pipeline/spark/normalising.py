"""The tasks that turn extracts into the lookup table."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from ukg.pipeline.normalise import lookup_rows, with_digests
from ukg.settings import Settings

from .executors import TO
from .folder import WorkFolder, matching_rows


@dataclass(frozen=True)
class Issued:
    """The `Tables` of rox_ids. Which of them a task asks for is known only once it has cleaned its records."""

    folder: WorkFolder

    def rows(self, table: str, where: pl.DataFrame | None = None, columns: Sequence[str] | None = None) -> pl.DataFrame:
        return matching_rows(self.folder.scan(table, 0), where, columns)


@dataclass(frozen=True)
class Normalising:
    folder: WorkFolder
    settings: Settings
    counts: dict[str, int]  # each source's records

    def clean(self, partition: int) -> pl.DataFrame:
        """An equal slice of every source, sent on by record number."""
        parts, tables = [], Issued(self.folder)
        for source, count in self.counts.items():
            start, end = (count * edge // self.folder.partitions for edge in (partition, partition + 1))
            records = self.folder.scan(f"extract.{source}", 0).slice(start, end - start).collect()
            parts.append(lookup_rows(tables, with_digests(records), source, self.settings))
        return pl.concat(parts).with_columns(self.folder.partition_of("record").alias(TO))

    def keep(self, partition: int, rows: pl.DataFrame) -> None:
        self.folder.write("lookup", partition, rows.sort("source", "entity_type", "record"))
