"""Salesforce's objects as records, successors and activities."""

import re
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from ukg.model.words import null_where
from ukg.settings.entities import ADDRESS

from ..activities import activities_of
from ..extract import Extract
from ..layout import Layout, configure, with_creation
from ..money import money
from ..request import Request
from ..rows import DELETED, DROPPED, all_records, look_up_ids, names_of, records_of, rows_of, successors_of
from ..tables import key, stack
from ..values import flags
from .currencies import CURRENCIES, rates_of, with_conversions
from .ids import long_ids

EMPTY_LOOKUP = "^0{15}(AAA)?$"  # as weekly exports write it
ID = "^[0-9A-Za-z]{18}$"
ID_TARGETS = ["source_id", "master_id", "parent_id", "employer_ids", "contact_id", "company_id", "person_id"]
RESERVED = ("master_id", "contact_id", "is_person")


# A name with a space is a report's label. The others are the API's, which warehouse copies share.
def _layout(name: str, entity_type: str | None, columns: dict[str, list[str]], activity: str | None = None) -> Layout:
    common = {
        "source_id": ["Id", f"{name} ID"],
        "updated_at": ["SystemModstamp", "LastModifiedDate", "Last Modified", "updated at"],
        "deleted": ["IsDeleted", *DELETED],
    }
    cleaners = dict.fromkeys(ID_TARGETS, _stored_id)
    return Layout(name, entity_type, common | columns, reserved=RESERVED, cleaners=cleaners, activity_type=activity)


def _stored_id(text: pl.Expr) -> pl.Expr:
    return long_ids(pl.when(~text.str.contains(EMPTY_LOOKUP)).then(text))


def _address(prefix: str, target_prefix: str = "") -> dict[str, list[str]]:
    names = {
        "street": [f"{prefix}Street", f"{prefix} Address Line 1"],
        "city": [f"{prefix}City"],
        "region": [f"{prefix}State", f"{prefix} State/Province"],
        "postcode": [f"{prefix}PostalCode", f"{prefix} Zip/Postal Code"],
        "country": [f"{prefix}Country"],
    }
    return {target_prefix + target: columns for target, columns in names.items()}


MERGED = {"master_id": ["MasterRecordId"]}
PERSON = MERGED | {
    "name": ["Name", "Full Name"],
    "first_name": ["FirstName"],
    "last_name": ["LastName"],
    "suffix": ["Suffix"],
    "email": ["Email"],
    "phone": ["Phone", "MobilePhone", " Mobile"],
    "title": ["Title"],
}
# The columns of a Person Account, which hold the attributes of a person.
PERSON_ACCOUNT = {
    "is_person": ["IsPersonAccount"],
    "contact_id": ["PersonContactId"],
    "first_name": ["FirstName"],
    "last_name": ["LastName"],
    "person_email": ["PersonEmail"],
    "title": ["PersonTitle"],
    "birth_date": ["PersonBirthdate"],
}
ACCOUNT = {
    "name": ["Name", "Account Name"],
    "domain": ["Website"],
    "phone": ["Phone"],
    "industry": ["Industry"],
    "parent_id": ["ParentId", "Parent Account ID"],
    "parent_name": ["Parent Account"],
}
ACCOUNT_ADDRESSES = _address("Billing") | _address("Shipping", "other_")
CONTACT = {"employer_ids": ["AccountId"], "account_name": ["Account Name"], "birth_date": ["Birthdate"]}
LEAD = {
    "company": ["Company", "Company / Account"],
    "employer_ids": ["ConvertedAccountId"],
    "contact_id": ["ConvertedContactId"],
    "works_at:domain": ["Website"],
}
ACTIVITY = {"company_id": ["AccountId"], "account_name": ["Account Name"], "is_closed": ["IsClosed", " Closed"]}
ACTIVITY |= {"created_at": ["CreatedDate", "Date/Time Opened"]}
OPPORTUNITY = {
    "name": ["Name", "Opportunity Name"],
    "status": ["StageName", " Stage"],
    "is_won": ["IsWon", " Won"],
    "close_date": ["CloseDate"],
    "owner": ["Opportunity Owner", "Owner Name", "OwnerId"],
    "amount": ["Amount"],
    "currency": ["Amount Currency", "CurrencyIsoCode", "Opportunity Currency", " Currency", "Currency Code"],
    "converted_amount": ["Amount (converted)"],
    "converted_currency": ["Amount (converted) Currency"],
}
CASE = {
    "name": ["Subject"],
    "status": ["Status"],
    "person_id": ["ContactId"],
    "priority": ["Priority"],
    "closed_at": ["ClosedDate", "Date/Time Closed"],
    "owner": ["Case Owner", "Owner Name", "OwnerId"],
}
# Of an object that ukg.yaml names as an activity, such as Task or Invoice__c.
OTHER_ACTIVITY = {"name": ["Subject", "Name"], "status": ["Status"], "is_closed": ["IsClosed"], "amount": []}
OTHER_ACTIVITY |= {"currency": ["CurrencyIsoCode"], "company_id": ["AccountId"], "person_id": ["ContactId", "WhoId"]}
CONSENT = {"opt_out": ["HasOptedOutOfEmail", "Email Opt Out"], "do_not_call": ["DoNotCall"]}
# The attributes of FROM_SALESFORCE, by object.
SUPPLIED = {
    "Account": {
        "owner": ["Account Owner", "Owner Name", "OwnerId"],
        "opt_out": ["PersonHasOptedOutOfEmail"],
        "do_not_call": ["PersonDoNotCall"],
    },
    "Contact": CONSENT,
    "Lead": CONSENT,
}
LAYOUTS = [
    _layout("Account", "company", MERGED | ACCOUNT | ACCOUNT_ADDRESSES | PERSON_ACCOUNT),
    _layout("Contact", "person", PERSON | CONTACT | _address("Mailing")),
    _layout("Lead", "person", PERSON | LEAD | _address("")),
    _layout("Opportunity", None, ACTIVITY | OPPORTUNITY, "opportunity"),
    _layout("Case", None, ACTIVITY | CASE, "ticket"),
]
# Fields that only some orgs have turned on, so their absence is no news.
FEATURE_TARGETS = {
    "Account": [*PERSON_ACCOUNT, *CONSENT],
    "Contact": ["suffix"],
    "Lead": ["suffix"],
    "Opportunity": ["currency"],
    "Case": [],
}


def layouts_for(request: Request) -> dict[str, Layout]:
    company, person = (request.settings.entities[name] for name in ("company", "person"))
    # An attribute that the user declared under one of these names is theirs to map, unless it is a flag.
    supplied = {*company.supplied, *(name for name in CONSENT if person.attributes.get(name) == "flag")}
    layouts = {}
    for layout in LAYOUTS:
        more = {target: names for target, names in SUPPLIED.get(layout.name, {}).items() if target in supplied}
        layout = replace(layout, columns={**layout.columns, **more})
        layouts[key(layout.name)] = with_creation(layout, request, "CreatedDate")
    for name, described in request.source.objects.items():
        if described.activity and (key(name) in layouts or not re.fullmatch(r"\w+", name, re.ASCII)):
            request.refuse(f"ukg.yaml: sources.{request.name}.objects: `{name}` cannot be given an `activity`.")
        elif described.activity:
            dated = (
                {"created_at": ["CreatedDate"]}
                if "created_at" in request.settings.activity_types[described.activity]
                else {}
            )
            layouts[key(name)] = _layout(name, None, OTHER_ACTIVITY | dated, described.activity)
    return configure(list(layouts.values()), request)


def to_extract(tables: Mapping[str, pl.DataFrame], request: Request) -> Extract:
    rows = {name: rows_of(tables[name], layout, request) for name, layout in layouts_for(request).items()}
    extract = from_rows(_with_named_accounts(_with_known_successors(rows), request), request)
    return with_conversions(with_corrected_references(extract), rates_of(tables[CURRENCIES.name], request), request)


def _with_known_successors(rows: Mapping[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    """These columns drop and merge records, so text that is no ID and names no row is a blank, in any language."""
    ids = pl.concat(table["source_id"] for table in rows.values())

    def known(texts: pl.Series) -> pl.Series:
        odd = texts.filter(~texts.str.contains(ID))
        return null_where(texts, texts.is_in(odd.filter(~odd.is_in(ids.implode())).implode())) if len(odd) else texts

    return {
        name: table.with_columns(known(table[column]) for column in ("master_id", "contact_id") if column in table)
        for name, table in rows.items()
    }


def _with_named_accounts(rows: Mapping[str, pl.DataFrame], request: Request) -> dict[str, pl.DataFrame]:
    """A report may have an account's name and not its ID."""
    accounts = names_of(rows["Account"])
    named = {"Contact": "employer_ids", "Opportunity": "company_id", "Case": "company_id"}
    return {
        **rows,
        **{name: look_up_ids(rows[name], column, "account_name", accounts, request) for name, column in named.items()},
        "Account": look_up_ids(rows["Account"], "parent_id", "parent_name", accounts, request),
    }


def from_rows(rows: Mapping[str, pl.DataFrame], request: Request) -> Extract:
    layouts = layouts_for(request)
    accounts = _with_one_address(rows["Account"])
    is_person = flags(accounts, "is_person", request) | accounts["contact_id"].is_not_null()
    person_accounts = accounts.filter(is_person).with_columns(email="person_email")
    parts = [
        (layouts["Account"], accounts.filter(~is_person)),
        (replace(layouts["Account"], entity_type="person"), person_accounts.drop("parent_id")),
        (layouts["Contact"], _with_suffix(rows["Contact"])),
        (layouts["Lead"], _with_suffix(rows["Lead"])),
    ]
    records, successors = [], []
    for layout, part in parts:
        assert layout.entity_type
        is_merged = pl.col("master_id").ne_missing(pl.col("source_id")) & pl.col("master_id").is_not_null()
        successors.append(successors_of(part, "master_id", layout.entity_type, "merged"))
        part = part.filter(~is_merged)
        if layout.entity_type == "person" and "contact_id" in part:
            successors.append(successors_of(part.filter(~pl.col(DROPPED)), "contact_id", "person", "converted"))
        if len(part):
            records.append(records_of(part, layout, request))
    opportunities = money(rows["Opportunity"], "amount", "currency", request)
    opportunities = money(opportunities, "converted_amount", "converted_currency", request).with_columns(
        # A report may have the converted amount alone.
        pl.coalesce("amount", "converted_amount"),
        currency=pl.when(pl.col("amount").is_null() & pl.col("converted_amount").is_not_null())
        .then("converted_currency")
        .otherwise("currency"),
    )
    activities = [
        activities_of(opportunities, layouts["Opportunity"], request),
        activities_of(rows["Case"], layouts["Case"], request),
        *(
            activities_of(money(rows[name], "amount", "currency", request), layouts[name], request)
            for name, described in request.source.objects.items()
            if described.activity
        ),
    ]
    return Extract(all_records(records, request), pl.concat(successors), stack(activities))


def _with_one_address(accounts: pl.DataFrame) -> pl.DataFrame:
    """The shipping address stands in for a billing address that is wholly blank."""
    billing = [part for part in ADDRESS if accounts.schema.get(part) == pl.String]
    is_blank = pl.all_horizontal(pl.lit(True), *(pl.col(part).is_null() for part in billing))
    return accounts.with_columns(
        pl.when(is_blank).then(f"other_{part}").otherwise(part if part in billing else None).alias(part)
        for part in ADDRESS
        if accounts[f"other_{part}"].count() and accounts.schema.get(part) != pl.List
    )


def _with_suffix(people: pl.DataFrame) -> pl.DataFrame:
    """Jr and Sr tell two people apart, and `Name` already ends in them where there is one."""
    if not people["suffix"].count() or people.schema.get("name") == pl.List:
        return people
    parts = [part for part in ("first_name", "last_name", "suffix") if people.schema.get(part) == pl.String]
    name = pl.when(pl.col("suffix").is_not_null()).then(pl.concat_str(parts, separator=" ", ignore_nulls=True))
    return people.with_columns(name=pl.coalesce("name", name) if "name" in people else name)


def with_corrected_references(extract: Extract) -> Extract:
    return _without_person_employers(_following_merges(extract))


def _following_merges(extract: Extract) -> Extract:
    """Salesforce gives a loser's children to the master, and need not stamp them as changed."""
    merges = extract.successors.filter(kind="merged")
    if merges.is_empty():
        return extract

    def master(reference: pl.Expr, entity_type: str) -> pl.Expr:
        losers, masters = merges.filter(entity_type=entity_type).select("source_id", "successor_id")
        for _ in range(len(losers).bit_length()):  # each round halves what is left of a chain
            masters = masters.replace(losers, masters)
        return reference.replace(losers, masters)

    parent = master(pl.col("parent_id"), "company")
    return replace(
        extract,
        records=extract.records.with_columns(
            pl.col("employer_ids").list.eval(master(pl.element(), "company")),
            parent_id=pl.when(parent != pl.col("source_id")).then(parent),
        ),
        activities=extract.activities.with_columns(
            master(pl.col("company_id"), "company"), master(pl.col("person_id"), "person")
        ),
    )


def _without_person_employers(extract: Extract) -> Extract:
    """An AccountId may name a Person Account, which employs nobody and is itself the customer."""
    people = extract.records.filter(entity_type="person", object="Account")["source_id"].implode()
    if not people.list.len().item():
        return extract
    is_person = pl.col("company_id").is_in(people)
    return replace(
        extract,
        records=extract.records.with_columns(
            pl.when(~pl.col("employer_ids").list.first().is_in(people)).then("employer_ids")
        ),
        activities=extract.activities.with_columns(
            company_id=pl.when(~is_person).then("company_id"),
            person_id=pl.coalesce("person_id", pl.when(is_person).then("company_id")),
        ),
    )
