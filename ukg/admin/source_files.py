"""Whether the files that a source is read from are still there. No file is read, and no bucket or API is asked."""

import re

from ukg.connectors import files_at
from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.pipeline.extract import Version, source_folder
from ukg.settings import Source
from ukg.system.buckets import is_bucket


def missing_files(project: Project, name: str, source: Source, version: str | None) -> list[str]:
    """Its paths that lead to no file; or else the objects' files that the extract had, and nothing has replaced."""
    files = {path: files_at(project.folder, path) for path in source.paths if not is_bucket(path)}
    if empty := [path for path, found in files.items() if not found]:
        return empty
    if not files or not version:
        return []
    try:
        earlier = Version(source_folder(project, name) / version).manifest()["cursor"].get("objects", {})
    except UkgError:  # the next run says what is wrong with the extract
        return []
    present = {_undated(file.name) for found in files.values() for file in found}
    return [file for file in earlier.values() if not is_bucket(file) and _undated(file) not in present]


def _undated(name: str) -> str:
    """A later export may differ by a date, a number or its format."""
    return re.sub(r"\..*|[\W\d_]", "", name.rpartition("/")[2]).casefold()
