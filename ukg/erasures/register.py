"""`erasures.json`: keyed hashes of record keys and personal e-mail addresses, and never of a name."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl
from filelock import FileLock
from pydantic import BaseModel, Field

from ukg.connectors import write_json
from ukg.errors import UkgError
from ukg.frames import in_duckdb
from ukg.kinds.email import form
from ukg.project import Project
from ukg.store import Graph, damaged, too_new

FORMAT_VERSION = 1
# What a record or an activity can be marked as.
ERASED = "erased"
SPARED = "spared"  # it is somebody else's, although it holds an erased address or ID
BLANK = "blank:"  # and then a column, which named an erased person


def erasures_file(project: Project) -> Path:
    return project.state / "erasures.json"


class Erasures(BaseModel):
    format: int = FORMAT_VERSION
    key: str = Field(default_factory=lambda: secrets.token_hex(32), pattern="^[0-9a-f]{64}$")
    addresses: set[str] = set()
    # By source and mark. The hashes leave the source's name out, so that it can be renamed.
    marks: dict[str, dict[str, set[str]]] = {}

    @classmethod
    def load(cls, project: Project) -> "Erasures":
        if not (file := erasures_file(project)).exists():
            return cls()
        try:
            stored = json.loads(file.read_bytes())
            if stored["format"] > FORMAT_VERSION:
                raise too_new(file, stored["format"], FORMAT_VERSION)
            return cls(key=stored["key"], addresses=stored["addresses"], marks=stored["marks"])
        except (ValueError, LookupError, TypeError):
            raise damaged(file) from None

    def mark(self, source: str, mark: str, keys: pl.DataFrame) -> None:
        """`keys` has two columns: a type and an ID."""
        if len(keys):
            self.marks.setdefault(source, {}).setdefault(mark, set()).update(self._of_keys(keys))

    def has_mark(self, source: str, mark: str, keys: pl.DataFrame) -> pl.Series:
        if not (marked := self.marks.get(source, {}).get(mark)):
            return pl.repeat(False, len(keys), eager=True)
        return self._of_keys(keys).is_in(list(marked)).fill_null(False)

    def add_addresses(self, addresses: pl.Series) -> None:
        self.addresses.update(self._of_addresses(addresses))

    def has_address(self, addresses: pl.Series) -> pl.Series:
        return self._of_addresses(addresses).is_in(list(self.addresses))

    def rename_source(self, old: str, new: str) -> None:
        for mark, hashes in self.marks.pop(old, {}).items():
            self.marks.setdefault(new, {}).setdefault(mark, set()).update(hashes)

    def _of_keys(self, keys: pl.DataFrame) -> pl.Series:
        return self._hashes(keys.select(pl.concat_str(pl.all(), separator=":")).to_series())

    def _of_addresses(self, addresses: pl.Series) -> pl.Series:
        return self._hashes(form(addresses.str.to_lowercase()))

    def _hashes(self, texts: pl.Series) -> pl.Series:
        return in_duckdb(f"sha256('{self.key}' || value)", texts)


@contextmanager
def editing_erasures(project: Project, *, save: bool = True) -> Iterator[Erasures]:
    """It has a lock of its own, since a stream adds to it without holding the project."""
    with FileLock(project.state / "erasures.lock"):
        erasures = Erasures.load(project)
        before = erasures.model_copy(deep=True)
        yield erasures
        if save and erasures != before:
            write_json(erasures_file(project), erasures.model_dump(mode="json"))


def require_erasures(project: Project, graph: Graph) -> None:
    """Going on without them would quietly bring erased people back."""
    if not erasures_file(project).exists() and graph.fetch("from runs where kind = 'erase' limit 1"):
        raise UkgError(
            f"{erasures_file(project)} is missing, and a run would bring erased people back. "
            "Nothing was changed. Bring it back with `ukg restore`."
        )
