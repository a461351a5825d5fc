"""What resolved companies lend their people: one employer, however each source names it."""

import polars as pl

from ukg.model.frames import hashes_of, left_join, records_in
from ukg.store import Draft, Graph
from ukg.store.updates import refresh

EMPLOYER_COLUMNS = ["record", "domain", "domain_is_odd", "words", "people"]  # of companies' profiles


def note_employers(
    graph: Draft, groups: pl.DataFrame, profiles: pl.DataFrame, scope: pl.DataFrame | None
) -> pl.DataFrame | None:
    """Update state.employers from company groups, and give the people whose employer now looks different."""
    members = left_join(groups.select("record", "group"), profiles.rename({"words": "name"}))
    # Records with people speak for a group, so that one without changes nothing for them when it comes or goes.
    members = members.with_columns(employer="record").sort(pl.col("people") == 0, "record")
    rows = members.select("record", "group")
    for column, *best_first in (("employer",), ("domain", "domain_is_odd"), ("name",)):
        offers = members.select("group", column, *best_first).drop_nulls(column)
        offers = offers.sort(best_first, maintain_order=True) if best_first else offers
        rows = left_join(rows, offers.filter(pl.col("group").is_first_distinct()).select("group", column), by="group")
    changed = refresh(graph, "state.employers", rows.drop("group"), scope)
    if changed is None:
        return None
    return records_in(graph.rows("state.affiliations", changed.select(target="record"), ["record"]))


def with_workplaces(profiles: pl.DataFrame, graph: Graph) -> pl.DataFrame:
    """Adds `account` (the company record named), `employer`, `other_place` and `employer_...`."""
    jobs = graph.rows("state.affiliations", profiles.select("record"))
    jobs = jobs.filter(pl.col("type") == "WORKS_AT", pl.col("position") < 2)
    employers = graph.rows("state.employers", jobs.select(record="target"))
    employers = employers.select("record", "employer", "domain", *name_hashes(employers["name"], "employer"))
    jobs = left_join(jobs, employers, by="target").drop_nulls("employer")
    main = jobs.filter(position=0).select(
        "record", "employer", "employer_name", "employer_start", account="target", employer_domain="domain"
    )
    other = jobs.filter(position=1).select("record", other_place=pl.coalesce("domain", "employer"))
    return left_join(left_join(profiles, main), other)


def name_hashes(words: pl.Series, prefix: str) -> list[pl.Series]:
    """PREFIX_name, and PREFIX_start, which a misspelt or shortened name and its domain usually keep."""
    letters = words.str.replace_all(" ", "", literal=True)
    parts = {"name": letters, "start": letters.str.head(6)}
    return [hashes_of(part, "company").alias(f"{prefix}_{name}") for name, part in parts.items()]
