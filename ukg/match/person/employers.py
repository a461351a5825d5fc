"""What resolved companies lend their people: one employer, however each source names it."""

import polars as pl

from ukg.frames import hashed, records_in
from ukg.store import Draft, Graph
from ukg.updates import refresh


def note_employers(
    graph: Draft, groups: pl.DataFrame, profiles: pl.DataFrame, scope: pl.DataFrame | None
) -> pl.DataFrame | None:
    """Update state.employers from company groups, and give the people whose employer now looks different."""
    members = groups.select("record", employer="group").join(
        profiles.select("record", "name", "domain", "domain_is_odd"), on="record"
    )
    rows = members.select("record", "employer")
    for column, *best_first in (("domain", "domain_is_odd"), ("name",)):
        best = members.drop_nulls(column).sort(*best_first, "record").unique("employer", keep="first")
        rows = rows.join(best.select("employer", column), on="employer", how="left")
    changed = refresh(graph, "state.employers", rows, scope)
    if changed is None:
        return None
    return records_in(graph.rows("state.affiliations", changed.select(target="record"), ["record"]))


def with_workplaces(profiles: pl.DataFrame, graph: Graph, records: pl.DataFrame | None) -> pl.DataFrame:
    """Adds `account` (the company record named), `employer`, `other_employer`, `employer_domain`, `employer_name`."""
    jobs = graph.rows("state.affiliations", records).filter(
        pl.col("type") == "WORKS_AT", pl.col("position") < 2
    )
    employers = graph.rows(
        "state.employers", None if records is None else jobs.select(record="target").unique()
    )
    jobs = jobs.join(employers, left_on="target", right_on="record")
    main = jobs.filter(position=0).select(
        "record", "employer", account="target", employer_domain="domain", employer_name="name"
    )
    other = jobs.filter(position=1).select("record", other_employer="employer")
    found = profiles.select("record").join(main, on="record", how="left", maintain_order="left")
    return profiles.hstack(found.join(other, on="record", how="left", maintain_order="left").drop("record"))


def domain_hash(domains: pl.Expr) -> pl.Expr:
    """As companies' profiles hold it."""
    return hashed(domains, "company:domain")
