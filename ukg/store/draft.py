"""Changing the graph: all of it takes effect at once, or none of it."""

from __future__ import annotations

import os
import shutil
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from ukg.project import Project

from .graph import FORMAT_VERSION, SQL, Graph, attach, connect, identifier, read_graph, sql_text

if TYPE_CHECKING:
    import polars as pl

# Older DuckDB clients can then read the file too.
STORAGE = "storage_version 'v1.4.0'"
DECLARED_TABLES = sorted(file.name.removesuffix(".sql") for file in (SQL / "tables").iterdir())


class Draft(Graph):
    """A private copy of the graph.

    Writes go on in the background while the next step computes, and a table that was replaced whole
    is read back from memory. Reads always see earlier writes.
    """

    def __init__(self, project: Project, file: Path, connection: duckdb.DuckDBPyConnection) -> None:
        super().__init__(connection)
        self._project = project
        self._file = file
        self._writer = ThreadPoolExecutor(1)
        self._writes: list[tuple[str, Future[None]]] = []
        self._in_memory: dict[str, pl.DataFrame] = {}

    def query(self, sql: str, /, **bindings: Any) -> pl.DataFrame:
        self._wait()
        return super().query(sql, **bindings)

    def fetch(self, sql: str, /, **bindings: Any) -> list[dict[str, Any]]:
        self._wait()
        return super().fetch(sql, **bindings)

    def rows(
        self, table: str, where: pl.DataFrame | None = None, columns: Sequence[str] | None = None
    ) -> pl.DataFrame:
        if (whole := self._in_memory.get(table)) is None:
            self._wait(table)
            return super().rows(table, where, columns)
        rows = whole.lazy()
        if where is not None:
            rows = rows.join(where.lazy(), on=where.columns, how="semi")
        return rows.select(columns or whole.columns).collect()

    def replace(self, table: str, rows: pl.DataFrame, where: pl.DataFrame | None = None) -> None:
        """Put `rows` in place of those that `Graph.rows` gives for `where`.

        Replaced whole, a table with no file in `sql/tables/` takes its columns from `rows`.
        """
        if where is not None:
            self.delete(table, where)
            self.append(table, rows)
            return
        name = table.removeprefix("state.")
        if name in DECLARED_TABLES:
            self._write(table, f"drop table {identifier(table)}")
            self._write(table, sql_text(f"tables/{name}"))
            self.append(table, rows)
        else:
            self._write(table, f"create or replace table {identifier(table)} as from given", given=rows)
        self._in_memory[table] = rows

    def append(self, table: str, rows: pl.DataFrame) -> None:
        if not rows.is_empty():
            self._write(table, f"insert into {identifier(table)} by name from given", given=rows)

    def delete(self, table: str, where: pl.DataFrame) -> None:
        if not where.is_empty():
            equal = " and ".join(f"stored.{key} = given.{key}" for key in map(identifier, where.columns))
            self._write(
                table, f"delete from {identifier(table)} stored using given where {equal}", given=where
            )

    def execute(self, sql: str, /, **bindings: Any) -> None:
        """Any other statement. It may change any table, so nothing is read from memory afterwards."""
        self._wait()
        self._in_memory.clear()
        self._execute(sql, bindings)

    def set_fact(self, name: str, value: str) -> None:
        self._execute(
            "insert or replace into state.facts values ($name, $value)", {"name": name, "value": value}
        )

    def publish(self, *, keep_previous: bool = False) -> None:
        """Make this the project's graph. Nothing can be read or written afterwards."""
        self.execute("checkpoint graph")
        self._connection.close()
        _flush(self._file)
        # Read-only, so that an analyst's client cannot leave a write-ahead log beside it.
        self._file.chmod(0o400)
        published = self._project.graph_file
        if keep_previous and published.exists():
            link = self._file.with_name("next-previous.duckdb")
            link.hardlink_to(published)
            link.replace(self._project.previous_graph_file)
        published.with_suffix(".duckdb.wal").unlink(missing_ok=True)
        self._file.replace(published)
        _flush(published.parent)

    def _execute(self, sql: str, bindings: dict[str, Any]) -> None:
        with self._cursor(bindings) as (cursor, parameters):
            cursor.execute(sql, parameters).complete()

    def _write(self, table: str, sql: str, **bindings: Any) -> None:
        self._in_memory.pop(table, None)
        self._writes.append((table, self._writer.submit(self._execute, sql, bindings)))

    def _wait(self, table: str | None = None) -> None:
        for written, write in self._writes:
            if table in (None, written):
                write.result()

    def _close(self) -> None:
        self._writer.shutdown(cancel_futures=True)
        self._connection.close()


@contextmanager
def draft_graph(project: Project, source: Path | None = None, *, compact: bool = False) -> Iterator[Draft]:
    """A copy of the graph (or of `source`) to change, thrown away unless it is published.

    The caller holds the project. `compact` rewrites the rows instead of copying the file, which
    leaves no trace of deleted ones.
    """
    source = source or project.graph_file
    file = project.state / "next.duckdb"
    _remove_drafts(project)
    connection = connect()
    draft = Draft(project, file, connection)
    try:
        copy: Callable[[Project, Path, Path], None] = _rewrite if compact else _copy
        if source.exists():
            copy(project, source, file)
        attach(connection, file, "graph", STORAGE)
        if not source.exists():
            draft.execute("create schema state")
            for name in DECLARED_TABLES:
                draft.execute(sql_text(f"tables/{name}"))
            draft.set_fact("format_version", str(FORMAT_VERSION))
            draft.set_fact("store_id", str(uuid.uuid4()))
        yield draft
    finally:
        draft._close()
        _remove_drafts(project)


def _copy(project: Project, source: Path, file: Path) -> None:
    with read_graph(project, source):  # refuses a damaged or newer store
        shutil.copyfile(source, file)


def _rewrite(project: Project, source: Path, file: Path) -> None:
    with read_graph(project, source) as graph:
        attach(graph._connection, file, "rewritten", STORAGE)
        graph.fetch("copy from database graph to rewritten")
        graph.fetch("checkpoint rewritten")


def _remove_drafts(project: Project) -> None:
    for leftover in project.state.glob("next*.duckdb*"):
        if leftover.is_dir():
            shutil.rmtree(leftover)
        else:
            leftover.unlink()


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
