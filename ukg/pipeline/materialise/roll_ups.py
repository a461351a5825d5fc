"""What an entity's tickets, opportunities and usage add up to."""

from datetime import date, timedelta

import polars as pl

from ukg.pipeline.context import Run
from ukg.settings import Settings
from ukg.system.clock import now

from .membership import Membership

WINDOW = timedelta(days=30)
FIRST_DAY = date(1970, 1, 2)  # a clock that was never set gives an earlier one
USAGE_COUNTS = ["active_users", "events", "recent_events", "earlier_events"]
ROLL_UPS = ["open_tickets", "open_pipeline", *USAGE_COUNTS, "last_seen", "pipeline_currency"]
MONEY = ["amount", "currency", "converted_amount", "converted_currency"]


def roll_ups_of(settings: Settings, entity_type: str) -> list[str]:
    """An attribute of the user's own keeps its name."""
    attributes = settings.entities[entity_type].attributes
    return [name for name in ROLL_UPS if entity_type == "company" and name not in attributes]


def advance_window(run: Run) -> pl.Series:
    """Note the day of the newest event. Gives the company records whose windows it may have moved."""
    days = run.graph.rows("state.usage", columns=["day"])["day"]
    # A later day than any time zone has reached is a wrong clock's.
    newest = str(days.filter(days.is_between(FIRST_DAY, now().date() + timedelta(days=1))).max() or "")
    if newest == run.graph.fact("newest_event_day"):
        return pl.Series(dtype=pl.Int64)
    run.graph.set_fact("newest_event_day", newest)
    return run.graph.rows("state.usage", columns=["company_record"]).to_series().unique()


def with_worth(activities: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Each amount as `worth`, in `worth_currency`. That is the project's, where there is a way to convert it."""
    is_converted = pl.col("converted_amount").is_not_null() & pl.col("currency").ne_missing(settings.currency or "")
    worth = pl.when(is_converted).then("converted_amount").otherwise("amount")
    currency = pl.when(is_converted).then("converted_currency").otherwise("currency")
    if not settings.currency:
        return activities.with_columns(worth=worth, worth_currency=currency)
    rates = settings.rates | {settings.currency: 1.0}

    def rate(code: pl.Expr) -> pl.Expr:
        return code.fill_null(settings.currency).replace_strict(rates, default=None, return_dtype=pl.Float64)

    converted = pl.coalesce(worth * rate(currency), pl.col("amount") * rate(pl.col("currency")))
    return activities.with_columns(
        worth=pl.coalesce(converted, worth),
        worth_currency=pl.when(converted.is_null()).then(currency).otherwise(pl.lit(settings.currency)),
    )


def _open_activities(activities: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """By entity. A figure is null if it would depend on a status that is not classed, or add unlike currencies."""
    is_ticket, is_unclassed = pl.col("activity_type") == "ticket", pl.col("is_open").is_null()
    is_money = ~is_ticket & (pl.col("worth") != 0)
    currencies = pl.col("worth_currency").filter(is_money)
    is_addable = (currencies == settings.currency).all() if settings.currency else currencies.n_unique() <= 1
    is_known = is_addable & ~is_unclassed.filter(is_money).any()
    return (
        with_worth(activities.filter(pl.col("is_open").fill_null(True)), settings)
        .group_by("entity")
        .agg(
            open_tickets=pl.when(~is_unclassed.filter(is_ticket).any()).then(is_ticket.sum().cast(pl.Int64)),
            # Rounded, since a sum of floats depends on their order.
            open_pipeline=pl.when(is_known).then(pl.col("worth").filter(is_money).sum().round(2)),
            pipeline_currency=pl.when(is_known).then(currencies.first()),
            is_active=pl.lit(True),
        )
    )


def roll_up(run: Run, side: str, members: pl.DataFrame, membership: Membership) -> pl.DataFrame:
    """One row for each entity of `members` (record, entity), which are companies or people."""
    graph, reference = run.graph, f"{side}_record"
    members = members.select(pl.col("record").alias(reference), "entity")
    records = members.select(reference)
    activities = graph.rows("state.activities", records, [reference, "activity_type", "is_open", *MONEY])
    activities = _open_activities(activities.join(members, on=reference), run.settings)
    usage = graph.rows("state.usage", records, ["company_record", "person_record", "day", "events", "last_seen"])
    newest = graph.fact("newest_event_day") if len(usage) else None
    age = pl.lit(date.fromisoformat(newest) if newest else None, pl.Date) - pl.col("day")
    user = pl.coalesce("person_entity", "person_record")
    usage = (
        membership.with_entities(usage.join(members, on=reference), person_entity="person_record")
        .with_columns(user=user, window=age.dt.total_days() // WINDOW.days)
        .with_columns(
            user=pl.when((pl.col("window") == 0) | pl.col("day").is_null()).then("user"),
            last_seen=pl.when(pl.col("window") >= 0, pl.col("day") >= FIRST_DAY).then("last_seen"),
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
        .with_columns(
            *(pl.when("is_active").then(name).otherwise(0) for name in ("open_tickets", "open_pipeline")),
            pl.col(USAGE_COUNTS).fill_null(0),
        )
        .with_columns(
            pl.col("pipeline_currency").fill_null(
                pl.when(open_pipeline=0).then(pl.lit(run.settings.currency, pl.String))
            )
        )
        .select("entity", *ROLL_UPS)
    )
