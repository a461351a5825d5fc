"""The guard against an export that came out empty or cut short."""

from ukg.connectors import Extract

from .versions import Version

KEY = ["object", "source_id"]
SMALL = 100  # an object this small may lose any share of its records but the whole


def lost_rows(source: str, before: Version, after: Extract) -> list[str]:
    """A sentence for each object that loses too many. Merged records count, since a misread file merges too."""
    losses = []
    for part in ("records", "activities"):
        had = before.frame(part, KEY)
        totals = dict(had["object"].value_counts().iter_rows())
        dropped = had.join(getattr(after, part).select(KEY), on=KEY, how="anti")
        losses += [
            f"{source}: this run would drop {count:,} of the {totals[name]:,} records of {name}. "
            "Check that the source is complete."
            for name, count in sorted(dropped["object"].value_counts().iter_rows())
            if count == totals[name] or (totals[name] > SMALL and count >= totals[name] / 4)
        ]
    return losses
