"""Finding the sources in a folder."""

import glob
import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import polars as pl

from ukg.connectors import DataFile, files_at, key, native_object, preview
from ukg.errors import UkgError

from .tables import LIKELY_NAMES, SALESFORCE_ID, Table, guess_table, looks_like

DEPTH = 4
NOT_DATA = re.compile(r"\..*|~\$.*|node_modules|venv|__pycache__|.*\.txt|(package.*|tsconfig)\.json")
# In the order of trust that is written.
FOLDER_NAMES = {"salesforce": "salesforce|sfdc", "zendesk": "zendesk", "usage": "usage|segment"}
TELLING_COLUMNS = {
    "salesforce": {"systemmodstamp", "isdeleted", "masterrecordid", "stagename", "isconverted"},
    "zendesk": {"domainnames", "organizationfields", "requesterid", "userfields"},
}


@dataclass(frozen=True)
class Found:
    type: str
    path: str
    files: list[str]
    table: Table | None = None  # for the type `file`


@dataclass
class Findings:
    sources: dict[str, Found] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)  # the reason, by file

    def add(self, name: str, found: Found) -> None:
        name = re.sub("[^a-z0-9]+", "_", name.lower()).strip("_")[:30]
        name = name if name[:1].isalpha() else f"table_{name}".rstrip("_")
        free = (f"{name}_{count}" if count > 1 else name for count in range(1, len(self.sources) + 2))
        self.sources[next(each for each in free if each not in self.sources)] = found


def _data_files(folder: Path, findings: Findings) -> list[DataFile]:
    files = []
    for parent, folders, names in os.walk(folder):
        place = Path(parent).relative_to(folder)
        is_other_project = place.parts and "ukg.yaml" in names
        folders[:] = [
            name
            for name in folders
            if not NOT_DATA.fullmatch(name) and len(place.parts) < DEPTH and not is_other_project
        ]
        for name in names if not is_other_project else ():
            if not NOT_DATA.fullmatch(name) and (folder / place / name).is_file():
                try:
                    files += [file for file in files_at(folder, f"./{place / name}") if file.format]
                except UkgError as error:
                    findings.skipped[(place / name).as_posix()] = str(error)
    return sorted(files, key=lambda file: file.name)


def _named_folder(file: DataFile) -> tuple[str, str] | None:
    """The type and path of the innermost folder or zip around the file that is named after a system."""
    for parent in PurePosixPath(file.name).parents:
        for source_type, pattern in FOLDER_NAMES.items():
            if re.search(pattern, parent.name, re.IGNORECASE):
                return source_type, str(parent)
    return None


def _telling_type(file: DataFile, rows: pl.DataFrame) -> str | None:
    """The system that a file is from, if its columns show it."""
    keys = set(map(key, rows.columns))
    if keys & {"userid", "anonymousid"} and keys & {"type", "event"} and "name" not in keys:
        return "usage"
    first = rows.to_series() if rows.width else pl.Series(dtype=pl.String)
    has_salesforce_ids = any(looks_like(first, pattern) for pattern in SALESFORCE_ID.values())
    for source_type, telling in TELLING_COLUMNS.items():
        is_named = native_object(file, source_type, file.name)
        if is_named and (
            keys & telling
            or (
                source_type == "salesforce"
                and (has_salesforce_ids or PurePosixPath(file.name).name.startswith(f"{is_named}."))
            )
        ):
            return source_type
    return "usage" if native_object(file, "usage", file.name) == "users" and "accountid" in keys else None


def find_sources(folder: Path) -> Findings:
    findings = Findings()
    files = _data_files(folder, findings)
    native: dict[tuple[str, str], list[DataFile]] = defaultdict(list)
    previews = {}
    for file in files:
        if (place := _named_folder(file)) and native_object(file, *place):
            native[place].append(file)
            continue
        try:
            previews[file] = preview(file, LIKELY_NAMES)
        except UkgError as error:
            findings.skipped[file.name] = str(error)
            continue
        if source_type := _telling_type(file, previews[file]):
            parent = str(PurePosixPath(file.name).parent)
            native[place if place and place[0] == source_type else (source_type, parent)].append(file)

    taken = {file for group in native.values() for file in group}
    for source_type, path in sorted(native, key=lambda place: list(FOLDER_NAMES).index(place[0])):
        own = native[source_type, path]
        inside = [file for file in files if PurePosixPath(file.name).is_relative_to(path)]
        beside = [file for file in inside if str(PurePosixPath(file.name).parent) == path]
        own += [file for file in beside if file not in taken and native_object(file, source_type, path)]
        if (pattern := _pattern(source_type, path, own, inside)) is None:
            taken -= set(own)
            continue
        taken |= set(own)
        findings.add(source_type, Found(source_type, pattern, sorted(file.name for file in own)))

    for file in files:
        if file not in taken and file.name not in findings.skipped:
            try:
                if file.member and sum(other.path == file.path for other in files) > 1:
                    raise UkgError("it is in a zip with other tables, so unzip it first")
                rows = previews[file] if file in previews else preview(file, LIKELY_NAMES)
                path = file.path.relative_to(folder).as_posix()
                findings.add(file.stem, Found("file", path, [file.name], guess_table(file.stem, rows)))
            except UkgError as error:
                findings.skipped[file.name] = str(error)
    return findings


def _pattern(source_type: str, path: str, own: list[DataFile], inside: list[DataFile]) -> str | None:
    """A `path` by which the source reads its own files and no others, if there is one."""
    # A usage source takes every file at its path for events; the others pick theirs by name.
    strangers = [
        file.name
        for file in inside
        if file not in own and (source_type == "usage" or native_object(file, source_type, path))
    ]
    if not strangers and path != ".":
        return path
    names = [file.name for file in own]
    if len(names) == 1 and source_type == "usage" and not own[0].member:
        return names[0]
    start = os.path.commonprefix(names) if source_type == "usage" else f"{path}/".removeprefix("./")
    end = os.path.commonprefix([PurePosixPath(name).suffix[::-1] for name in names])[::-1]
    pattern = f"{glob.escape(start)}*{end if end.startswith('.') else '.*'}"
    caught = [name for name in strangers if PurePosixPath(f"/{name}").match(f"/{pattern}")]
    return None if caught or any(file.member for file in own) else pattern
