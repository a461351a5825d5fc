"""Changed and skewed forms of the generated sample."""

import numpy as np
import polars as pl
from polars import col

from ukg.demo import presence, world
from ukg.demo.dice import Dice
from ukg.demo.sample import write_sample

# Each file of records, with the column of its ID and of a name.
RECORD_FILES = {
    "salesforce/Account.csv": ("Id", "Name"),
    "salesforce/Contact.csv": ("Id", "LastName"),
    "salesforce/Lead.csv": ("Id", "LastName"),
    "zendesk/organizations.ndjson": ("id", "name"),
    "zendesk/users.ndjson": ("id", "name"),
}
EVENTS = "usage/events.ndjson"
RECORDS_PER_PERSON = 2.05  # at a company that all three sources hold


def _rewrite(file, change):
    if file.suffix == ".csv":
        change(pl.read_csv(file, infer_schema=False)).write_csv(file)
    else:
        change(pl.read_ndjson(file, infer_schema_length=10_000)).write_ndjson(file)


def _calls(folder):
    """Each line of the events, with the IDs that it names."""
    lines = pl.scan_csv(
        folder / "extracts" / EVENTS, has_header=False, separator="\0", quote_char=None, new_columns=["line"]
    )
    return lines.with_columns(
        col("line").str.extract(f'"{key}":"([^"]*)"').alias(key) for key in ("type", "userId", "groupId")
    )


def _write_calls(calls, file):
    calls.select("line").collect().write_csv(file, include_header=False, quote_style="never")


def some_ids(folder, share):
    return pl.read_csv(folder / "truth.csv", infer_schema=False)["id"].sample(fraction=share, seed=1).implode()


def rename(folder, ids):
    """Change these records' names, so that each has to be matched again."""
    for file, (key, name) in RECORD_FILES.items():
        renamed = pl.when(col(key).cast(pl.String).is_in(ids)).then(col(name) + "s").otherwise(name).alias(name)
        _rewrite(folder / "extracts" / file, lambda rows, renamed=renamed: rows.with_columns(renamed))
    calls = _calls(folder).filter(col("type") != "track", pl.coalesce("groupId", "userId").is_in(ids))
    later = col("line").str.replace('"m-', '"n-').str.replace('"timestamp":"....', '"timestamp":"2027')
    renamed = later.str.replace(r'"name":(?:null|"([^"]*)")', '"name":"${1}s"')
    _write_calls(
        calls.with_columns(renamed).unique(["type", "groupId", "userId"]), folder / "extracts/usage/events-2.ndjson"
    )


def leave_out(folder, ids):
    for file, (key, _) in RECORD_FILES.items():
        is_kept = ~col(key).cast(pl.String).is_in(ids)
        _rewrite(folder / "extracts" / file, lambda rows, is_kept=is_kept: rows.filter(is_kept))
    named = pl.any_horizontal(col("userId", "groupId").is_in(ids).fill_null(False))
    _write_calls(_calls(folder).filter(~named), folder / "extracts" / EVENTS)


def write_namesake_accounts(folder, accounts):
    """Usage accounts that are all called "My Workspace", each with one user. Gives the number of records."""
    dice = Dice(np.random.default_rng(1), accounts)
    founders = world.companies(dice).with_columns(person=col("company") + accounts)
    people = world.people(founders, dice, pl.Series(dtype=pl.String))
    (folder / "usage").mkdir()
    people.select(id="company", name=pl.lit("My Workspace")).write_csv(folder / "usage/accounts.csv")
    name, email = pl.format("{} {}", "first", "last"), pl.coalesce("work_mail", "private_mail")
    people.select(id="person", account_id="company", name=name, email=email).write_csv(folder / "usage/users.csv")
    (folder / "ukg.yaml").write_text("sources:\n  usage: {type: usage, path: usage}\n")
    return 2 * accounts


def write_one_company(folder, people):
    """A company that all three sources hold, with about this many people. Gives the number of records."""
    dice = Dice(np.random.default_rng(1), 100)
    companies = presence.place_companies(world.companies(dice), dice, records=200)
    company = companies.drop_nulls(["account", "organization", "workspace", "domain"]).head(1)
    records = int(people * RECORDS_PER_PERSON)
    write_sample(folder, company, records, dice)
    return records
