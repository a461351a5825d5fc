"""The SQLite files beside the graph, which hold what no source can give again."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from ukg.errors import UkgError

from .faults import damaged, too_new


@dataclass(frozen=True)
class Database:
    file: Path
    schema: str
    migrations: Sequence[str] = ()  # the first leads from format 1 to format 2

    @property
    def format_version(self) -> int:
        return len(self.migrations) + 1

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[sqlite3.Connection]:
        """Writers take turns, and what they write is on disk when the block ends."""
        with _explaining(self.file):
            if write and not self.file.exists():
                self._create()
            # Until the first write there is no file, and readers see empty tables.
            with closing(self._connect(write) if self.file.exists() else self._empty(":memory:")) as connection:
                connection.execute("begin immediate" if write else "begin")
                self._migrate(connection)
                yield connection
                connection.commit()

    def _connect(self, write: bool) -> sqlite3.Connection:
        connection = _open(self.file)
        version = _version(connection)
        if not 0 < version <= self.format_version:
            connection.close()
            raise too_new(self.file, version, self.format_version) if version > 0 else damaged(self.file)
        if version < self.format_version and not write:  # A reader changes nothing, so it migrates a copy.
            with closing(connection) as stored:
                stored.backup(connection := sqlite3.connect(":memory:", isolation_level=None))
        connection.executescript("pragma synchronous = full; pragma foreign_keys = on; pragma secure_delete = on")
        return connection

    def _migrate(self, connection: sqlite3.Connection) -> None:
        for migration in self.migrations[_version(connection) - 1 :]:
            for statement in (*migration.split(";"), f"pragma user_version = {self.format_version}"):
                connection.execute(statement)

    def _empty(self, place: Path | str) -> sqlite3.Connection:
        connection = sqlite3.connect(place, isolation_level=None)
        connection.executescript(f"begin; {self.schema}; pragma user_version = {self.format_version}; commit")
        return connection

    def _create(self) -> None:
        """Made aside and renamed, so that nobody meets the file without its tables."""
        with FileLock(self.file.with_suffix(".lock")):
            if not self.file.exists():
                empty = self.file.with_suffix(".new")
                empty.unlink(missing_ok=True)
                empty.touch(mode=0o600)
                with closing(self._empty(empty)) as connection:
                    connection.execute("pragma journal_mode = wal")
                empty.replace(self.file)


def _open(file: Path) -> sqlite3.Connection:
    """In a read-only folder, SQLite cannot make the files by which it watches for writers, unless one has made them."""
    is_frozen = not os.access(file.parent, os.W_OK) and not Path(f"{file}-wal").exists()
    return sqlite3.connect(
        file.absolute().as_uri() + "?immutable=1" * is_frozen, timeout=60, isolation_level=None, uri=True
    )


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("pragma user_version").fetchone()[0])


@contextmanager
def _explaining(file: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        is_disk = error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR"))
        remedy = "The disk has no room, or is failing. Free some space, then try again." if is_disk else "Try again."
        raise UkgError(f"{file} cannot be used ({error}). It is unchanged. {remedy}") from error
    except sqlite3.DatabaseError as error:
        raise damaged(file) from error


def copy_database(file: Path, target: Path) -> None:
    """As of one moment, while others go on writing."""
    with (
        _explaining(file),
        closing(_open(file)) as given,
        closing(sqlite3.connect(target, timeout=60)) as copy,
    ):
        given.backup(copy)


def rewrite_database(file: Path) -> None:
    """Leave no trace of deleted rows, in free pages or in the write-ahead log."""
    if not file.exists():
        return
    with _explaining(file), closing(sqlite3.connect(file, timeout=60, isolation_level=None)) as connection:
        connection.executescript("pragma temp_store = memory; vacuum")
        [(is_busy, _, _)] = connection.execute("pragma wal_checkpoint(truncate)")
    if is_busy:
        raise UkgError(f"Another program keeps {file} open, so it cannot be rewritten. Close that program.")
