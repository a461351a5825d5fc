"""Saying what happened to records and entities, by comparing before and after."""

from collections import Counter

import polars as pl

from ukg.settings import Settings


def find_moves(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    """The outer join to the previous graph. As SQL, planning it would cost each streamed batch 7 ms."""
    return (
        before.select("record", old_entity="entity")
        .join(after.select("record", "entity"), on="record", how="full", coalesce=True)
        .filter(pl.col("old_entity").ne_missing(pl.col("entity")))
    )


def find_changes(before: pl.DataFrame, after: pl.DataFrame, moves: pl.DataFrame) -> pl.DataFrame:
    """In an order that a consumer can replay: every ID is created before another row leads to it."""
    fates = after.drop("rox_id").join(
        before.select("entity", was_live="is_live", old_successor="successor"), on="entity", how="left"
    )
    fates = fates.with_columns(pl.col("was_live").fill_null(False), other_entity=pl.col("successor"))
    is_live, was_live, redirects = pl.col("is_live"), pl.col("was_live"), pl.col("successor").is_not_null()
    parts = (
        moves.select(entity="old_entity", other_entity="entity")
        .drop_nulls()
        .unique()
        .join(fates.drop("other_entity"), on="entity")
        .filter(pl.col("other_entity").ne_missing(pl.col("successor")))
    )
    kinds = {
        "created": fates.filter(is_live & ~was_live),
        "split": parts,
        "merged": fates.filter(redirects & pl.col("old_successor").is_null()),
        "dropped": fates.filter(was_live & ~is_live & ~redirects),
    }
    return pl.concat(
        rows.select(pl.lit(change).alias("change"), "entity", "other_entity", "entity_type", "was_live").sort(
            "entity", "other_entity"
        )
        for change, rows in kinds.items()
    )


def count_entities(settings: Settings, existing: dict[str, int], changes: pl.DataFrame) -> dict[str, Counter[str]]:
    """By type: the total now, and how many are new, merged away, split and dropped."""
    change = pl.col("change")
    parts = changes.filter(change == "split")["other_entity"].implode()
    is_retired = change.is_in(["merged", "dropped"]) & pl.col("was_live")
    counts = changes.group_by("entity_type").agg(
        total=(change == "created").sum().cast(pl.Int64) - is_retired.sum(),
        new=((change == "created") & ~pl.col("entity").is_in(parts)).sum(),
        merged=(is_retired & (change == "merged")).sum(),
        split=pl.col("entity").filter(change == "split").n_unique(),
        dropped=(change == "dropped").sum(),
    )
    by_type = {name: Counter(total=0, new=0, merged=0, split=0, dropped=0) for name in settings.entities}
    for row in [
        *({"entity_type": name, "total": total} for name, total in existing.items()),
        *counts.iter_rows(named=True),
    ]:
        by_type.setdefault(row.pop("entity_type"), Counter()).update(row)
    return {name: found for name, found in by_type.items() if name in settings.entities or any(found.values())}
