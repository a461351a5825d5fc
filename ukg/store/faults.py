"""A full disk and a damaged file, which DuckDB, Polars, SQLite and Python each report in their own way."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from ukg.errors import UkgError

NO_ROOM = re.compile("No space left on device|quota exceeded|File too large|database or disk is full")
CORRUPTION = re.compile("Corrupt|checksum|Could not read (all|enough) bytes|Serialization Error")


def damaged(file: Path) -> UkgError:
    return UkgError(f"{file} is damaged, and was left untouched. Bring back a copy with `ukg restore`.")


def too_new(file: Path, version: int, readable: int) -> UkgError:
    return UkgError(
        f"{file} has format {version}, and this ukg reads up to {readable}. It was left untouched. Upgrade ukg."
    )


@contextmanager
def explaining_full_disk(folder: Path) -> Iterator[None]:
    try:
        yield
    except UkgError:
        raise
    except Exception as error:
        if not (found := NO_ROOM.search(str(error))):
            raise
        raise UkgError(
            f"There is no room to write in {folder} ({found[0].lower()}). The graph is whole, and no decision "
            "is lost. Free about as much as that folder holds, then give the command again."
        ) from error


@contextmanager
def explaining_damage(file: Path) -> Iterator[None]:
    """DuckDB checks each block only when a query reads it."""
    try:
        yield
    except duckdb.Error as error:
        if not CORRUPTION.search(str(error)):
            raise
        raise damaged(file) from error
