"""Looking at files that no source names yet."""

from collections.abc import Iterable, Sequence

import polars as pl

from ukg.errors import UkgError
from ukg.settings import Settings, Source

from .folder import object_of
from .request import Request
from .salesforce.objects import LAYOUTS as SALESFORCE
from .tables import DataFile, Wanted, key, read_file
from .usage import TABLES
from .usage.envelope import EVENT_TABLES
from .zendesk.objects import LAYOUTS as ZENDESK

OBJECTS = {
    "salesforce": [layout.name for layout in SALESFORCE],
    "zendesk": [layout.name for layout in ZENDESK],
    "usage": [*TABLES, *EVENT_TABLES, "events"],
}
ANY_TABLE = Source(type="file", entity="company")
PREVIEW_ROWS = 5000


class _HeaderFound(Exception):
    pass


class _OnlyHeader(Wanted):
    """Stops the reader as soon as it knows the names of the columns."""

    def check_identified(self, found: Iterable[str], header: Sequence[str], place: str) -> None:
        raise _HeaderFound(*header)


def _header(file: DataFile, likely: Sequence[str]) -> Sequence[str]:
    try:
        for _ in read_file(file, _OnlyHeader(tuple(likely), ("id",)), ANY_TABLE):
            continue
    except _HeaderFound as found:
        return found.args
    return ()


def preview(file: DataFile, likely: Sequence[str]) -> pl.DataFrame:
    """The first rows as text, under the file's own column names. `likely` names help to find the header."""
    names = {key(name): name.strip() for name in reversed(_header(file, likely)) if name.strip()}
    if not names:
        raise UkgError(f"{file.name} has no columns.")
    wanted = tuple(reversed(names.values()))
    batch = next(read_file(file, Wanted(wanted, wanted), ANY_TABLE)).head(PREVIEW_ROWS)
    batch = batch.with_columns(pl.col(pl.List(pl.String)).list.first())
    return pl.DataFrame({name: batch[key(name)] for name in wanted if key(name) in batch.columns})


def native_object(file: DataFile, source_type: str, path: str) -> str | None:
    """The object that a source of this type, at this path, would take the file for."""
    settings = Settings(sources={"found": Source(type=source_type, path=path)})
    return object_of(file, OBJECTS[source_type], Request("found", settings))
