"""The values of two records that each comparison looked at."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl

from ukg.model.kinds import KINDS
from ukg.model.records import RecordKey
from ukg.pipeline.link import domain_hash, identifiers_of
from ukg.pipeline.match import Matcher
from ukg.pipeline.match.person.employers import with_former_emails
from ukg.pipeline.match.strategy import SOURCE
from ukg.settings.entities import ADDRESS

from .naming import name_in

PEOPLE_SHOWN = 3
# The comparisons that read attributes as they stand. Any other that is not named below is called after its attribute.
ATTRIBUTES = {
    "address": list(ADDRESS),
    "land": ["region", "country"],
    "birth date": ["birth_date"],
    "legal form": ["name"],
    SOURCE: [],  # its label names the source
}
NAMES = ("name", "first name", "middle name", "last name")


class Value(NamedTuple):
    text: str
    remark: str = ""  # where it is from, if that is not the attribute itself


Values = tuple[list[Value], list[Value]]
Row = dict[str, Any]


class Compared:
    """Of some records of one type, whose profiles the matcher has."""

    def __init__(self, matcher: Matcher, records: Sequence[RecordKey]) -> None:
        self._matcher, self._tables, self._settings = matcher, matcher.tables, matcher.strategy.settings
        self._described = self._settings.entities[matcher.entity_type]
        self._records = _frame("record", [record.number for record in records])
        columns = ["record", "source", "source_id", "ids", "more_values", "work_domain", *self._described.attributes]
        columns += [f"raw_{name}" for name in matcher.strategy.raw_attributes]
        self._lookup = self._tables.rows("lookup", self._records, columns)
        profiles = {row["record"]: row for row in matcher.profiles(self._records).to_dicts()}
        self._rows = {row["record"]: row | {"profile": profiles[row["record"]]} for row in self._lookup.to_dicts()}

    def values(self, comparison: str, level: str, left: RecordKey, right: RecordKey) -> Values:
        one, other = self._rows[left.number], self._rows[right.number]
        return self._read(comparison, level, one, other), self._read(comparison, level, other, one)

    def _read(self, comparison: str, level: str, own: Row, other: Row) -> list[Value]:
        column = comparison.removeprefix("their ").removesuffix(":level")  # of a profile
        if comparison in NAMES:
            return self._name(own)
        if comparison == "their email" and "user name" in level:
            return _joined(own, ["name", "email"])
        if comparison == "domain":
            return _joined(own, ["raw_domain"]) if "sites" in level else self._domains(own, other)
        if comparison == "staff":
            return self._staff(own, other)
        if comparison == "workplace":
            employers = self._employers.get(own["record"]) or _joined(own, ["company"])
            is_said = not own["work_domain"] or any(own["work_domain"] in employer for employer in employers)
            return employers + [Value(own["work_domain"], "from the e-mail address")] * (not is_said)
        if comparison == "their phone" and own["profile"].get("extension"):
            return _joined(own, ["raw_phone"])
        if f"{column}_all" in own["profile"]:
            return self._several(column, own, other)
        return _joined(own, ATTRIBUTES.get(comparison, [column]))

    def link(self, method: str, left: RecordKey, right: RecordKey) -> Values:
        """What each holds of the ID or the resolver that links them."""
        one, other = self._rows[left.number], self._rows[right.number]
        if method == "resolver":
            filled = (names for names in self._described.resolvers.values() if all(one[n] and other[n] for n in names))
            attributes = list(dict.fromkeys(name for names in filled for name in names))
            return _joined(one, attributes), _joined(other, attributes)
        return _linking_ids(one, other), _linking_ids(other, one)

    def _name(self, row: Row) -> list[Value]:
        profile, name = row["profile"], _joined(row, ["name"]) or _joined(row, ["first_name", "last_name"], " ")
        if profile.get("is_guessed") and profile["email"] and row["email"]:
            return [*name, Value(row["email"], "the name is read from this")]
        if profile.get("name", True) is None and profile["domain"]:
            return [Value(self._domains(row, None)[0].text, "the name is read from this")]
        return name

    def _several(self, column: str, own: Row, other: Row) -> list[Value]:
        """Of an attribute that may have several values."""
        attribute = column.removeprefix("own:")
        more = [held["value"] for held in own["more_values"] or () if held["attribute"] == attribute]
        found = current = [text for text in (own[attribute], *more) if text]
        if KINDS[self._described.attributes[attribute]].is_identifier:
            held = identifiers_of(self._with_former_emails, self._matcher.entity_type, attribute, self._settings)
            texts = dict(held.filter(record=own["record"]).select("value", "text").rows())
            found = [texts[value] for value in _telling(column, own, other)]
        return [Value(text, "" if text in current else "a former address") for text in found]

    def _domains(self, own: Row, other: Row | None) -> list[Value]:
        held = {row["value"]: row for row in self._held_domains if row["record"] == own["record"]}
        found = (held[value] for value in _telling("domain", own, other))
        return [Value(row["domain"], "its people use this" if row["standing"] == "lent" else "") for row in found]

    def _staff(self, own: Row, other: Row) -> list[Value]:
        """Those in common, or else a few of its own. A person is known by an address or an ID."""
        staff = set(own["profile"]["staff"])
        wanted = sorted(staff.intersection(other["profile"]["staff"]) or staff)
        holders = self._tables.rows("state.identifiers", _frame("value", wanted[: 4 * PEOPLE_SHOWN]))
        # The value of an external ID is the record that it names.
        known = _frame("record", [*holders["record"], *holders["value"]])
        jobs = self._tables.rows("state.affiliations", known).filter(target=own["record"])
        people = self._tables.rows("lookup", jobs.select("record"), ["name", "email"]).to_dicts()
        names = sorted({name for person in people if (name := name_in(person, ["email", "name"]))})
        is_cut = len(names) > PEOPLE_SHOWN or len(wanted) > 4 * PEOPLE_SHOWN
        shown = ", ".join(names[:PEOPLE_SHOWN])
        return [Value(shown, "and others" if is_cut else "")] if shown else []

    @cached_property
    def _with_former_emails(self) -> pl.DataFrame:
        return with_former_emails(self._lookup, self._tables) if self._matcher.entity_type == "person" else self._lookup

    @cached_property
    def _held_domains(self) -> list[Row]:
        held = self._tables.rows("state.company_domains", self._records)
        return held.with_columns(value=domain_hash(pl.col("domain"))).to_dicts()

    @cached_property
    def _employers(self) -> dict[int, list[Value]]:
        """By the names of their entities, which is what the page shows and the comparison goes by."""
        jobs = self._tables.rows("state.affiliations", self._records).filter(pl.col("position") < 2, type="WORKS_AT")
        members = self._tables.rows("state.members", jobs.select(record="target"), ["record", "entity"])
        companies = self._tables.rows("state.company_values", members.select("entity"), ["entity", "name", "domain"])
        named = jobs.join(members.join(companies, on="entity"), left_on="target", right_on="record").sort("position")
        found: dict[int, list[Value]] = {}
        for row in named.unique(["record", "entity"], maintain_order=True).to_dicts():
            if name := name_in(row, ["name", "domain"]):
                found.setdefault(row["record"], []).append(Value(name, row["name"] and row["domain"] or ""))
        return found


def _frame(column: str, numbers: list[int]) -> pl.DataFrame:
    return pl.DataFrame({column: numbers}, {column: pl.Int64}).unique()


def _joined(row: Row, attributes: Sequence[str], separator: str = ", ") -> list[Value]:
    text = separator.join(str(row[name]) for name in attributes if row.get(name))
    return [Value(text)] if text else []


def _telling(column: str, own: Row, other: Row | None) -> list[int]:
    """The hashes that both have, or else the main one, which is the only one that is compared for likeness."""
    mine, theirs = (row["profile"][f"{column}_all"] or [row["profile"][column]] if row else [] for row in (own, other))
    return [value for value in mine if value in theirs] or [own["profile"][column]]


def _linking_ids(own: Row, other: Row) -> list[Value]:
    namespaces = {other["source"], *(held["namespace"] for held in other["ids"] or ())}
    ids = [
        Value(held["value"], f"the {held['namespace']} ID that it states")
        for held in own["ids"] or ()
        if held["namespace"] in namespaces
    ]
    is_named = any(held["namespace"] == own["source"] for held in other["ids"] or ())
    return ids + [Value(own["source_id"], f"its own ID in {own['source']}")] * (is_named or not ids)
