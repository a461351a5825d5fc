"""Changing the graph: all of it takes effect at once, or none of it."""

from __future__ import annotations

import os
import shutil
import threading
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import duckdb

from ukg.model.project import Project
from ukg.model.tables import Frames
from ukg.system.database import SQL, attach, connect, identifier, sql_text
from ukg.system.local import flush
from ukg.system.memory import is_short, memory_limit, spill_each, without_empty_columns

from .cache import set_cache, stamp_of
from .copying import copy_graph, keep_for_reuse
from .faults import explaining_damage
from .graph import FORMAT_VERSION, Graph, read_graph

if TYPE_CHECKING:
    import polars as pl

# Older DuckDB clients can then read the file too.
STORAGE = "storage_version 'v1.4.0'"
UNLOGGED = "recovery_mode 'no_wal_writes'"  # a draft is never recovered
THREAD_BYTES = 200_000_000  # or DuckDB would keep all that it writes, beside the frames that it came from
MOST_THREADS = 4
# DuckDB keeps deleted rows and free blocks, so the file is rewritten once it has grown by this much.
MOST_GROWTH, SLACK_BYTES = 1.5, 4 << 20
# Up to these sizes, reading a table whole costs less than a query for each few rows of it.
SMALL_BYTES, SMALL_ROWS = 16 << 20, 20_000
REUSABLE = "reusable.duckdb"
WRITERS = 2  # DuckDB compresses a batch on one core
DECLARED_TABLES = sorted(file.name.removesuffix(".sql") for file in (SQL / "tables").iterdir())


class Write(NamedTuple):
    table: str
    future: Future[None]
    is_batch: bool


class Draft(Graph):
    """A private copy of the graph.

    Writes go on in the background while the next step computes, and reads always see earlier writes. A table that
    is cached, small or was replaced whole is read from memory without waiting for them.
    """

    def __init__(self, project: Project, original: Path, file: Path) -> None:
        super().__init__(connect())
        self._project = project
        self._original = original
        self._file = file
        self._writer = ThreadPoolExecutor(WRITERS)
        self._writes: list[Write] = []
        self._frames: dict[str, pl.DataFrame] = {}
        self._is_small = (stamp_of(original) or (0,))[-1] < SMALL_BYTES
        self._threads = min(max(os.cpu_count() or 2, 2), MOST_THREADS, memory_limit() // (8 * THREAD_BYTES) or 1)
        self._flusher = ThreadPoolExecutor(1)
        self._flushed: Future[None] | None = None

    def _open(self) -> None:
        # What does not fit in memory would otherwise go to the current folder, which is not private.
        self._connection.execute("set temp_directory = ?", [f"{self._file}.tmp"]).complete()
        self._connection.execute(f"set memory_limit = '{self._threads * THREAD_BYTES}B'").complete()
        self._connection.execute(f"set threads = {self._threads}; set write_buffer_row_group_count = 1").complete()
        if not self._original.exists():
            self._opened = self._writer.submit(self._attach)
            self.execute(";".join(["create schema state", *(sql_text(f"tables/{name}") for name in DECLARED_TABLES)]))
            self.set_fact("format_version", str(FORMAT_VERSION))
            self.set_fact("store_id", str(uuid.uuid4()))
            return
        with read_graph(self._project, self._original) as graph:  # refuses a damaged or newer store
            self._facts, self.cached = graph._facts, dict(graph.cached)
            stored = graph.table_names() if graph.fact("format_version") != str(FORMAT_VERSION) else None
        if self.cached:
            self._connection.execute(
                "set threads = 1"
            ).complete()  # the writes are small, and the build needs the cores
        self._opened = self._writer.submit(self._copy)
        if stored is not None:
            self._migrate({table.removeprefix("state.") for table in stored})

    def _migrate(self, stored: set[str]) -> None:
        """Format 2 only adds tables. The rebuild that follows any upgrade fills those that are derived."""
        self.execute(";".join(sql_text(f"tables/{name}") for name in DECLARED_TABLES if name not in stored))
        self.set_fact("format_version", str(FORMAT_VERSION))
        self.set_fact("history_from", str(self.fetch("select coalesce(max(run), 0) as run from runs")[0]["run"]))

    def _copy(self) -> None:
        copy_graph(self._original, self._file, self._project.state / REUSABLE)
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

    def query(self, sql: str, /, **bindings: Any) -> pl.DataFrame:
        self._wait()
        return super().query(sql, **bindings)

    def fetch(self, sql: str, /, **bindings: Any) -> list[dict[str, Any]]:
        self._wait()
        return super().fetch(sql, **bindings)

    def rows(self, table: str, where: pl.DataFrame | None = None, columns: Sequence[str] | None = None) -> pl.DataFrame:
        import polars as pl

        if table in self.cached:
            return super().rows(table, where, columns)
        if (whole := self._frames.get(table)) is None:
            self._wait(table)
            if not self._is_small and where is None:
                return pl.concat(spill_each(super().batches(table, None, columns)))
            if not self._is_small:
                return super().rows(table, where, columns)
            whole = self._frames[table] = super().rows(table)
        return Frames({table: whole}).rows(table, where, columns)

    def batches(self, table: str, where: pl.DataFrame | None, columns: Sequence[str] | None) -> Iterator[pl.DataFrame]:
        from ukg.system.batches import BATCH_ROWS, batches_of

        if where is not None or table in self._frames:
            return iter(batches_of(self.rows(table, where, columns), BATCH_ROWS))
        self._wait(table)
        return super().batches(table, where, columns)

    def replace(self, table: str, rows: pl.DataFrame, where: pl.DataFrame | None = None) -> None:
        """Put `rows` in place of those that `Graph.rows` gives for `where`.

        Replaced whole, a table with no file in `sql/tables/` takes its columns from `rows`.
        """
        if where is not None:
            self.delete(table, where)
            self.append(table, rows)
            return
        if table.removeprefix("state.") in DECLARED_TABLES:
            self.clear(table)
            self.append(table, rows)
        else:
            self._write(table, f"create or replace table {identifier(table)} as from given", given=rows)
            self.cached.pop(table, None)
        if table not in self.cached:
            self._frames[table] = rows

    def clear(self, *tables: str) -> None:
        """Make tables afresh from their files in `sql/tables/`."""
        for table in tables:
            definition = sql_text(f"tables/{table.removeprefix('state.')}")
            self._write(table, f"drop table if exists {identifier(table)};\n{definition}")
            if table in self.cached:
                self.cached[table] = self.cached[table].minus(None)

    def append(self, table: str, rows: pl.DataFrame) -> None:
        if not rows.is_empty():
            # DuckDB fills an empty column more quickly than it reads one.
            self._write(table, f"insert into {identifier(table)} by name from given", given=without_empty_columns(rows))
            if table in self.cached:
                self.cached[table] = self.cached[table].plus(rows)

    def delete(self, table: str, where: pl.DataFrame) -> None:
        if cached := self.cached.get(table):
            self.cached[table] = cached.minus(where)
            if self.cached[table] is cached:
                return
        if len(where):
            equal = " and ".join(f"stored.{key} = given.{key}" for key in map(identifier, where.columns))
            self._write(table, f"delete from {identifier(table)} stored using given where {equal}", given=where)

    def release(self, table: str) -> None:
        """Free the memory of a table that was replaced whole, and that this run will hardly read again."""
        self._frames.pop(table, None)

    def drop_cache(self) -> None:
        """Before a rebuild, which reads little of what is cached, and needs the memory and every core."""
        if self.cached:
            self.cached = {}
            set_cache(self._original, None, {})
            self._execute(f"set threads = {self._threads}", {})

    def execute(self, sql: str, /, **bindings: Any) -> None:
        """Any other statement. It may change any table, so nothing is read from memory afterwards."""
        self._wait()
        self._frames.clear()
        self.cached, self._is_small = {}, self._is_small and not bindings  # it may load files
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
        cached, facts = self.cached, self._facts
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
        published, previous = self._original, self._project.previous_graph_file
        if not compact:
            keep_for_reuse(previous if keep_previous else published, self._project.state / REUSABLE)
        if keep_previous and published.exists():
            link = self._file.with_name("next-previous.duckdb")
            link.hardlink_to(published)
            link.replace(previous)
        published.with_suffix(".duckdb.wal").unlink(missing_ok=True)
        _replace(published, self._file)
        self._project.published_file.touch()
        flush(published.parent)
        set_cache(published, stamp_of(published), cached)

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
        self._frames.pop(table, None)
        is_large = len(bindings.get("given", ())) >= SMALL_ROWS
        self._is_small &= not is_large
        self._writes = [each for each in self._writes if not each.future.done() or each.future.exception()]
        # Large batches of one table are written side by side, and those that wait are kept few, since each is in memory.
        is_batch = is_large and sql.startswith("insert")
        if is_batch:
            batches = [each for each in self._writes if each.is_batch]
            while len(batches) >= (1 if is_short() else WRITERS):
                batches.pop(0).future.result()
        earlier = [each for each in self._writes if each.table == table and not (is_batch and each.is_batch)]

        def write() -> None:
            for each in earlier:
                each.future.result()
            self._execute(sql, bindings)

        self._writes.append(Write(table, self._writer.submit(write), is_batch))

    def _wait(self, table: str | None = None) -> None:
        for write in self._writes:
            if table in (None, write.table):
                write.future.result()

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
        else:
            leftover.unlink()


def _replace(old: Path, new: Path) -> None:
    """Freeing a large file takes a while, so that is left to a thread which has it open."""
    descriptors = [os.open(old, os.O_RDONLY)] if old.exists() else []
    try:
        new.replace(old)
    finally:
        for descriptor in descriptors:
            threading.Thread(target=os.close, args=[descriptor]).start()
