"""What an entity's tickets, opportunities and usage add up to."""

from datetime import date, timedelta

import polars as pl

from ukg.run import Run
from ukg.store import Graph

from .membership import Membership

WINDOW = timedelta(days=30)
COUNTS = ["open_tickets", "open_pipeline", "active_users", "events", "recent_events", "earlier_events"]
ROLL_UPS = [*COUNTS, "last_seen"]


def advance_window(run: Run) -> pl.Series:
    """Note the day of the newest event. Gives the company records whose windows it may have moved."""
    newest = str(run.graph.rows("state.usage", columns=["day"])["day"].max() or "")
    if newest == run.graph.fact("newest_event_day"):
        return pl.Series(dtype=pl.Int64)
    run.graph.set_fact("newest_event_day", newest)
    return run.graph.rows("state.usage", columns=["company_record"]).to_series().unique()


def roll_up(graph: Graph, side: str, members: pl.DataFrame, membership: Membership) -> pl.DataFrame:
    """One row for each entity of `members` (record, entity), which are companies or people."""
    reference = f"{side}_record"
    members = members.select(pl.col("record").alias(reference), "entity")
    records = members.select(reference)
    is_ticket = pl.col("activity_type") == "ticket"
    activities = (
        graph.rows("state.activities", records, [reference, "activity_type", "is_open", "amount"])
        .filter("is_open")
        .join(members, on=reference)
        .group_by("entity")
        .agg(
            open_tickets=is_ticket.sum().cast(pl.Int64),
            # Rounded, since a sum of floats depends on their order.
            open_pipeline=pl.col("amount").filter(~is_ticket).sum().round(2),
        )
    )
    usage = graph.rows("state.usage", records, ["company_record", "person_record", "day", "events", "last_seen"])
    newest = graph.fact("newest_event_day") if len(usage) else None
    age = pl.lit(date.fromisoformat(newest) if newest else None, pl.Date) - pl.col("day")
    user = pl.coalesce("person_entity", "person_record")
    usage = (
        membership.attach(usage.join(members, on=reference), person_entity="person_record")
        .with_columns(user=user, window=age.dt.total_days() // WINDOW.days)
        .with_columns(
            user=pl.when(pl.col("window").fill_null(0) == 0).then("user"),
            recent_events=pl.when(window=0).then("events"),
            earlier_events=pl.when(window=1).then("events"),
        )
        .group_by("entity")
        .agg(
            pl.col("events", "recent_events", "earlier_events").sum(),
            pl.col("last_seen").max(),
            active_users=pl.col("user").drop_nulls().n_unique().cast(pl.Int64),
        )
    )
    return (
        members.select("entity")
        .unique()
        .join(activities, on="entity", how="left")
        .join(usage, on="entity", how="left")
        .select("entity", pl.col(COUNTS).fill_null(0), "last_seen")
    )
