"""A source's files: which object each holds, and whether any changed."""

import hashlib
import json
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

import polars as pl

from ukg.errors import TransientError, UkgError
from ukg.system.buckets import is_bucket
from ukg.system.memory import spill_columns

from .buckets import files_in_bucket
from .dated_files import check_parts, current_files, shortened
from .extract import Extract
from .layout import Layout
from .request import Request, Snapshot
from .storage import write_json
from .tables import DataFile, files_at, key, read_file, stack
from .tables.files import refusing_damage
from .tally import tally

# A file written this recently may be written again within its clock's tick, so its times prove nothing.
SETTLED_NS = 2_000_000_000
# What follows an object's name in a dated or numbered file: `Account_2026-03-02`, `users (1)`.
SERIAL = r"([\s_.(-]+(part|export)?[\s_-]*\d[\dtz\s_.:)-]*)?$"
# What loaders call an object's table, where that is not its own name.
ALIASES = {"organization_memberships": ["organization_members"], "identities": ["user_identities"]}
ALIASES |= {name: [f"hubspot-crm-exports-all-{name}"] for name in ("companies", "contacts", "deals", "tickets")}
ALIASES |= {f"{name}_companies": [f"associations_{name}s_companies"] for name in ("contact", "deal", "ticket")}
ALIASES |= {"ticket_contacts": ["associations_tickets_contacts"]}
ALIASES |= {"customers": ["unified_customers"], "subscriptions": ["subscription_history"]}


def source_files(request: Request) -> list[DataFile]:
    return files_of(request.source.path, request) if request.source.path else []


def files_of(path: str, request: Request) -> list[DataFile]:
    return files_in_bucket(path, request) if is_bucket(path) else files_at(request.folder, path)


def objects_of_files(names: Sequence[str], request: Request) -> dict[DataFile, str | None]:
    """The source's files, each with its object. An object with a `path` of its own has only the files there."""
    paths = {key(name): each.path for name, each in request.source.objects.items() if each.path}
    by_name = {file: object_of(file, names, request) for file in source_files(request)}
    objects = {file: name if key(name or "") not in paths else None for file, name in by_name.items()}
    for name in names:
        if path := paths.get(key(name)):
            if not (files := files_of(path, request)):
                request.refuse(f"{request.name}: there is no file for {name} at {path}. Check its `path`.")
            objects |= dict.fromkeys(files, name)
    return objects


def digest_of(path: Path, size: int) -> str:
    """Of the first `size` bytes."""
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(min(size, 1 << 20)):
            digest.update(block)
            size -= len(block)
    return digest.hexdigest()


def fingerprints(files: Iterable[DataFile], request: Request) -> dict[str, list[int | str]]:
    """Each file's size and digest. A file whose stamp is unchanged is not opened, or fetched."""
    cache_file = request.workspace / "digests.json"
    try:
        cache = json.loads(cache_file.read_bytes())
    except (OSError, ValueError):
        cache = {}
    found, known, settled = {}, dict(cache), {}
    for file in files:
        with refusing_damage(file.name):
            size, stamp, is_settled = _stamp(file)
            known[stamp] = known.get(stamp) or digest_of(file.fetched(), size)
        found[file.name] = [size, known[stamp]]
        if is_settled:
            settled[stamp] = known[stamp]
    if settled != cache:
        write_json(cache_file, settled)
    return found


def _stamp(file: DataFile) -> tuple[int, str, bool]:
    """Its size, what changes when it does, and whether that can be trusted yet."""
    if file.remote:
        return file.remote.size, file.remote.stamp, True
    now, stat = time.time_ns(), file.path.stat()
    stamp = f"{stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
    return stat.st_size, stamp, now - stat.st_ctime_ns > SETTLED_NS


def object_of(file: DataFile, names: Iterable[str], request: Request) -> str | None:
    """The object that a file is named after, or else the folder within the source's that it is in."""
    folders = PurePosixPath(file.name).parent.parts[len(PurePosixPath(request.source.path or "").parts) :]
    for label in (file.stem, *reversed(folders)):
        word = key(re.sub(SERIAL, "", label, count=1, flags=re.IGNORECASE))
        for name in names:
            for called in map(key, [name, *ALIASES.get(name, ())]):
                singular = re.sub("ies$", "y", called).removesuffix("s")
                if word in (called, singular, singular + "s", singular.removesuffix("y") + "ies"):
                    return name
    return None


def files_by_object(objects: Mapping[DataFile, str | None], names: Iterable[str]) -> dict[str, list[DataFile]]:
    """Only each object's topmost files, because a folder below may hold older exports."""
    found = {}
    for name in names:
        files = [file for file in objects if objects[file] == name]
        top = min((file.depth for file in files), default=0)
        found[name] = [file for file in files if file.depth == top]
    return found


def check_objects(found: Mapping[str, Sequence[DataFile]], request: Request) -> None:
    """Stop if a file that an earlier run had is gone."""
    for name, file in request.cursor.get("objects", {}).items():
        if not found.get(name) and not request.allow_drop:
            request.refuse(
                f"{request.name}: there is no file for {name} at {request.source.path}, where an earlier run "
                f"read {file}. Nothing was dropped. Put it back, or run with `--allow-drop {request.name}`."
            )


def read_table(files: Sequence[DataFile], layout: Layout, request: Request) -> pl.DataFrame:
    """Without the files that are refused, so that the faults of the others are found in the same run."""
    with suppress(UkgError):  # reading the file that is at fault says why
        files = current_files(files, layout, request)
    wanted, batches, is_whole = layout.wanted(request), list[pl.DataFrame](), True
    for file in files:
        try:
            batches += list(read_file(file, wanted, request.source))
        except UkgError as error:
            request.refuse(str(error))
            is_whole = False
    table = stack(batches)
    batches.clear()
    table = spill_columns(table)
    if len(files) > 1:
        request.note(f"read {shortened([file.name for file in files])} as parts of one table.")
        check_parts(table, files, layout, request)
    if files and is_whole:
        tally(table, layout, request, has_header=any(file.format != "json" for file in files))
    return table


def read_snapshot(
    request: Request,
    layouts: Mapping[str, Layout],
    to_extract: Callable[[dict[str, pl.DataFrame], Request], Extract],
    files: Mapping[str, Sequence[DataFile]] | None = None,
) -> Snapshot | None:
    """Read each object's files, unless none changed. They are found by name unless `files` gives them."""
    if files is None:
        objects = objects_of_files(list(layouts), request)
        files = files_by_object(objects, layouts)
        if others := [file.name for file in objects if objects[file] is None]:
            request.note(f"left out {shortened(others)}, named after none of {', '.join(layouts)}.")
    every_file = [file for group in files.values() for file in group]
    check_objects(files, request)
    if not every_file:
        request.stop_if_refused()
    if not every_file and not (request.allow_drop and request.cursor) and request.cursor.get("files") != {}:
        expected = f" named after {', '.join(layouts)}" if len(layouts) > 1 else ""
        raise UkgError(f"{request.name}: there is no file{expected} at {request.source.path}. Check `path`.")
    before = fingerprints(every_file, request)
    if before == request.cursor.get("files") and not request.afresh:
        return None
    stamps = _modified_times(every_file)
    tables = {name: read_table(files[name], layout, request) for name, layout in layouts.items()}
    if stamps != _modified_times(every_file):
        raise TransientError(f"{request.name}: a file changed while it was being read. Run again once it is whole.")
    note_unused_names(tables.values(), request)
    objects_read = {name: group[0].name for name, group in files.items() if group}
    return Snapshot(to_extract(tables, request), {"files": before, "objects": objects_read})


def _modified_times(files: Iterable[DataFile]) -> list[int]:
    with refusing_damage("a file that was there a moment ago"):
        return [file.path.stat().st_mtime_ns for file in files if not file.remote]


def note_unused_names(tables: Iterable[pl.DataFrame], request: Request) -> None:
    """A name that all of a source's objects share need not be in each of them, but should be in one."""
    source, found = request.source, {column for table in tables for column in table.columns}
    for names in (*source.fields.values(), *source.ids.values(), source.exclude):
        for name in names:
            if key(name) not in found and not source.is_one_table:
                request.note(f"no object has the column `{name}`, which ukg.yaml names.")
