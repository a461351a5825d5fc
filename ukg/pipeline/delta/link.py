"""Bringing links up to date, and what companies learn from their people."""

from collections.abc import Callable
from functools import partial

import polars as pl

from ukg.model.frames import PAIR, left_join, semi_join
from ukg.model.tables import SLICE, Read, Tables
from ukg.pipeline.context import Run
from ukg.pipeline.link import (
    AFFILIATION_COLUMNS,
    MAX_HOLDERS,
    MAX_RECORDS,
    affiliations_of,
    domain_hash,
    held_values,
    identifier_columns,
    links_of,
    naming_attributes,
    shared_values,
)
from ukg.pipeline.match.company import people
from ukg.settings import Settings
from ukg.store import Graph
from ukg.system.batches import stacked

from .match import of_type
from .scope import Scope, rewrite
from .slices import in_slices


def link(run: Run, changed: Scope) -> Scope:
    """Gives the records that must be matched again."""
    if changed:
        changed = _relink(run, changed)
    if not (changed.through(run.graph, "state.affiliations", "record", "record") or of_type(run, changed, "company")):
        return changed
    return changed | _learn_from_people(run, changed)


def _relink(run: Run, changed: Scope) -> Scope:
    graph, settings = run.graph, run.settings
    successors = graph.rows("state.successors", columns=["record", "successor"])

    def of_records(step: Callable[..., pl.DataFrame], records: Scope, columns: list[str]) -> pl.DataFrame:
        work = partial(step, settings=settings, successors=successors)
        if run.spark:
            return run.spark.of_lookup(work, columns)
        return stacked(work, graph.batches("lookup", records.on("record"), columns))

    def held_by(records: Scope) -> pl.DataFrame:
        return of_records(held_values, records, identifier_columns(settings))

    affiliations = of_records(affiliations_of, changed, AFFILIATION_COLUMNS)
    moved = rewrite(graph, "state.affiliations", affiliations, changed)

    held = held_by(changed)
    # A record's own number is the value that external IDs and predecessors hold.
    values = changed | changed.through(graph, "state.identifiers", "record", "value") | changed.to(held["value"])
    rewrite(graph, "state.identifiers", held.select("record", "value"), changed)
    graph.release("state.identifiers")
    if others := values.through(graph, "state.identifiers", "value", "record") - changed:
        held = pl.concat([held, values.keep(held_by(others), "value")])

    naming = (name for described in settings.entities.values() for name in naming_attributes(described))
    reads = [
        SLICE.to("lookup", columns=[*identifier_columns(settings), *naming]),
        SLICE.to("lookup", "value", "record", ["record"]),
    ]
    shared, links = in_slices(run, partial(_links, successors=successors), held, "value", reads)
    reweighed = _weighed_differently(rewrite(graph, "state.shared_values", shared, values, "value"))
    relinked = rewrite(graph, "state.links", links, values, "value")
    return changed | changed.reach(
        lambda _: [
            moved.filter(type="WORKS_AT")["target"],
            semi_join(held, reweighed, by="value")["record"],
            _with_lent_domain(graph, reweighed),
            *relinked.select(PAIR),
        ]
    )


def _links(tables: Tables, settings: Settings, held: pl.DataFrame, successors: pl.DataFrame) -> list[pl.DataFrame]:
    shared = shared_values(tables, settings, held, successors)
    return [shared, links_of(tables, held, shared)]


def _weighed_differently(reshared: pl.DataFrame) -> pl.Series:
    """One more holder of a value that already proves nothing changes nothing for the others."""
    is_useless = pl.col("holders") >= MAX_HOLDERS
    weight = reshared.select("value", "holders", pl.when(~is_useless).then("names"), pl.col("records") > MAX_RECORDS)
    return weight.filter(pl.struct(pl.all()).is_unique())["value"]


def _with_lent_domain(graph: Graph, values: pl.Series) -> pl.Series:
    """Companies that were lent one of these as a domain. They do not count as its holders, but are weighed by it."""
    if values.is_empty():
        return values
    lent = graph.rows("state.company_domains", pl.DataFrame({"standing": ["lent"]}), ["record", "domain"])
    return semi_join(lent.with_columns(value=domain_hash(pl.col("domain"))), values, by="value")["record"]


def _learn_from_people(run: Run, changed: Scope) -> Scope:
    """Write state.company_domains and state.staff. Gives the companies that changed."""
    graph = run.graph
    employers = changed.reach(lambda _: [_jobs(graph, changed, "record")["target"]])
    # A linked record's domains can discredit this one's, so it is redone too.
    companies = _with_linked(graph, changed | employers)
    rows = graph.rows("lookup", companies.on("record"), ["record", "entity_type"]).filter(entity_type="company")
    domains, staff = in_slices(run, _shown_by_people, rows.select("record"), None, _reads_of_people())
    domains = rewrite(graph, "state.company_domains", domains, companies)
    staff = rewrite(graph, "state.staff", staff, companies)
    return companies.to(domains["record"], staff["record"])


def _shown_by_people(tables: Tables, settings: Settings, records: pl.DataFrame) -> list[pl.DataFrame]:
    companies = Scope(records["record"])
    around = _with_linked(tables, companies)
    rows = tables.rows("lookup", around.on("record"), people.COMPANY_COLUMNS)
    jobs = _jobs(tables, around, "target")
    employees = Scope.of(jobs["record"])
    jobs = people.telling_jobs(jobs, _jobs(tables, employees, "record"), rows)
    persons, addresses = people.describe(settings, tables.rows("lookup", employees.on("record"), people.PERSON_COLUMNS))
    links = companies.pairs(tables, "state.links")
    domains = people.company_domains(settings, rows, left_join(jobs, persons, by="person"), links)
    staff = people.staff(tables, jobs, persons, addresses, employees.pairs(tables, "state.links"))
    return [companies.keep(domains), companies.keep(staff)]


def _reads_of_people() -> list[Read]:
    links = [SLICE.to("state.links", by=side) for side in PAIR]
    around = (SLICE, "record"), *zip(links, PAIR[::-1], strict=True)
    jobs = Read("state.affiliations", "target", around)
    return [
        Read("lookup", "record", (*around, (jobs, "record")), (*people.COMPANY_COLUMNS, *people.PERSON_COLUMNS)),
        jobs.to("state.affiliations"),  # which holds the jobs too
        *(Read("state.links", side, ((SLICE, "record"), (jobs, "record"))) for side in PAIR),
        Read("state.shared_values"),
    ]


def _jobs(tables: Tables, records: Scope, by: str) -> pl.DataFrame:
    return tables.rows("state.affiliations", records.on(by)).filter(type="WORKS_AT")


def _with_linked(tables: Tables, records: Scope) -> Scope:
    return records | records.reach(lambda _: records.pairs(tables, "state.links", PAIR))
