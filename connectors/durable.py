"""Writing files that are whole, or absent, after a crash."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

import polars as pl

# The folder of a load that can be resumed, and the mark in it of one that need not be.
LOADING, FINISHED = "loading", "finished.json"


def flush(path: Path) -> None:
    """Put a file, or a folder's list of files, on the disk."""
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_json(path: Path, content: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    draft.write_text(json.dumps(content))
    flush(draft)
    draft.replace(path)
    flush(path.parent)


def write_frame(path: Path, frame: pl.DataFrame) -> None:
    """Whole once the JSON that names it is written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as stream:
        frame.write_parquet(stream, compression="lz4", statistics=False)
    flush(path)


def remove_finished_load(workspace: Path) -> None:
    if (workspace / LOADING / FINISHED).exists():
        shutil.rmtree(workspace / LOADING)
