"""What resolved companies lend their people: one employer, however each source names it."""

import polars as pl

from ukg.frames import hashed, records_in
from ukg.store import Draft, Graph
from ukg.updates import refresh

EMPLOYER_COLUMNS = ["record", "domain", "domain_is_odd", "words"]  # of companies' profiles


def note_employers(
    graph: Draft, groups: pl.DataFrame, profiles: pl.DataFrame, scope: pl.DataFrame | None
) -> pl.DataFrame | None:
    """Update state.employers from company groups, and give the people whose employer now looks different."""
    members = groups.select("record", employer="group").join(profiles.rename({"words": "name"}), on="record")
    rows = members.select("record", "employer")
    for column, *best_first in (("domain", "domain_is_odd"), ("name",)):
        best = members.drop_nulls(column).sort(*best_first, "record").unique("employer", keep="first")
        rows = rows.join(best.select("employer", column), on="employer", how="left")
    changed = refresh(graph, "state.employers", rows, scope)
    if changed is None:
        return None
    return records_in(graph.rows("state.affiliations", changed.select(target="record"), ["record"]))


def with_workplaces(profiles: pl.DataFrame, graph: Graph, records: pl.DataFrame | None) -> pl.DataFrame:
    """Adds `account` (the company record named), `employer`, `other_place` and `employer_...`."""
    jobs = graph.rows("state.affiliations", records).filter(pl.col("type") == "WORKS_AT", pl.col("position") < 2)
    employers = graph.rows("state.employers", None if records is None else jobs.select(record="target").unique())
    employers = employers.select("record", "employer", "domain", *name_hashes(employers["name"], "employer"))
    jobs = jobs.join(employers, left_on="target", right_on="record")
    main = jobs.filter(position=0).select(
        "record", "employer", "employer_name", "employer_start", account="target", employer_domain="domain"
    )
    other = jobs.filter(position=1).select("record", other_place=pl.coalesce("domain", "employer"))
    found = profiles.select("record").join(main, on="record", how="left", maintain_order="left")
    return profiles.hstack(found.join(other, on="record", how="left", maintain_order="left").drop("record"))


def name_hashes(words: pl.Series, prefix: str) -> list[pl.Series]:
    """PREFIX_name, and PREFIX_start, which a misspelt or shortened name and its domain usually keep."""
    letters = pl.lit(words).str.replace_all(" ", "", literal=True)
    hashes = {"name": hashed(letters, "company"), "start": hashed(letters.str.head(6), "company")}
    return pl.select(value.alias(f"{prefix}_{name}") for name, value in hashes.items()).get_columns()


def domain_hash(domains: pl.Expr) -> pl.Expr:
    """As companies' profiles hold it."""
    return hashed(domains, "company:domain")
