"""Guessing what a loose table holds, from its name, its columns and its first rows."""

import re
from dataclasses import dataclass

import polars as pl

from ukg.connectors import USUAL_NAMES, key
from ukg.errors import UkgError
from ukg.settings.entities import BUILT_IN

COMPANY_WORDS = "company customer account organization organisation vendor supplier client partner business"
PERSON_WORDS = "person people contact user employee lead member subscriber attendee staff"
# Names that are too loose for a run to assume, but will do for a guess that the user is shown.
LOOSE_NAMES = {
    "company": {
        "name": [*(f"{word}{end}" for word in COMPANY_WORDS.split() for end in (" name", "")), "legal name"],
        "domain": ["url", "web", "site", "company website"],
        "street": ["address"],
        "industry": ["sector"],
    },
    "person": {
        "name": [*(f"{word} name" for word in PERSON_WORDS.split()), "customer name", "contact", "customer"],
        "first_name": ["first"],
        "last_name": ["last"],
        "company": ["account name"],
        "street": ["address"],
    },
}
PREFIXES = ("", "billing", "mailing", "company", "contact", "primary", "work", "hq")
UPDATED_AT = ["updated_at", "last modified", "last modified date", "last updated", "modified", "updated"]
# What a column is taken for, whatever its name, if nearly all its values look like this.
SHAPES = {"email": r"^[^@\s]+@[^@\s]+\.\w+$", "domain": r"(?i)^(https?://|www\.)\S+$"}
SHARED_IDS = ("duns", "lei", "vat", "ein", "cik")
SALESFORCE_ID = {"company": "^001[0-9A-Za-z]{12}([A-Z0-5]{3})?$", "person": "^003[0-9A-Za-z]{12}([A-Z0-5]{3})?$"}
LIKELY_NAMES = [
    "id",
    *(name for attributes in BUILT_IN.values() for name in attributes),
    *(name for names in (USUAL_NAMES, LOOSE_NAMES) for by in names.values() for each in by.values() for name in each),
]


@dataclass(frozen=True)
class Table:
    entity_type: str
    id: str
    columns: dict[str, str]  # by attribute
    ids: dict[str, str]  # by namespace. Equal IDs merge records, so these are only suggested
    unused: list[str]

    @property
    def salesforce_object(self) -> str | None:
        """What it may be an export of: Salesforce names a report's file after nothing that is in it."""
        if self.ids.get("salesforce") != self.id:
            return None
        return "Account" if self.entity_type == "company" else "Contact"


def looks_like(column: pl.Series, pattern: str) -> bool:
    return column.count() > 0 and column.str.contains(pattern).sum() >= 0.9 * column.count()


def _columns(rows: pl.DataFrame, entity_type: str) -> dict[str, str]:
    free = {key(name): name for name in rows.columns}
    attributes = BUILT_IN[entity_type]
    found: dict[str, str] = {}
    # The surest names go first, so that a loose one never takes another attribute's column.
    own = {attribute: [attribute] for attribute in attributes} | {"updated_at": UPDATED_AT}
    own |= {"parent_id": ["parent_id"]} if entity_type == "company" else {}
    for prefix in PREFIXES:
        for names in (own, USUAL_NAMES[entity_type], LOOSE_NAMES[entity_type]):
            for attribute, spellings in names.items():
                for spelling in spellings:
                    if attribute not in found and key(prefix + spelling) in free:
                        found[attribute] = free.pop(key(prefix + spelling))
    for attribute, pattern in SHAPES.items():
        shaped = [
            name
            for name in free.values()
            if looks_like(rows[name], pattern) and not re.search("(?i)owner|rep|by$|linkedin|logo", name)
        ]
        if attribute in attributes and attribute not in found and len(shaped) == 1:
            found[attribute] = shaped[0]
    return {attribute: found[attribute] for attribute in own if attribute in found}


def _entity_type(file_name: str, rows: pl.DataFrame) -> str:
    as_person, as_company = _columns(rows, "person"), _columns(rows, "company")
    if {"first_name", "last_name", "birth_date"} & set(as_person):
        return "person"
    if re.search(rf"(?i)(?<![a-z])({'|'.join(PERSON_WORDS.split())})s?(?![a-z])", file_name):
        return "person"
    if {"domain", "industry"} & set(as_company) or "email" not in as_person:
        return "company"
    if "company" in as_person and "name" in as_person:
        return "person"
    return (
        "company"
        if re.search(f"(?i)compan|billing|{'|'.join(COMPANY_WORDS.split())}", file_name + as_company.get("name", ""))
        else "person"
    )


def _id_column(rows: pl.DataFrame, columns: dict[str, str]) -> str:
    """The one called `id`, or else the first that tells every row apart, preferably named like an ID."""
    distinct = [column.name for column in rows if column.count() == column.n_unique() == len(rows)]
    named = [name for name in distinct if re.search("(id|key|number|no|code|ref)$", key(name))]
    choices = [
        *(name for name in rows.columns if key(name) == "id"),
        *(name for name in named if name not in columns.values()),
        *(columns[attribute] for attribute in ("email", "domain") if columns.get(attribute) in distinct),
    ]
    if not choices:
        raise UkgError("no column is a lasting ID, filled and different in every row")
    return choices[0]


def guess_table(file_name: str, rows: pl.DataFrame) -> Table:
    """Raises UkgError, with the reason, for a table that would not do as a source."""
    keys = set(map(key, rows.columns))
    if {"source", "id", "cluster"} <= keys or "leftsource" in keys:
        raise UkgError("it holds labels or decisions")
    if "roxid" in keys and "provisional" in keys:
        raise UkgError("it is an export of ukg")
    entity_type = _entity_type(file_name, rows)
    columns = _columns(rows, entity_type)
    if not {"name", "last_name", "domain", "email"} & set(columns):
        raise UkgError("no column looks like a name, a domain or an e-mail")
    id_column = _id_column(rows, columns)
    ids = {
        word: name for word in SHARED_IDS for name in rows.columns if re.fullmatch(f"{word}(id|no|number)?", key(name))
    }
    for name in rows.columns:
        if looks_like(rows[name], SALESFORCE_ID[entity_type]):
            ids.setdefault("salesforce", name)
    used = {id_column, *columns.values(), *ids.values()}
    return Table(entity_type, id_column, columns, ids, [name for name in rows.columns if name not in used])
