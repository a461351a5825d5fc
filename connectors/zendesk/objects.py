"""Zendesk's objects as records and activities."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from ..extract import Extract
from ..layout import Layout, configure, gathered
from ..request import Request
from ..rows import DELETED, GONE, activities_of, all_records, each, records_of, rows_of
from ..tables import key
from ..values import NOTHING, flags

COMMON = {"source_id": ["id"], "updated_at": ["updated_at"], "deleted": DELETED}
ORGANIZATION = {"name": ["name"], "domain": ["domain_names", "domains", "domain"], "deleted_at": ["deleted_at"]}
USER = {
    "name": ["name"],
    "email": ["email", "other_emails"],
    "phone": ["phone", "other_phones"],
    "employer_ids": ["organization_id", "organization_ids"],
    "role": ["role"],
    "active": ["active"],
}
TICKET = {
    # A ticket's `updated_at` ignores changes that the system made.
    "updated_at": ["generated_timestamp", "updated_at"],
    "name": ["subject"],
    "status": ["status"],
    "company_id": ["organization_id"],
    "person_id": ["requester_id"],
}
LAYOUTS = [
    Layout("organizations", "company", COMMON | ORGANIZATION, steering=("deleted_at",)),
    Layout("users", "person", COMMON | USER, steering=("role", "active")),
    Layout("tickets", None, COMMON | TICKET),
    Layout(
        "organization_memberships",
        None,
        {"source_id": ["user_id"], "company_id": ["organization_id"], "deleted": DELETED},
    ),
    Layout(
        "identities",
        None,
        {"source_id": ["user_id"], "type": ["type"], "value": ["value"], "verified": ["verified"], "deleted": DELETED},
    ),
]
EXPORTED = ("organizations", "users", "tickets")
IDENTITIES = {"email": "email", "phone_number": "phone"}
ID_COLUMNS = ("source_id", "employer_ids", "company_id", "person_id")


def layouts_for(request: Request) -> dict[str, Layout]:
    layouts = configure(LAYOUTS, request)
    salesforce = [name for name, source in request.settings.sources.items() if source.type == "salesforce"]
    for name in ("organizations", "users"):
        layout = layouts[name]
        ids = [column for target, names in layout.columns.items() if target.startswith("id:") for column in names]
        if salesforce and key("external_id") not in map(key, ids):
            layouts[name] = replace(layout, columns={f"id:{salesforce[0]}": ["external_id"], **layout.columns})
    return layouts


def to_extract(tables: Mapping[str, pl.DataFrame], request: Request) -> Extract:
    layouts = layouts_for(request)
    rows = {name: rows_for(tables[name], layouts[name], request) for name in EXPORTED}
    identities = details_of(tables["identities"], layouts["identities"], request)
    # Anyone can claim an address that is not theirs.
    identities = identities.filter(pl.col("verified").is_null() | flags(identities, "verified", request))
    for identity_type, attribute in IDENTITIES.items():
        rows["users"] = _with_more(rows["users"], attribute, identities.filter(type=identity_type), "value")
    extract = from_rows(rows, request)
    memberships = details_of(tables["organization_memberships"], layouts["organization_memberships"], request)
    return replace(extract, records=with_memberships(extract.records, memberships))


def _whole_ids(table: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    """Zendesk's IDs are integers, which a tool that met a blank among them writes as 7.0."""
    columns = {key(name) for target in ID_COLUMNS for name in layout.columns.get(target, ())} & set(table.columns)
    return table.with_columns(each(table, name, lambda id: id.str.strip_suffix(".0")) for name in columns)


def rows_for(table: pl.DataFrame, layout: Layout, request: Request) -> pl.DataFrame:
    return rows_of(_whole_ids(table, layout), layout, request, in_order=request.source.url is not None)


def details_of(table: pl.DataFrame, layout: Layout, request: Request) -> pl.DataFrame:
    """The rows of an object that has several for each user."""
    rows = layout.select(_whole_ids(table, layout), request)
    return rows.filter(~flags(rows, "deleted", request))


def from_rows(rows: Mapping[str, pl.DataFrame], request: Request) -> Extract:
    layouts = layouts_for(request)
    organizations = rows["organizations"].filter(pl.col("deleted_at").str.contains(NOTHING).fill_null(True))
    if organizations.schema.get("domain") == pl.String:
        # A table holds the list as text: `a.com b.com`, or `["a.com", "b.com"]`.
        organizations = organizations.with_columns(pl.col("domain").str.extract_all(r"""[^\s,;|\[\]{}"']+"""))
    users = rows["users"].filter(
        pl.col("active").is_null() | flags(rows["users"], "active", request),
        ~pl.col("role").str.contains("(?i)agent|admin").fill_null(False),
    )

    status = pl.col("status").str.to_lowercase().fill_null("")
    tickets = rows["tickets"].with_columns(
        pl.col(GONE) | (status == "deleted"), is_open=~status.is_in(["solved", "closed"])
    )
    records = [
        records_of(organizations, layouts["organizations"], request),
        records_of(users, layouts["users"], request),
    ]
    return Extract(all_records(records, request), activities=activities_of(tickets, layouts["tickets"], "ticket"))


def with_memberships(records: pl.DataFrame, memberships: pl.DataFrame) -> pl.DataFrame:
    if memberships.is_empty():
        return records
    is_person = pl.col("entity_type") == "person"
    people = _with_more(records.filter(is_person), "employer_ids", memberships, "company_id")
    return pl.concat([records.filter(~is_person), people])


def _with_more(users: pl.DataFrame, column: str, details: pl.DataFrame, detail: str) -> pl.DataFrame:
    """Each user's own values first, then those of the details."""
    if details.is_empty():
        return users
    more = details.sort(detail).group_by("source_id").agg(more=detail)
    joined = users.join(more, on="source_id", how="left", maintain_order="left").rename({column: "own"}, strict=False)
    values = gathered(joined, ["own", "more"])
    return users.with_columns(joined.select(values.alias(column)))
