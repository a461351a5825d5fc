"""`stream.sqlite`: the only copy of streamed records. It is apart from the graph, so a rollback spares it."""

import io
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

import polars as pl

from ukg.model.project import Project
from ukg.store.sqlite import Database

SCHEMA = files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
TABLES = ("sources", "records", "events", "histories")
RECORDS = pl.Schema(dict.fromkeys(["entity_type", "source_id", "json"], pl.String))


def log_file(project: Project) -> Path:
    return project.state / "stream.sqlite"


class Log:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def positions(self) -> dict[str, int]:
        return dict(self.connection.execute("select source, position from sources"))

    def advance(self, source: str) -> int:
        """Call it with every change, so that the next build reads the source."""
        [(position,)] = self.connection.execute(
            "insert into sources values (?, 1) on conflict do update set position = position + 1 returning position",
            (source,),
        )
        return int(position)

    def put_records(self, source: str, position: int, records: pl.DataFrame) -> None:
        self.connection.executemany(
            "insert or replace into records (entity_type, source_id, json, source, position) values (?, ?, ?, ?, ?)",
            ((*row, source, position) for row in records.select(RECORDS.names()).iter_rows()),
        )

    def remove_records(self, source: str, records: pl.DataFrame) -> None:
        """Leaves no mark, so a `file` source's rows leave the graph only with a full run."""
        self.connection.executemany(
            "delete from records where entity_type = ? and source_id = ? and source = ?",
            ((*row, source) for row in records.select("entity_type", "source_id").iter_rows()),
        )

    def records(self, source: str, after: int = 0) -> pl.DataFrame:
        """Those that changed after a position, the oldest change first."""
        rows = self.connection.execute(
            "select entity_type, source_id, json from records where source = ? and position > ? order by position",
            (source, after),
        )
        return pl.DataFrame(rows.fetchall(), RECORDS, orient="row")

    def lines_of(self, source: str, source_ids: Iterable[str]) -> dict[str, str]:
        return dict(
            self.connection.execute(
                "select source_id, json from records where source = ? and json is not null "
                "and source_id in (select value from json_each(?))",
                (source, json.dumps(list(source_ids))),
            )
        )

    def forget_deletions(self, source: str, position: int) -> None:
        """Of a `file` source, up to a position that every graph has reached."""
        self.connection.execute(
            "delete from records where source = ? and position <= ? and json is null", (source, position)
        )

    def add_events(self, source: str, lines: Iterable[str]) -> None:
        self.connection.executemany(
            "insert into events (source, json) values (?, ?)", ((source, line) for line in lines)
        )

    def count_events(self, source: str) -> int:
        [(count,)] = self.connection.execute("select count(*) from events where source = ?", (source,))
        return int(count)

    def events(self, source: str) -> list[str]:
        rows = self.connection.execute("select json from events where source = ? order by event", (source,))
        return [line for (line,) in rows]

    def history(self, source: str) -> dict[str, pl.DataFrame]:
        rows = self.connection.execute("select name, parquet from histories where source = ?", (source,))
        return {name: pl.read_parquet(parquet) for name, parquet in rows}

    def replace_events(self, source: str, history: Mapping[str, pl.DataFrame]) -> None:
        """Put `history` in place of the source's events and its earlier history."""
        self.connection.execute("delete from events where source = ?", (source,))
        for name, frame in history.items():
            frame.write_parquet(parquet := io.BytesIO(), compression="lz4", statistics=False)
            self.connection.execute(
                "insert or replace into histories values (?, ?, ?)", (source, name, parquet.getbuffer())
            )

    def rename_source(self, old: str, new: str) -> None:
        for table in TABLES:
            self.connection.execute(f"update {table} set source = ? where source = ?", (new, old))

    def forget_source(self, source: str) -> None:
        for table in TABLES:
            self.connection.execute(f"delete from {table} where source = ?", (source,))


@contextmanager
def open_log(project: Project, *, write: bool = False) -> Iterator[Log]:
    """The log, in one transaction."""
    if write:
        project.create_state()
    with Database(log_file(project), SCHEMA).transaction(write=write) as connection:
        yield Log(connection)


JSON_TEXT = r'"(?:[^"\\]|\\.)*"'
