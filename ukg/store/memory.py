"""A process that builds again and again keeps the tables, so that a delta scans none of them.

The file stays the truth: every write goes there too, and what is kept is dropped once another process
publishes, or a draft is thrown away. Only the holder of the project may use it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from ukg.model.project import Project
from ukg.system.database import identifier

from .graph import Graph, connect_for_drafts, read_graph

if TYPE_CHECKING:
    import polars as pl

    from .table import Table

# The tables, their indexes and the profiles take about six times their file, and should leave half of the memory free.
LARGEST_SHARE = 1 / 12
Stamp = tuple[int, int, int]


def stamp_of(file: Path) -> Stamp | None:
    """Differs once another file has been put in this one's place. None if there is none."""
    try:
        status = file.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


class Memory(Graph):
    """The published graph. Each table is loaded when `rows` first asks for it; SQL goes to the file."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._tables: dict[str, Table] = {}
        self.is_loaded = False
        self.scratch: dict[str, Table] = {}  # made from the other tables, and kept up to date by those who use them
        self.stamp = stamp_of(project.graph_file)
        # For one draft after another, since starting DuckDB takes a while.
        self.connection = connect_for_drafts(project)
        self.connection.execute("set threads = 1").complete()  # the writes are small, and the build needs the cores
        self.published: tuple[Stamp | None, dict[str, Table]] = None, {}  # which no draft changes
        with read_graph(project) as graph:
            self._facts = graph._facts
            self.names = _table_names(graph)

    @contextmanager
    def _cursor(self, bindings: dict[str, Any]) -> Iterator[tuple[duckdb.DuckDBPyConnection, dict[str, Any]]]:
        with read_graph(self._project) as graph, graph._cursor(bindings) as opened:
            yield opened

    def rows(self, table: str, where: pl.DataFrame | None = None, columns: Sequence[str] | None = None) -> pl.DataFrame:
        if table not in self.names:
            return super().rows(table, where, columns)
        return self.table(table).rows(where, columns)

    def table(self, name: str) -> Table:
        from .table import Table

        if name not in self._tables:
            with self._cursor({}) as (cursor, _):
                self._tables[name] = Table(cursor.sql(f"from {identifier(name)}").to_arrow_table())
        return self._tables[name]

    def load(self) -> None:
        for name in self.names:
            self.table(name).index_keys()
        self.is_loaded = True

    def keep_scratch(self, name: str, rows: pl.DataFrame) -> None:
        from .table import Table

        self.scratch[name] = Table(rows.to_arrow())
        self.scratch[name].index_keys()

    def follow(self, facts: dict[str, str], replaced: set[str]) -> None:
        """A draft that wrote here has been published. Tables that it replaced whole are loaded again."""
        if facts.get("settings") != self._facts.get("settings"):
            vars(self).pop("settings", None)
        self._facts = facts
        for name in replaced:
            self._tables.pop(name, None)
        self.stamp = stamp_of(self._project.graph_file)
        self.published = self.stamp, {name: copy(table) for name, table in self._tables.items()}


class Remembered(Graph):
    """A published graph, some of whose tables are in memory."""

    def __init__(self, graph: Graph, tables: dict[str, Table]) -> None:
        super().__init__(graph._connection)
        self._facts, self._tables = graph._facts, tables

    def rows(self, table: str, where: pl.DataFrame | None = None, columns: Sequence[str] | None = None) -> pl.DataFrame:
        if table in self._tables:
            return self._tables[table].rows(where, columns)
        return super().rows(table, where, columns)


_kept: dict[Project, Memory | None] = {}


def keep_tables(project: Project) -> None:
    """From now on, this process's builds of the project use and keep a Memory."""
    _kept.setdefault(project, None)


def memory_of(project: Project) -> Memory | None:
    """None unless the process keeps tables, and there is a graph that fits."""
    if project not in _kept:
        return None
    memory, stamp = _kept[project], stamp_of(project.graph_file)
    if memory is None or stamp is None or memory.stamp != stamp:
        import psutil

        fits = stamp is not None and stamp[-1] < LARGEST_SHARE * psutil.virtual_memory().total
        memory = _kept[project] = Memory(project) if fits else None
    return memory


def is_loaded(project: Project) -> bool:
    """Whether this process has loaded the published graph whole. It need not hold the project to ask."""
    memory = _kept.get(project)
    return memory is not None and memory.is_loaded and memory.stamp in (None, stamp_of(project.graph_file))


@contextmanager
def recall_graph(project: Project) -> Iterator[Graph]:
    """`read_graph` for the holder of the project, from memory where that is kept."""
    if memory := memory_of(project):
        yield memory
    else:
        with read_graph(project) as graph:
            yield graph


@contextmanager
def read_remembered(project: Project) -> Iterator[Graph]:
    """`read_graph`, from memory if this process published the graph. Any thread may use it, also during a build."""
    memory = _kept.get(project)
    stamp, tables = memory.published if memory else (None, {})
    with read_graph(project) as graph:
        yield Remembered(graph, tables) if stamp == stamp_of(project.graph_file) else graph


def _table_names(graph: Graph) -> set[str]:
    rows = graph.fetch("select schema_name, table_name from duckdb_tables() where database_name = 'graph'")
    names = {f"{row['schema_name']}.{row['table_name']}".removeprefix("main.") for row in rows}
    return names - {"state.facts"}
