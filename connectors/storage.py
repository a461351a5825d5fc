"""Writing files that are whole, or absent, after a crash."""

import json
import shutil
from pathlib import Path
from typing import Any

import polars as pl

from ukg.system.local import flush

# The folder of a load that can be resumed, and the mark in it of one that need not be.
LOADING, FINISHED = "loading", "finished.json"
ROW_GROUP = 200_000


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
        frame.write_parquet(stream, compression="lz4", statistics=False, row_group_size=ROW_GROUP)
    flush(path)


def remove_finished_load(workspace: Path) -> None:
    if (workspace / LOADING / FINISHED).exists():
        shutil.rmtree(workspace / LOADING)
