"""The guard against an export that came out empty or cut short."""

import polars as pl

from ukg.connectors import Extract
from ukg.errors import UkgError

from .versions import Version

KEY = ["object", "source_id"]
SMALL = 100  # an object this small may lose any share of its records but the whole


def check_drops(source: str, before: Version, after: Extract) -> None:
    merged = after.successors.filter(kind="merged").select("source_id")
    for part in ("records", "activities"):
        had = before.frame(part, KEY)
        dropped = had.join(getattr(after, part).select(KEY), on=KEY, how="anti")
        if part == "records":
            dropped = dropped.join(merged, on="source_id", how="anti")
        for name, count in sorted(dropped["object"].value_counts().iter_rows()):
            total = had.select((pl.col("object") == name).sum()).item()
            if count == total or (total > SMALL and count > total / 2):
                raise UkgError(
                    f"{source}: this run would drop {count:,} of the {total:,} records of {name}, so nothing was "
                    f"changed. Check that the source is complete. If they are meant to go, run with "
                    f"`--allow-drop {source}`."
                )
