"""An entity's product usage: by the week, and in the two windows that its roll-ups count."""

from datetime import date, timedelta

from ukg.pipeline.materialise.roll_ups import FIRST_DAY, WINDOW_DAYS
from ukg.store import Graph
from ukg.system.database import is_among, sql_text

from .model import Entity, Period, Usage
from .summaries import Row

WEEKS = 26


def usage_of(graph: Graph, entity: Entity) -> Usage | None:
    """None if it has no events. `entity` has all its members."""
    if (side := entity.summary.entity_type) not in ("company", "person"):
        return None
    newest = date.fromisoformat(graph.fact("newest_event_day") or str(FIRST_DAY))
    records = is_among(f"{side}_record", (member.key.number for member in entity.members))

    def counted(days: int) -> dict[int | None, Row]:
        sql = sql_text("entities/usage").format(records=records)
        return {row["period"]: row for row in graph.fetch(sql, first_day=FIRST_DAY, newest_day=newest, days=days)}

    if not (weeks := counted(7)):
        return None
    undated = weeks.pop(None, {}).get("events", 0)
    if not weeks:
        return Usage([], [], 0, undated, None)
    began = graph.fetch("select min(day) as day from state.usage where day >= $first", first=FIRST_DAY)[0]["day"]
    shown = _periods(weeks, 7, WEEKS, began, newest)
    return Usage(
        weeks=shown,
        windows=_periods(counted(WINDOW_DAYS), WINDOW_DAYS, 2, began, newest),
        earlier=sum(row["events"] for row in weeks.values()) - sum(week.events for week in shown),
        undated=undated,
        last_day=max(row["last_day"] for row in weeks.values()),
    )


def _periods(rows: dict[int | None, Row], days: int, most: int, began: date, newest: date) -> list[Period]:
    """The oldest first. The time before the data begins is unknown, not empty, so it has none."""
    periods = []
    for number in reversed(range(min(most, (newest - began).days // days + 1))):
        last, row = newest - timedelta(days=number * days), rows.get(number, {})
        first = max(last - timedelta(days=days - 1), began)
        periods.append(Period(first, last, row.get("events", 0), row.get("users", 0)))
    return periods
