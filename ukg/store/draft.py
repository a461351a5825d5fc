"""Changing the graph: all of it takes effect at once, or none of it."""

from __future__ import annotations

import os
import shutil
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import duckdb

from ukg.model.project import Project
from ukg.system.database import attach, identifier
from ukg.system.local import flush

from .faults import explaining_damage
from .graph import FORMAT_VERSION, SPILLED, SQL, Graph, connect_for_drafts, read_graph, sql_text
from .memory import memory_of
from .spare import copy_graph, keep_spare

if TYPE_CHECKING:
    import polars as pl

    from .table import Table

# Older DuckDB clients can then read the file too.
STORAGE = "storage_version 'v1.4.0'"
UNLOGGED = "recovery_mode 'no_wal_writes'"  # a draft is never recovered
# DuckDB keeps deleted rows and free blocks, so the file is rewritten once it has grown by this much.
MOST_GROWTH, SLACK_BYTES = 1.5, 4 << 20
SPARE = "next-spare.duckdb"
WRITERS = 2  # DuckDB compresses a batch on one core
DECLARED_TABLES = sorted(file.name.removesuffix(".sql") for file in (SQL / "tables").iterdir())
Made = TypeVar("Made")


class Draft(Graph):
    """A private copy of the graph.

    Writes go on in the background while the next step computes, and a table that was replaced whole
    is read back from memory. Reads always see earlier writes. With a Memory, `rows` waits for nothing,
    not even for the file to be copied.
    """

    def __init__(self, project: Project, original: Path, file: Path) -> None:
        self._memory = memory_of(project) if original == project.graph_file else None
        super().__init__(self._memory.connection.cursor() if self._memory else connect_for_drafts(project))
        self._project = project
        self._original = original
        self._file = file
        self._writer = ThreadPoolExecutor(1 if self._memory else WRITERS)
        self._writes: list[tuple[str, Future[None]]] = []
        self._in_memory: dict[str, pl.DataFrame] = {}
        self._replaced: set[str] = set()
        self._flusher = ThreadPoolExecutor(1)
        self._flushed: Future[None] | None = None

    def _open(self) -> None:
        if not self._original.exists():
            self._opened = self._writer.submit(self._attach)
            self.execute("create schema state")
            for name in DECLARED_TABLES:
                self.execute(sql_text(f"tables/{name}"))
            self.set_fact("format_version", str(FORMAT_VERSION))
            self.set_fact("store_id", str(uuid.uuid4()))
            return
        if memory := self._memory:
            self._facts = dict(memory._facts)
            memory.stamp = None  # until this draft is published
        else:
            with read_graph(self._project, self._original) as graph:  # refuses a damaged or newer store
                self._facts = graph._facts
        self._opened = self._writer.submit(self._copy)

    def _copy(self) -> None:
        copy_graph(self._original, self._file, self._project.state / SPARE)
        # Begun now, so that publishing waits only for what the draft has changed.
        self._flushed = self._flusher.submit(flush, self._file)
        self._attach()

    def _attach(self) -> None:
        attach(self._connection, self._file, "graph", f"{STORAGE}, {UNLOGGED}")

    @contextmanager
    def _cursor(self, bindings: dict[str, Any]) -> Iterator[tuple[duckdb.DuckDBPyConnection, dict[str, Any]]]:
        self._opened.result()
        with super()._cursor(bindings) as opened:
            yield opened

    def _kept(self, table: str) -> Table | None:
        if self._memory and table in self._memory.names and table not in self._replaced:
            return self._memory.table(table)
        return None

    def query(self, sql: str, /, **bindings: Any) -> pl.DataFrame:
        self._wait()
        return super().query(sql, **bindings)

    def fetch(self, sql: str, /, **bindings: Any) -> list[dict[str, Any]]:
        self._wait()
        return super().fetch(sql, **bindings)

    def rows(self, table: str, where: pl.DataFrame | None = None, columns: Sequence[str] | None = None) -> pl.DataFrame:
        if kept := self._kept(table):
            return kept.rows(where, columns)
        if (whole := self._in_memory.get(table)) is None:
            self._wait(table)
            return super().rows(table, where, columns)
        rows = whole[list(columns or whole.columns)]
        if where is None:
            return rows
        if where.width == 1:  # Unlike a join, this copies nothing where whole chunks are kept.
            return rows.filter(whole[where.columns[0]].is_in(where.to_series().implode()))
        return whole.join(where, on=where.columns, how="semi")[rows.columns]

    def batches(self, table: str, where: pl.DataFrame | None, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        from ukg.system.batches import BATCH_ROWS, batches_of

        if where is not None or table in self._in_memory or self._kept(table):
            return iter(batches_of(self.rows(table, where, columns), BATCH_ROWS))
        self._wait(table)
        return super().batches(table, where, columns)

    def scratch(self, name: str) -> Table | None:
        """A table of the Memory that is in no file, if it has been made."""
        return self._memory.scratch.get(name) if self._memory else None

    def derived(self, table: str, make: Callable[[Graph], Made]) -> Made:
        """`make(self)`. With a Memory, it is made again only once the table has changed."""
        if not (kept := self._kept(table)):
            return make(self)
        if kept.derived is None:
            kept.derived = make(self)
        return cast(Made, kept.derived)

    def replace(self, table: str, rows: pl.DataFrame, where: pl.DataFrame | None = None) -> None:
        """Put `rows` in place of those that `Graph.rows` gives for `where`.

        Replaced whole, a table with no file in `sql/tables/` takes its columns from `rows`.
        """
        if where is not None:
            self.delete(table, where)
            self.append(table, rows)
            return
        self._replaced.add(table)
        name = table.removeprefix("state.")
        if name in DECLARED_TABLES:
            self._write(table, f"drop table if exists {identifier(table)}")
            self._write(table, sql_text(f"tables/{name}"))
            self.append(table, rows)
        else:
            self._write(table, f"create or replace table {identifier(table)} as from given", given=rows)
        self._in_memory[table] = rows

    def forget_memory(self) -> None:
        """Before a rebuild, which reads little of what is kept, and needs every core."""
        if self._memory:
            self._memory = None
            self._execute("reset threads", {})

    def release(self, table: str) -> None:
        """Free the memory of a table that was replaced whole, and that this run will hardly read again."""
        self._in_memory.pop(table, None)

    def append(self, table: str, rows: pl.DataFrame) -> None:
        if not rows.is_empty():
            self._write(table, f"insert into {identifier(table)} by name from given", given=rows)
            if kept := self._kept(table):
                kept.append(rows)

    def delete(self, table: str, where: pl.DataFrame) -> None:
        kept = self._kept(table)
        if kept.delete(where) if kept else len(where):
            equal = " and ".join(f"stored.{key} = given.{key}" for key in map(identifier, where.columns))
            self._write(table, f"delete from {identifier(table)} stored using given where {equal}", given=where)

    def execute(self, sql: str, /, **bindings: Any) -> None:
        """Any other statement. It may change any table, so nothing is read from memory afterwards."""
        self._wait()
        self._in_memory.clear()
        self._memory = None
        vars(self).pop("_facts", None)
        self._execute(sql, bindings)

    def set_fact(self, name: str, value: str) -> None:
        if self.fact(name) != value:
            self._facts[name] = value
            sql = "insert or replace into state.facts values ($name, $value)"
            self._write("state.facts", sql, name=name, value=value)

    def publish(self, *, keep_previous: bool = False, compact: bool = False) -> None:
        """Put this in the original's place. Nothing can be read or written afterwards.

        `compact` rewrites the file whatever its size, which leaves no trace of deleted rows.
        """
        memory, facts = self._memory, self._facts
        self.execute("checkpoint graph")
        size, compact_size = self._file.stat().st_size, facts.get("compact_bytes")
        if compact or (compact_size and size > MOST_GROWTH * int(compact_size) + SLACK_BYTES):
            self._rewrite()
            compact_size = None
        if not compact_size:
            self._facts = facts
            self.set_fact("compact_bytes", str(self._file.stat().st_size))
            self.execute("checkpoint graph")
        self._detach()
        if self._flushed:
            self._flushed.result()
        flush(self._file)
        # Read-only, so that an analyst's client cannot leave a write-ahead log beside it.
        self._file.chmod(0o400)
        published = self._original
        if keep_previous and published.exists():
            link = self._file.with_name("next-previous.duckdb")
            link.hardlink_to(published)
            link.replace(self._project.previous_graph_file)
        elif memory and not compact:
            keep_spare(published, self._project.state / SPARE)
        published.with_suffix(".duckdb.wal").unlink(missing_ok=True)
        _replace(published, self._file)
        self._project.published_file.touch()
        flush(published.parent)
        if memory and not (self._project.state / SPILLED).exists():  # its connection would miss that folder
            memory.follow(facts, self._replaced)

    def _rewrite(self) -> None:
        self._file = self._file.with_name("next-compact.duckdb")
        attach(self._connection, self._file, "rewritten", STORAGE)
        self.execute("copy from database graph to rewritten")
        self.execute("checkpoint rewritten")
        self._detach()
        attach(self._connection, self._file, "graph", STORAGE)

    def _execute(self, sql: str, bindings: dict[str, Any]) -> None:
        with self._cursor(bindings) as (cursor, parameters):
            cursor.execute(sql, parameters).complete()

    def _write(self, table: str, sql: str, **bindings: Any) -> None:
        self._in_memory.pop(table, None)
        earlier = [write for written, write in self._writes if written == table]

        def write() -> None:
            if earlier:
                earlier[-1].result()
            self._execute(sql, bindings)

        self._writes.append((table, self._writer.submit(write)))

    def _wait(self, table: str | None = None) -> None:
        for written, write in self._writes:
            if table in (None, written):
                write.result()

    def _close(self) -> None:
        self._writer.shutdown(cancel_futures=True)
        self._flusher.shutdown()
        with suppress(duckdb.Error):  # it may have failed for good, as on a full disk
            self._detach()
        self._connection.close()

    def _detach(self) -> None:
        self._connection.execute("detach database if exists graph; detach database if exists rewritten").complete()


@contextmanager
def draft_graph(project: Project, source: Path | None = None) -> Iterator[Draft]:
    """A copy of the graph (or of `source`) to change, thrown away unless it is published.

    The caller holds the project.
    """
    project.require_graph()
    source = source or project.graph_file
    file = project.state / "next.duckdb"
    _remove_drafts(project)
    draft = Draft(project, source, file)
    try:
        draft._open()
        with explaining_damage(source):
            yield draft
    finally:
        draft._close()
        _remove_drafts(project)


def _remove_drafts(project: Project) -> None:
    for leftover in project.state.glob("next*.duckdb*"):
        if leftover.is_dir():
            shutil.rmtree(leftover)
        elif leftover.name != SPARE:  # which the next copy uses up
            leftover.unlink()


def _replace(old: Path, new: Path) -> None:
    """Freeing a large file takes a while, so that is left to a thread which has it open."""
    descriptors = [os.open(old, os.O_RDONLY)] if old.exists() else []
    try:
        new.replace(old)
    finally:
        for descriptor in descriptors:
            threading.Thread(target=os.close, args=[descriptor]).start()
