"""An entity as it was."""

import re
from datetime import UTC, datetime, timedelta

from ukg.errors import UkgError
from ukg.model.records import RecordKey
from ukg.store import Graph
from ukg.store.runs import last_run
from ukg.system.database import sql_text

from .model import PastEntity

WAS_THEN = "from_run <= $run and coalesce(to_run > $run, true)"


def run_as_of(graph: Graph, when: str) -> int:
    """A run's number, or the last run that had ended by a time, or by the end of a day, in UTC."""
    if not graph.is_current:
        raise UkgError("This graph keeps no history of values yet. It begins with the next `ukg run`.")
    if re.fullmatch(r"[0-9]{1,7}", when):
        run = int(when)
    else:
        try:
            moment = datetime.fromisoformat(when) + timedelta(days=len(when) <= len("2026-03-02"))
            moment = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
        except (ValueError, OverflowError):
            raise UkgError(f"`{when}` is neither a run's number nor a date such as 2026-03-02.") from None
        run = graph.fetch("select max(run) as run from runs where finished_at < $moment", moment=moment)[0]["run"] or 0
    first, last = max(int(graph.fact("history_from") or 1), 1), last_run(graph)
    if not first <= run <= last:
        (began,) = graph.fetch("select min(finished_at) as began from runs where run >= $first", first=first)
        raise UkgError(f"History covers runs {first} to {last}, from {began['began']:%Y-%m-%d}, and not {when}.")
    return run


def named_as_of(graph: Graph, text: str, entity_type: str | None, run: int) -> int | None:
    """The entity that a rox_id or a record stood for then, which may since have been merged or dropped."""
    source, _, source_id = text.partition(":")
    rows = graph.fetch(
        f"select distinct entity from memberships join state.identities using (rox_id) where {WAS_THEN} "
        "and (rox_id = $text or source = $source and source_id = $id) and coalesce(identities.entity_type = $type, true)",
        run=run, text=text, source=source, id=source_id, type=entity_type,
    )  # fmt: skip
    return rows[0]["entity"] if len(rows) == 1 else None


def entity_as_of(graph: Graph, entity: int, run: int) -> PastEntity:
    (identity,) = graph.fetch("select rox_id, entity_type from state.identities where entity = $entity", entity=entity)
    then = {"rox_id": identity["rox_id"], "run": run}
    members = graph.fetch(
        f"select source, source_id from memberships where rox_id = $rox_id and {WAS_THEN} order by all", **then
    )
    if not members:
        raise UkgError(f"{identity['rox_id']} had no records after run {run}. Name one of its records, as source:id.")
    values = {row["attribute"]: row for row in graph.fetch(sql_text("entities/values_as_of"), entity=entity, **then)}
    order = list(getattr(graph.settings.entities.get(identity["entity_type"]), "attributes", ()))
    names = sorted(values, key=lambda name: order.index(name) if name in order else len(order))
    (ended,) = graph.fetch("select arg_min(finished_at, run) as finished_at from runs where run >= $run", run=run)
    return PastEntity(
        **identity,
        run=run,
        at=ended["finished_at"],
        values={name: values[name]["value"] for name in names},
        sources={name: values[name]["source"] for name in names},
        records=[RecordKey(identity["entity_type"], **member) for member in members],
    )
