"""What a company's people lend it: their work domains and their identities."""

import operator
import re
from functools import partial

import polars as pl
from rapidfuzz import fuzz

from ukg.model.frames import PAIR, distinct, left_join, likeness, on_distinct, records_in, semi_join, values_of
from ukg.model.kinds.company_name import parse
from ukg.model.kinds.domain import brand, nobodys_domains
from ukg.model.kinds.email import work_domain
from ukg.pipeline.context import Run
from ukg.pipeline.link import MAX_RECORDS, identifiers_of
from ukg.pipeline.normalise import own_domains
from ukg.store import Graph
from ukg.store.updates import refresh
from ukg.system.batches import in_threads

from ..comparison import on_rows
from ..measures import usable

MAX_EMPLOYERS = 5  # somebody in more workspaces than this is a consultant, and says nothing of any
COMPANIES = pl.DataFrame({"entity_type": ["company"]})
PERSON_COLUMNS = ["record", "entity_type", "email", "more_values", "work_domain"]
COMPANY_COLUMNS = ["record", "entity_type", "name", "domain", "email", "more_values"]


def lend(run: Run, dirty: pl.DataFrame | None) -> tuple[pl.DataFrame | None, pl.DataFrame | None]:
    """Update state.company_domains and state.staff. Gives the companies that changed, and the domains."""
    graph = run.graph
    companies = around = None
    if dirty is not None:
        employers = graph.rows("state.affiliations", dirty).filter(type="WORKS_AT").select("target")
        companies = records_in(dirty, employers)
        # A linked record's domains can discredit this one's, so it is redone too, and its own links are read.
        companies = records_in(companies, links_of(graph, companies).select(PAIR))
        around = records_in(companies, links_of(graph, companies).select(PAIR))

    rows = graph.rows("lookup", COMPANIES if around is None else around, COMPANY_COLUMNS).filter(entity_type="company")
    jobs, people, addresses = _jobs(run, None if around is None else rows.select(target="record"))
    jobs = semi_join(jobs, rows["record"])
    parts = [
        partial(_domains, run, rows, left_join(jobs, people, by="person"), companies),
        partial(_staff, run, jobs, people, addresses, around is None),
    ]
    domains, staff = in_threads(operator.call, parts)
    if companies is not None:
        domains, staff = (frame.join(companies, on="record", how="semi") for frame in (domains, staff))
    new_domains = refresh(graph, "state.company_domains", domains, companies)
    new_staff = refresh(graph, "state.staff", staff, companies)
    if new_domains is None or new_staff is None:
        return None, None
    return records_in(new_domains.select("record"), new_staff.select("record")), distinct(
        "domain", new_domains["domain"]
    )


def links_of(graph: Graph, records: pl.DataFrame | None) -> pl.DataFrame:
    if records is None:
        return graph.rows("state.links")
    return pl.concat(graph.rows("state.links", records.rename({"record": side})) for side in PAIR).unique()


def _jobs(run: Run, companies: pl.DataFrame | None) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Who works at the companies (`person`, `record`), those people's work domains, and their addresses' hashes."""
    graph, ours = run.graph, own_domains(run.settings)
    jobs = graph.rows("state.affiliations", companies).filter(type="WORKS_AT").select("record", "target")
    persons = None if companies is None else records_in(jobs.select("record"))
    busy = graph.rows("state.affiliations", persons, ["record", "position"]).filter(position=MAX_EMPLOYERS)

    def describe(people: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        people = people.filter(entity_type="person")
        if ours:
            is_ours = people["email"].str.contains(rf"[@.]({'|'.join(map(re.escape, ours))})$")
            people = people.filter(~is_ours.fill_null(False))
        addresses = identifiers_of(people, "person", "email", run.settings)
        return people.select("record", "work_domain"), addresses.select("value", "record")

    people, addresses = zip(*in_threads(describe, graph.batches("lookup", persons, PERSON_COLUMNS)), strict=True)
    telling = jobs.lazy().join(busy.lazy(), on="record", how="anti").select(person="record", record="target").unique()
    return telling.collect(), pl.concat(people), pl.concat(addresses)


def _staff(run: Run, jobs: pl.DataFrame, people: pl.DataFrame, addresses: pl.DataFrame, is_whole: bool) -> pl.DataFrame:
    addresses = usable(run.graph, addresses).filter(pl.col("records") <= MAX_RECORDS)
    links = links_of(run.graph, None if is_whole else people.select("record"))
    linked = semi_join(pl.concat(links.select("value", record=side) for side in PAIR), people["record"])
    identities = pl.concat([addresses.select("value", "record"), linked])
    staff = jobs.lazy().join(identities.lazy(), left_on="person", right_on="record")
    return staff.select("record", person="value").unique().collect()


def _domains(run: Run, rows: pl.DataFrame, jobs: pl.DataFrame, companies: pl.DataFrame | None) -> pl.DataFrame:
    stated = values_of(rows, "domain").select("record", domain="value", is_own=pl.lit(True))
    mailed = rows.select("record", work_domain=work_domain(rows["email"], own_domains(run.settings)))
    used = (
        pl.concat([jobs.select(mailed.columns), mailed])
        .drop_nulls()
        .group_by("record", domain="work_domain")
        .agg(people=pl.len())
        .with_columns(share=pl.col("people") / pl.col("people").sum().over("record"))
    )
    offered = stated.join(used, on=["record", "domain"], how="full", coalesce=True).with_columns(
        pl.col("is_own").fill_null(False), pl.col("people", "share").fill_null(0)
    )
    # Only a record with a choice of domains needs its name to choose.
    links = links_of(run.graph, companies)
    neighbours = pl.concat([links.select(record=one, other=other) for one, other in (PAIR, PAIR[::-1])])
    rivals = pl.concat(
        [
            used.select("record", "domain"),
            neighbours.join(offered, left_on="other", right_on="record").select("record", "domain"),
        ]
    )
    choices = pl.concat([offered.select("record", "domain"), rivals]).unique()
    is_free = pl.col("domain").is_in(nobodys_domains().implode())
    choices = choices.filter((pl.len().over("record") > 1) | is_free).join(rows.select("record", "name"), on="record")
    spelled = choices.filter(spells(on_distinct(choices["name"], parse)["words"], brand(choices["domain"])))

    offered = offered.join(
        spelled.select("record", "domain", is_spelled=pl.lit(True)), on=["record", "domain"], how="left"
    ).with_columns(pl.col("is_spelled").fill_null(False))
    is_own, is_spelled, share = pl.col("is_own"), pl.col("is_spelled"), pl.col("share")
    has_rival = pl.col("record").is_in(spelled.join(rivals, on=["record", "domain"])["record"].implode())
    # A list of domains that holds the right one was made with care.
    is_careful = (is_own & is_spelled).any().over("record")
    is_unsupported = ~is_spelled & (share < 0.25)
    is_usual = (share > 0.5) | (share >= 0.3) & (pl.col("people") > 1)
    is_lent = is_spelled | is_usual & ~is_spelled.any().over("record")
    standing = (
        pl.when(is_own & is_unsupported & (has_rival & ~is_careful | is_free))
        .then(pl.lit("low_fidelity"))
        .when(is_own)
        .then(pl.lit("own"))
        .when(is_lent)
        .then(pl.lit("lent"))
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
