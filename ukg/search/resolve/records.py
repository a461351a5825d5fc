"""One entity type's records in memory, found by their values."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from ukg.pipeline.link import ids_of
from ukg.store import Graph
from ukg.store.indexed import IndexedTable, Numbers, Segment
from ukg.system.batches import in_threads
from ukg.system.database import identifier, sql_text

from .forms import columns_for, forms_of
from .likeness import edits_between, possibly_near, with_letters
from .resolvers import Field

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
Row = dict[str, Any]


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


class Records:
    """Those of an earlier graph are kept, and only the ones that have changed since are read."""

    def __init__(self, graph: Graph, entity_type: str, searched: set[Field], earlier: "Records | None") -> None:
        self._entity_type, self._settings, self._fingerprint = entity_type, graph.settings, graph.fact("fingerprint")
        attributes = graph.settings.entities[entity_type].attributes
        columns = ", ".join(map(identifier, [*KEPT_COLUMNS, *attributes, *(f"raw_{name}" for name in attributes)]))
        select = sql_text("resolve/records")
        current = graph.query(f"select record, version from ({select})", entity_type=entity_type)
        self.numbers = current.select("record")
        self.table: IndexedTable
        self._forms: dict[Field, IndexedTable] = {}
        if earlier and (earlier._settings, earlier._fingerprint) == (self._settings, self._fingerprint):
            stored = earlier.table.rows(None, current.columns)
            outdated = stored.join(current, on=current.columns, how="anti").select("record")
            changed = current.join(stored, on=current.columns, how="anti").select("record")
            sql = f"select {columns} from ({select}) semi join changed using (record)"
            rows = graph.query(sql, entity_type=entity_type, changed=changed)
            self.table = earlier.table.minus(outdated).plus(rows)
            for field, forms in list(earlier._forms.items()):
                self._forms[field] = forms.minus(outdated).plus(self._forms_of(rows, field))
        else:
            self.table = IndexedTable.of(graph.arrow(f"select {columns} from ({select})", entity_type=entity_type))
            list(in_threads(self.forms, sorted(searched, key=lambda field: not field.is_fuzzy)))  # the slowest first
        held = self.table.rows(None, ["record", "source", "ids"])
        self.sources = sorted(held["source"].unique())
        self.namespaces = set(ids_of(held)["namespace"].unique())

    def forms(self, field: Field) -> IndexedTable:
        """Rows of `forms.FORMS`, made when they are first needed."""
        if field not in self._forms:
            forms = self._forms_of(self.table.rows(None, columns_for(field)), field)
            self._forms[field] = IndexedTable.of(forms, {"record", "key", "spelling"} & {*forms.columns})
        return self._forms[field]

    def holding(self, field: Field, keys: list[int], *, as_evidence: bool = True) -> Numbers:
        """The records that hold any of the keys."""
        found = self.forms(field).find("key", keys, ["record", "is_evidence"])
        records = found["record"].to_numpy()
        return np.unique(records[found["is_evidence"].to_numpy()] if as_evidence else records)

    def spelled(self, field: Field, value: str) -> Held | None:
        """A cleaned value as evidence that some record holds. Finding it is far quicker than cleaning it."""
        found = self.forms(field).find("spelling", [_spellings(pl.Series([value])).item()])
        return next(map(Held.of, found.filter(found["is_evidence"]).slice(0, 1).to_pylist()), None)

    def near(self, field: Field, form: str, allowed: int, among: Numbers | None) -> Iterator[tuple[int, int]]:
        """The edits and the record, for each name that is near a form."""
        forms = self.forms(field)
        for segment in forms.segments if among is None else [Segment(forms.find("record", among))]:
            places = possibly_near(segment.rows, form, allowed)
            for row in segment.rows.select(["record", "form"]).take(places[segment.is_live[places]]).to_pylist():
                if (edits := edits_between(form, row["form"], allowed)) is not None:
                    yield edits, row["record"]

    def having(self, field: Field, records: Numbers, overshared: frozenset[int]) -> Numbers:
        """Those of the records that hold any evidence in a field."""
        rows = self.forms(field).find("record", records, ["record", "is_evidence", "identifier"]).to_pylist()
        usable = [row["record"] for row in rows if row["is_evidence"] and row["identifier"] not in overshared]
        return np.unique(np.array(usable, np.int64))

    def values(self, column: str, records: ArrayLike) -> dict[int, str | None]:
        """By record, for those that exist."""
        return self.table.mapping("record", records, column)

    def load(self, records: list[int], fields: Iterable[Field]) -> list[Record]:
        found = {
            row["record"]: Record(row["record"], row, {}) for row in self.table.find("record", records).to_pylist()
        }
        for field in fields:
            for form in self.forms(field).find("record", records, ["record", *Held._fields]).to_pylist():
                found[form["record"]].held.setdefault(field, []).append(Held.of(form))
        return [found[record] for record in records]

    def profiles(self, name: Field | None) -> pl.DataFrame:
        """What `marks_of` reads of each record."""
        rows = self.table.rows(None, ["record", "source", "ids"])
        if not name:
            return rows.with_columns(series=pl.lit(None, pl.String))
        series = self.forms(name).rows(None, ["record", "position", "series"]).filter(position=0).drop_nulls().unique()
        return rows.join(series, on="record", how="left")

    def _forms_of(self, rows: pl.DataFrame, field: Field) -> pl.DataFrame:
        forms = forms_of(rows.select(columns_for(field)), field, self._entity_type, self._settings)
        if field.kind in SPELLED_KINDS:
            return forms.with_columns(spelling=_spellings(forms["value"]))
        return with_letters(forms) if field.is_fuzzy else forms


def _spellings(values: pl.Series) -> pl.Series:
    return values.hash().reinterpret(signed=True)
