"""What a company's people show of it: its domain, and who its staff are."""

import re

import polars as pl
from rapidfuzz import fuzz

from ukg.model.frames import PAIR, collected, likeness, on_distinct, semi_join, values_of
from ukg.model.kinds.company_name import parse
from ukg.model.kinds.domain import brand, nobodys_domains
from ukg.model.kinds.email import work_domain
from ukg.model.tables import Tables
from ukg.pipeline.link import MAX_RECORDS, identifiers_of
from ukg.pipeline.normalise import agencies, own_domains
from ukg.settings import Settings

from ..comparison import on_rows
from ..measures import usable

MAX_EMPLOYERS = 5  # somebody in more workspaces than this is a consultant, and says nothing of any
GUESTS_SAY = 0.1  # in an account's domain, of somebody who is in other accounts too
PERSON_COLUMNS = ["record", "entity_type", "email", "more_values", "work_domain"]
COMPANY_COLUMNS = ["record", "entity_type", "name", "domain", "email", "more_values"]


def telling_jobs(jobs: pl.DataFrame, all_jobs: pl.DataFrame, companies: pl.DataFrame) -> pl.DataFrame:
    """`person`, `record` and whether they `has_others`, from affiliations to the companies.

    `all_jobs` has every employer of those people.
    """
    busy = all_jobs.lazy().filter(position=MAX_EMPLOYERS)
    telling = jobs.lazy().join(busy, on="record", how="anti").select(person="record", record="target").unique()
    several = all_jobs.filter(position=1)["record"].implode()
    jobs = semi_join(collected(telling, len(jobs)), companies["record"])
    return jobs.with_columns(has_others=pl.col("person").is_in(several))


def describe(settings: Settings, rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The work domains of the people among some rows, and the hashes of their addresses.

    Our own staff are left out, and an agency's people are nobody's staff.
    """
    people = rows.filter(entity_type="person")
    if ours := own_domains(settings):
        is_ours = people["email"].str.contains(rf"[@.]({'|'.join(map(re.escape, ours))})$")
        people = people.filter(~is_ours.fill_null(False))
    regulars = people.filter(~pl.col("work_domain").is_in(agencies(settings)).fill_null(False))
    addresses = identifiers_of(regulars, "person", "email", settings)
    return people.select("record", "work_domain"), addresses.select("value", "record")


def staff(
    tables: Tables, jobs: pl.DataFrame, people: pl.DataFrame, addresses: pl.DataFrame, links: pl.DataFrame
) -> pl.DataFrame:
    """Rows of state.staff: a person is known by each address, and by each value that links their records."""
    addresses = usable(tables, addresses).filter(pl.col("records") <= MAX_RECORDS)
    linked = semi_join(pl.concat(links.select("value", record=side) for side in PAIR), people["record"])
    identities = pl.concat([addresses.select("value", "record"), linked])
    known = jobs.lazy().join(identities.lazy(), left_on="person", right_on="record")
    return collected(known.select("record", person="value").unique(), len(jobs))


def company_domains(settings: Settings, rows: pl.DataFrame, jobs: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Rows of state.company_domains. `jobs` has each person's work domain."""
    is_agency = pl.col("domain").is_in(agencies(settings))
    stated = values_of(rows, "domain").select("record", domain="value", is_own=pl.lit(True))
    mailed = rows.select("record", work_domain=work_domain(rows["email"], own_domains(settings)))
    used = (
        pl.concat([jobs.select(*mailed.columns, "has_others"), mailed.with_columns(has_others=False)])
        .drop_nulls()
        .group_by("record", domain="work_domain")
        .agg(people=pl.len(), say=pl.when("has_others").then(GUESTS_SAY).otherwise(1).sum())
        .with_columns(say=pl.col("say") * ~is_agency)
        .with_columns(share=(pl.col("say") / pl.col("say").sum().over("record")).fill_nan(0))
    )
    offered = stated.join(used, on=["record", "domain"], how="full", coalesce=True).with_columns(
        pl.col("is_own").fill_null(False), pl.col("people", "share").fill_null(0)
    )
    # Only a record with a choice of domains needs its name to choose.
    neighbours = pl.concat([links.select(record=one, other=other) for one, other in (PAIR, PAIR[::-1])])
    rivals = pl.concat(
        [
            used.select("record", "domain"),
            neighbours.join(offered, left_on="other", right_on="record").select("record", "domain"),
        ]
    )
    choices = pl.concat([offered.select("record", "domain"), rivals]).unique()
    is_free = pl.col("domain").is_in(nobodys_domains().implode())
    choices = choices.filter((pl.len().over("record") > 1) | is_free | is_agency).join(
        rows.select("record", "name"), on="record"
    )
    spelled = choices.filter(spells(on_distinct(choices["name"], parse)["words"], brand(choices["domain"])))

    offered = offered.join(
        spelled.select("record", "domain", is_spelled=pl.lit(True)), on=["record", "domain"], how="left"
    ).with_columns(pl.col("is_spelled").fill_null(False))
    is_own, is_spelled, share = pl.col("is_own"), pl.col("is_spelled"), pl.col("share")
    has_rival = pl.col("record").is_in(spelled.join(rivals, on=["record", "domain"])["record"].implode())
    # A list of domains that holds the right one was made with care.
    is_careful = (is_own & is_spelled).any().over("record")
    is_unsupported = ~is_spelled & (share < 0.25)
    is_named = pl.col("record").is_in(rows.drop_nulls("name")["record"].implode()) if settings.agencies else False
    is_usual = (share > 0.5) | (share >= 0.3) & (pl.col("people") > 1)
    is_lent = is_spelled | is_usual & ~is_spelled.any().over("record")
    standing = (
        pl.when(is_own & is_unsupported & (has_rival & ~is_careful | is_free | is_agency & is_named))
        .then(pl.lit("low_fidelity"))
        .when(is_own)
        .then(pl.lit("own"))
        .when(is_lent)
        .then(pl.lit("lent"))
        .when(share < 0.5)
        .then(pl.lit("low_fidelity"))
    )
    return offered.select("record", "domain", standing=standing).drop_nulls()


def spells(words: pl.Series, brands: pl.Series) -> pl.Series:
    """Whether each name supports a domain: `halden robotics` does `halden`, `haldenrobotics` and `gethalden`."""
    rows = pl.DataFrame({"words": words, "brand": brands}).with_columns(
        compact=pl.col("words").str.replace_all(" ", "", literal=True), first=pl.col("words").str.extract(r"^(\S+)")
    )
    compact, first, chosen = pl.col("compact"), pl.col("first"), pl.col("brand")
    plain = (
        chosen.str.contains(first, literal=True) & (first.str.len_chars() >= 4)
        | compact.str.contains(chosen, literal=True) & (chosen.str.len_chars() >= 4)
        | chosen.str.starts_with(compact.str.head(6))
        | compact.str.starts_with(chosen)
    )
    rows = rows.with_columns(plain=plain)

    def roughly(words: pl.Series, compact: pl.Series, chosen: pl.Series) -> pl.Series:
        initials = words.str.replace_all(r"(\S)\S* ?", "$1")
        by_initials = (chosen.str.strip_prefix(initials) != chosen) & (initials.str.len_chars() >= 2)
        return by_initials | (likeness(compact.str.head(8), chosen.str.head(8), fuzz.ratio) >= 75)

    rough = on_rows(rows, ~pl.col("plain"), ["words", "compact", "brand"], roughly)
    return (rows["plain"] | rough).fill_null(False)
