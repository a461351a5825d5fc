"""Reading the graph. Polars is imported only by those who ask for frames."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, wraps
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast
from weakref import WeakKeyDictionary

import duckdb

from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.settings import Settings
from ukg.settings.exports import YIELDING_TABLES
from ukg.system.database import attach, bind, borrowed_connection, connect, identifier, sql_text
from ukg.system.memory import machine_memory

from .cache import Cached, cached_tables, set_cache, stamp_of
from .calendar import frame_in_calendar, table_in_calendar, value_in_calendar
from .faults import damaged, explaining_damage, too_new

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa

FORMAT_VERSION = 2
# Cached tables, their indexes and profiles take about six times their file, and should leave half of the memory free.
LARGEST_CACHED_SHARE = 1 / 12
Made = TypeVar("Made")


class Graph:
    """In SQL, a frame among the bindings is a relation of that name, and any other value is `$name`."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection
        self.cached: Cached = {}

    @contextmanager
    def _cursor(self, bindings: dict[str, Any]) -> Iterator[tuple[duckdb.DuckDBPyConnection, dict[str, Any]]]:
        with self._connection.cursor() as cursor:
            cursor.execute("use graph").complete()
            yield cursor, bind(cursor, bindings)

    def _select(self, sql: str, bindings: dict[str, Any]) -> pl.DataFrame:
        with self._cursor(bindings) as (cursor, parameters):
            rows: pl.DataFrame = cursor.sql(sql, params=parameters or None).pl()
        return frame_in_calendar(rows)

    def query(self, sql: str, /, **bindings: Any) -> pl.DataFrame:
        return self._select(sql, bindings)

    def arrow(self, sql: str, /, **bindings: Any) -> pa.Table:
        """For a large result of the published graph that is to stay in memory."""
        with self._cursor(bindings) as (cursor, parameters):
            return table_in_calendar(cursor.sql(sql, params=parameters or None).to_arrow_table(batch_size=2**30))

    def fetch(self, sql: str, /, **bindings: Any) -> list[dict[str, Any]]:
        """A small result, as dictionaries."""
        with self._cursor(bindings) as (cursor, parameters):
            rows = cursor.execute(sql, parameters).fetchall()
            names = [column[0] for column in cursor.description or ()]
            kinds = [str(column[1]) for column in cursor.description or ()]
            return [dict(zip(names, map(value_in_calendar, row, kinds), strict=True)) for row in rows]

    def rows(self, table: str, where: pl.DataFrame | None = None, columns: Sequence[str] | None = None) -> pl.DataFrame:
        """The rows of a table that equal a row of `where` on its columns; all of them if it is None."""
        if table in self.cached:
            return self.cached[table].rows(where, columns)
        if self.fact("format_version") == "1" and table not in self.table_names():
            return _as_declared(table, columns)
        sql = selection(table, columns)
        if where is None:
            return self._select(sql, {})
        if where.is_empty():
            return self._select(f"{sql} limit 0", {})
        keys = ", ".join(map(identifier, where.columns))
        return self._select(f"{sql} semi join wanted using ({keys})", {"wanted": where})

    def batches(self, table: str, where: pl.DataFrame | None, columns: Sequence[str] | None) -> Iterator[pl.DataFrame]:
        """`rows`, with a whole table in parts, so that it is never in memory at once. There is at least one."""
        import polars as pl

        from ukg.system.batches import BATCH_ROWS, batches_of

        if where is not None:
            yield from batches_of(self.rows(table, where, columns), BATCH_ROWS)
            return
        with self._cursor({}) as (cursor, _):
            reader = cursor.sql(selection(table, columns)).to_arrow_reader(BATCH_ROWS)
            for batch in chain([next(reader, reader.schema.empty_table())], reader):
                yield frame_in_calendar(pl.DataFrame(batch))

    def derived(self, table: str, make: Callable[[Graph], Made]) -> Made:
        """`make(self)`. Of a cached table, it is made again only once that has changed."""
        if (cached := self.cached.get(table)) is None:
            return make(self)
        if cached.derived is None:
            cached.derived = make(self)
        return cast(Made, cached.derived)

    def table_names(self) -> list[str]:
        rows = self.fetch("select schema_name, table_name from duckdb_tables() where database_name = 'graph'")
        return [f"{row['schema_name']}.{row['table_name']}".removeprefix("main.") for row in rows]

    @property
    def is_current(self) -> bool:
        """False until a graph of format 1 is rebuilt. It lacks masters, families, lead matches and history."""
        return self.fact("views") is not None

    @property
    def tables(self) -> list[str]:
        """The public ones."""
        settings = self.settings
        later = set() if self.is_current else {*settings.activity_types, *YIELDING_TABLES} - {"attempts", "writes"}
        return [name for name in settings.tables if name in settings.entities or name not in later]

    def fact(self, name: str) -> str | None:
        """One of the single values in `state.facts`."""
        return self._facts.get(name)

    @cached_property
    def _facts(self) -> dict[str, str]:
        return {row["name"]: row["value"] for row in self.fetch("from state.facts")}

    @cached_property
    def settings(self) -> Settings:
        """The settings that this graph was built with, whatever `ukg.yaml` says now."""
        if (stored := self.fact("settings")) is None:
            raise UkgError("This project has had no run yet. Run `ukg run` first.")
        return Settings.model_validate_json(stored)


def once_a_graph(make: Callable[[Graph], Made]) -> Callable[[Graph], Made]:
    """Unlike `functools.cache`, this does not keep the graph open."""
    made = WeakKeyDictionary[Graph, Made]()

    @wraps(make)
    def remembered(graph: Graph) -> Made:
        if graph not in made:
            made[graph] = make(graph)
        return made[graph]

    return remembered


def selection(table: str, columns: Sequence[str] | None) -> str:
    return f"select {', '.join(map(identifier, columns)) if columns else '*'} from {identifier(table)}"


def _as_declared(table: str, columns: Sequence[str] | None) -> pl.DataFrame:
    """A table that an earlier format lacks has no rows."""
    name = table.removeprefix("state.")
    with connect() as connection:
        connection.execute(f"create schema state; {sql_text(f'tables/{name}')}").complete()
        rows: pl.DataFrame = connection.sql(f"from {identifier(table)}").pl()
    return rows.select(columns or rows.columns)


@contextmanager
def read_graph(project: Project, file: Path | None = None) -> Iterator[Graph]:
    """The published graph as it is now. A run that ends meanwhile does not change what is read."""
    file = file or project.graph_file
    if (stamp := stamp_of(file)) is None:
        raise UkgError("This project has no graph yet. Run `ukg run` first.")
    with borrowed_connection() as connection:
        graph = Graph(connection)
        try:
            attach(connection, file, "graph", "read_only")
            version = int(graph.fact("format_version") or "")
        except (duckdb.Error, ValueError) as error:
            if "Conflicting lock" in str(error):
                raise UkgError(
                    f"Another program has {file} open for writing. Close it, or open the file read-only."
                ) from None
            if cause := re.search("Too many open files|Permission denied|Out of Memory", str(error)):
                raise UkgError(f"{file} cannot be opened ({cause[0].lower()}). It is unchanged.") from error
            raise damaged(file) from error
        if version > FORMAT_VERSION:
            raise too_new(file, version, FORMAT_VERSION)
        if stamp == stamp_of(file):  # or it was replaced while it was being opened
            graph.cached = cached_tables(file, stamp)
        with explaining_damage(file):
            yield graph


def cache_graph(project: Project) -> None:
    """Load the published graph's tables, if they fit. Drafts of this process then keep the cache up to date."""
    from .indexed import IndexedTable

    stamp = stamp_of(file := project.graph_file)
    if stamp and stamp[-1] < LARGEST_CACHED_SHARE * machine_memory() and not cached_tables(file, stamp):
        set_cache(file, None, {})  # frees the outdated tables first
        with read_graph(project) as graph:
            names = set(graph.table_names()) - {"state.facts"}
            set_cache(file, stamp, {name: IndexedTable.of(graph.arrow(f"from {identifier(name)}")) for name in names})
