"""Extracts on disk: .ukg/extracts/SOURCE/VERSION/ holds Parquet files and the cursor that belongs to them."""

import json
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import polars as pl

from ukg.connectors import ACTIVITIES, ROW_GROUP, Extract, Snapshot, remove_finished_load, write_frame, write_json
from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.store import frame_in_calendar, too_new
from ukg.system.local import flush
from ukg.system.memory import spill_each

FORMAT_VERSION = 1
VERSION = re.compile("[0-9a-f]{32}")
PARTS = [part.name for part in fields(Extract)]


def source_folder(project: Project, source: str) -> Path:
    return project.state / "extracts" / source


@dataclass(frozen=True)
class Version:
    folder: Path

    @classmethod
    def create(cls, parent: Path, snapshot: Snapshot, settings_digest: str) -> "Version":
        version = cls(parent / uuid.uuid4().hex)
        for part in PARTS:
            write_frame(version.folder / f"{part}.parquet", getattr(snapshot.extract, part))
        for name, frame in snapshot.memory.items():
            write_frame(version.folder / f"memory.{name}.parquet", frame)
        version.describe(snapshot, settings_digest)
        for folder in (parent, parent.parent):
            flush(folder)
        return version

    def describe(self, snapshot: Snapshot, settings_digest: str) -> None:
        manifest = {"settings": settings_digest, "cursor": snapshot.cursor, "memory": list(snapshot.memory)}
        write_json(self.folder / "manifest.json", manifest | {"format": FORMAT_VERSION})

    def manifest(self) -> dict[str, Any]:
        with self._reading():
            manifest = dict(json.loads((self.folder / "manifest.json").read_bytes()))
            if manifest.get("format", FORMAT_VERSION) > FORMAT_VERSION:
                raise too_new(self.folder, manifest["format"], FORMAT_VERSION)
            return {name: manifest[name] for name in ("settings", "cursor", "memory")}

    def frame(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        with self._reading():
            stored = pl.scan_parquet(self.folder / f"{name}.parquet", glob=False).select(columns or pl.all())
            starts = range(0, stored.select(pl.len()).collect().item() or 1, ROW_GROUP)
            return pl.concat(spill_each(frame_in_calendar(stored.slice(at, ROW_GROUP).collect()) for at in starts))

    def extract(self, record_columns: list[str] | None = None) -> Extract:
        self.manifest()  # refuses a newer format
        parts = {part: self.frame(part, record_columns if part == "records" else None) for part in PARTS}
        # An earlier release stored fewer columns.
        return Extract(
            **parts | {"activities": pl.concat([ACTIVITIES.to_frame(), parts["activities"]], how="diagonal")}
        )

    def snapshot(self) -> Snapshot:
        manifest = self.manifest()
        memory = {name: self.frame(f"memory.{name}") for name in manifest["memory"]}
        return Snapshot(self.extract(), manifest["cursor"], memory)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, KeyError, TypeError, pl.exceptions.PolarsError):
            source = self.folder.parent.name
            raise UkgError(
                f"The stored extract of {source} is missing or damaged ({self.folder}). The graph is unchanged. "
                f"Restore it from a backup, or read the source afresh with `ukg run --full --allow-drop {source}`."
            ) from None


def load_extract(project: Project, source: str, version: str) -> Extract:
    return Version(source_folder(project, source) / version).extract()


def prune_extracts(project: Project, keep: set[tuple[str, str]]) -> None:
    """Remove every version but these (source, version) pairs."""
    for folder in (project.state / "extracts").glob("*/*"):
        if VERSION.fullmatch(folder.name) and (folder.parent.name, folder.name) not in keep:
            shutil.rmtree(folder)


def finish_loads(project: Project) -> None:
    """Once a graph holds the records of a whole load, its pages can go."""
    for folder in (project.state / "extracts").glob("*"):
        remove_finished_load(folder)
