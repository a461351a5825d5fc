"""One entity type's records in memory, found by their values."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from ukg.pipeline.link import ids_of
from ukg.settings import Settings
from ukg.store import Graph, sql_text
from ukg.system.database import identifier

from .forms import columns_for, forms_of
from .likeness import Letters, edits_between
from .resolvers import ROX_ID, Field, resolvers_of
from .table import Numbers, Row, Table, numbers

SPELLED_KINDS = ("email", "domain", "work_domain")  # found by their cleaned text too
KEPT_COLUMNS = [
    "record",
    "source",
    "object",
    "source_id",
    "updated_at",
    "version",
    "ids",
    "more_values",
    "employer_ids",
    "parent_id",
    "work_domain",
    "lent_domains",
    "low_fidelity_domains",
]
RECENT_SHARE = 0.05  # once more than this has changed, all the records are read again


class Held(NamedTuple):
    """A row of `forms.FORMS`."""

    value: str
    key: int
    identifier: int | None = None
    position: int = 0
    is_evidence: bool = True
    form: str | None = None

    @classmethod
    def of(cls, row: Row) -> "Held":
        return cls(*(row[name] for name in cls._fields))


@dataclass(frozen=True)
class Record:
    number: int
    row: Row
    held: dict[Field, list[Held]]


class Postings(Table):
    """One field's forms."""

    def __init__(self, forms: pl.DataFrame, field: Field) -> None:
        keys = ["record", "key"]
        if field.kind in SPELLED_KINDS:
            forms, keys = forms.with_columns(spelling=_spellings(forms["value"])), [*keys, "spelling"]
        super().__init__(forms.drop("series"), *keys)
        self.is_evidence = forms["is_evidence"].to_numpy()
        self.series = forms.select("record", "series").filter(forms["position"] == 0).drop_nulls().unique()
        self.letters = Letters(forms["form"].drop_nulls())


class Segment:
    """Records that were read together. They never change, so any number of threads may search them."""

    def __init__(self, rows: pa.Table, entity_type: str, settings: Settings) -> None:
        self._entity_type, self._settings = entity_type, settings
        self.table = Table(rows, "record")
        resolving = {field for resolver in resolvers_of(settings, entity_type) for field in resolver.fields}
        resolving -= {ROX_ID}
        read = self.table.frame(list({column for field in resolving for column in columns_for(field)}))
        self.sources = set(read["source"].unique())
        self.namespaces = set(ids_of(read)["namespace"].unique())
        self._postings = {field: self._index(read, field) for field in resolving}

    def postings(self, field: Field) -> Postings:
        if field not in self._postings:
            self._postings[field] = self._index(self.table.frame(columns_for(field)), field)
        return self._postings[field]

    def _index(self, rows: pl.DataFrame, field: Field) -> Postings:
        return Postings(forms_of(rows.select(columns_for(field)), field, self._entity_type, self._settings), field)


class Records:
    """Those of an earlier graph are kept, with the few that have changed since in a segment of their own."""

    def __init__(self, graph: Graph, entity_type: str, earlier: "Records | None") -> None:
        self._recipe = graph.settings, graph.fact("fingerprint")
        select = sql_text("resolve/records")
        current = graph.query(f"select record, version from ({select})", entity_type=entity_type)
        self.numbers = current.select("record")

        def read(condition: str, **frames: pl.DataFrame) -> Segment:
            attributes = graph.settings.entities[entity_type].attributes
            columns = [*KEPT_COLUMNS, *attributes, *(f"raw_{name}" for name in attributes)]
            sql = f"select {', '.join(map(identifier, columns))} from ({select}) {condition}"
            return Segment(graph.arrow(sql, entity_type=entity_type, **frames), entity_type, graph.settings)

        self._outdated = numbers()
        self._segments: list[Segment] = []
        if earlier and earlier._recipe == self._recipe:
            stored = earlier._segments[0].table.frame(current.columns)
            changed = current.join(stored, on=current.columns, how="anti").select("record")
            outdated = stored.join(current, on=current.columns, how="anti")["record"]
            if max(len(changed), len(outdated)) <= RECENT_SHARE * len(current):
                self._outdated = outdated.sort().to_numpy()
                self._segments = [earlier._segments[0]]
                if len(changed):
                    self._segments.append(read("semi join changed using (record)", changed=changed))
        self._segments = self._segments or [read("")]
        self.sources = sorted({name for segment in self._segments for name in segment.sources})
        self.namespaces = {name for segment in self._segments for name in segment.namespaces}

    def holding(self, field: Field, keys: list[int], *, as_evidence: bool = True) -> Numbers:
        """The records that hold any of the keys."""
        found = []
        for segment in self._segments:
            postings = segment.postings(field)
            places = postings.find("key", keys)
            places = places[postings.is_evidence[places]] if as_evidence else places
            found.append(self._current(segment, postings.column("record")[places]))
        return np.unique(np.concatenate(found))

    def spelled(self, field: Field, value: str) -> Held | None:
        """A cleaned value as evidence that some record holds. Finding it is far quicker than cleaning it."""
        spelling = _spellings(pl.Series([value])).item()
        for segment in self._segments:
            postings = segment.postings(field)
            places = postings.find("spelling", [spelling])
            for row in postings.rows(places[postings.is_evidence[places]][:1]):
                return Held.of(row)
        return None

    def near(self, field: Field, form: str, allowed: int, among: Numbers | None) -> Iterator[tuple[int, int]]:
        """The edits and the record, for each name that is near a form."""
        for segment in self._segments:
            postings = segment.postings(field)
            places = postings.letters.possible(form, allowed, None if among is None else postings.find("record", among))
            places = places[self._is_current(segment, postings.column("record")[places])]
            records = postings.column("record")[places].tolist()
            for record, other in zip(records, postings.values("form", places), strict=True):
                if (edits := edits_between(form, other, allowed)) is not None:
                    yield edits, record

    def having(self, field: Field, records: Numbers, overshared: frozenset[int]) -> Numbers:
        """Those of the records that hold any evidence in a field."""
        found = []
        for segment in self._segments:
            postings = segment.postings(field)
            places = postings.find("record", self._current(segment, records))
            places = places[postings.is_evidence[places]]
            is_usable = [identifier not in overshared for identifier in postings.values("identifier", places)]
            found.append(postings.column("record")[places[is_usable]])
        return np.unique(np.concatenate(found))

    def values(self, column: str, records: Numbers) -> dict[int, str | None]:
        """By record, for those that exist."""
        found: dict[int, str | None] = {}
        for segment in self._segments:
            places = segment.table.find("record", self._current(segment, records))
            present = segment.table.column("record")[places].tolist()
            found.update(zip(present, segment.table.values(column, places), strict=True))
        return found

    def load(self, records: list[int], fields: Iterable[Field]) -> list[Record]:
        found: dict[int, Record] = {}
        for segment in self._segments:
            wanted = self._current(segment, numbers(records))
            if not (rows := segment.table.where("record", wanted)):
                continue
            found |= {row["record"]: Record(row["record"], row, {}) for row in rows}
            for field in fields:
                for form in segment.postings(field).where("record", wanted):
                    found[form["record"]].held.setdefault(field, []).append(Held.of(form))
        return [found[record] for record in records]

    def profiles(self, name: Field | None) -> pl.DataFrame:
        """What `marks_of` reads of each record."""
        parts = []
        for segment in self._segments:
            rows = segment.table.frame(["record", "source", "ids"])
            if name:
                rows = rows.join(segment.postings(name).series, on="record", how="left")
            else:
                rows = rows.with_columns(series=pl.lit(None, pl.String))
            parts.append(rows.filter(self._is_current(segment, rows["record"].to_numpy())))
        return pl.concat(parts)

    def _is_current(self, segment: Segment, records: Numbers) -> np.typing.NDArray[np.bool_]:
        if segment is not self._segments[0] or not len(self._outdated):
            return np.ones(len(records), np.bool_)
        return np.asarray(self._outdated.take(self._outdated.searchsorted(records), mode="clip") != records)

    def _current(self, segment: Segment, records: Numbers) -> Numbers:
        return records[self._is_current(segment, records)]


def _spellings(values: pl.Series) -> pl.Series:
    return values.hash().reinterpret(signed=True)
