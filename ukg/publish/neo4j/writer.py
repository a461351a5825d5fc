"""One project's part of the database: reading it, and writing it in batches."""

import json
import secrets
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import neo4j
import polars as pl

from ukg.errors import TransientError

BATCH_ROWS = 10_000
MARKER = "_UkgSync"

# Setting a property locks the marker before its stamp is read.
CLAIM = f"""MERGE (marker:{MARKER} {{ukg_project: $project}}) SET marker.folder = $folder
    WITH marker WHERE coalesce(marker.stamp, '') = $last_stamp
    SET marker.stamp = $stamp, marker.run = $run, marker.run_id = $run_id RETURN count(marker)"""

Rows = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Marker:
    """The node that names the run that last wrote here. Its stamp changes with every transaction."""

    run: int
    run_id: str
    stamp: str
    folder: str


class Writer:
    """Gathers statements into transactions of about BATCH_ROWS rows, so a small change lands at once."""

    def __init__(self, session: neo4j.Session, project_id: str, folder: str, run: int, run_id: str) -> None:
        self.session = session
        self.project_id = project_id
        self.written: Counter[str] = Counter()  # by noun
        self.removed: Counter[str] = Counter()
        self._claim = {"project": project_id, "folder": folder, "run": run, "run_id": run_id}
        self.properties: dict[str, list[str]] = {}  # ukg's own, by label and relationship type
        self._pending: list[tuple[str, Rows]] = []
        found = self.read(
            f"MATCH (it:{MARKER} {{ukg_project: $project}}) RETURN it.run, it.run_id, it.stamp, it.folder, it.facts"
        )
        self.marker = Marker(*found[0][:-1]) if found else None
        self.facts: dict[str, Any] = json.loads(found and found[0][-1] or "{}")  # what the marker keeps between syncs
        self.stamp = self.marker.stamp if self.marker else ""

    def read(self, cypher: str, **parameters: Any) -> list[list[Any]]:
        return self.session.run(cypher, parameters, project=self.project_id).values()

    def write(self, clauses: str, rows: pl.DataFrame) -> None:
        for batch in rows.iter_slices(BATCH_ROWS):
            self.queue(clauses, as_lists(batch))
            if sum(len(waiting) for _, waiting in self._pending) >= BATCH_ROWS:
                self.commit()

    def queue(self, clauses: str, rows: Rows) -> None:
        """For the next commit, however many rows that makes."""
        if rows:
            self._pending.append((f"UNWIND $rows AS row {clauses}", rows))

    def set_fact(self, name: str, value: object) -> None:
        if self.facts.get(name) != value:
            self.facts[name] = value
            self.queue(
                f"MATCH (it:{MARKER} {{ukg_project: $project}}) SET it.facts = row[0]", [[json.dumps(self.facts)]]
            )

    def commit(self, *, even_if_empty: bool = False) -> None:
        if not (self._pending or even_if_empty):
            return
        stamp = secrets.token_hex(8)
        with self.session.begin_transaction() as transaction:
            if transaction.run(CLAIM, self._claim, last_stamp=self.stamp, stamp=stamp).value() != [1]:
                raise TransientError(
                    "Neo4j was emptied, or written by another copy of this project, during the sync. "
                    "Run `ukg neo4j sync`."
                )
            for cypher, rows in self._pending:
                transaction.run(cypher, rows=rows, project=self.project_id, properties=self.properties).consume()
        self.stamp = stamp
        self._pending.clear()


def as_lists(rows: pl.DataFrame) -> list[tuple[Any, ...]]:
    """Times travel as numbers, which the driver packs far faster than objects."""
    return rows.with_columns(pl.col(pl.Datetime).dt.epoch("ms")).rows()
