"""Taking over the decisions that `ukg export` wrote."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import polars as pl
from pydantic import TypeAdapter, ValidationError

from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.store import current_user
from ukg.store.decisions.log import COLUMNS, open_log
from ukg.store.decisions.model import Decision
from ukg.store.decisions.sides import sides_of
from ukg.system.clock import now

from .chains import Chains
from .entering import enter


def adopt_decisions(project: Project, table: pl.DataFrame) -> int:
    """Add the rows of a `decisions` table, typed or as text, all or none. It gives how many were new.

    Only entity_type, the pair and verdict are required.
    """
    reader = TypeAdapter(Decision)
    texts = table.select(pl.col(column).cast(pl.String) for column in COLUMNS if column in table.columns)
    defaults = {"decided_by": current_user(), "decided_at": now(), "via": "import"}
    given = [_read(reader, defaults, row, number) for number, row in enumerate(texts.to_dicts(), 1)]
    if not given:
        return 0
    given.sort(key=lambda decision: (decision.decided_at, decision.decision))
    with open_log(project, write=True) as log:
        chains = Chains(lambda record: record.number)
        known = log.select()
        for decision in known:
            if not decision.undone_at and decision.verdict != "pin":
                chains.add(decision)
        seen = set(map(_identity, known))
        new = [decision for decision in given if _identity(decision) not in seen]
        acts: dict[int, int] = {}  # from the export's numbers to this log's
        stored = []
        for decision in new:
            renumbered = replace(decision, act=acts.get(decision.act, 0))
            is_checked = not decision.undone_at and decision.verdict != "pin"
            stored.append(enter(log, chains, renumbered) if is_checked else log.append(renumbered))
            if decision.act:
                acts[decision.act] = stored[-1].act
        for decision in stored:
            if decision.undone_at:
                by, replaced_by = (decision.undone_by or decision.decided_by, acts.get(decision.replaced_by or 0))
                log.end(decision, by, decision.undone_at, decision.undo_note, replaced_by)
    return len(new)


def _identity(decision: Decision) -> tuple[object, ...]:
    return decision.verdict, decision.records, decision.attribute, decision.decided_at


def _read(reader: TypeAdapter[Decision], defaults: dict[str, Any], row: dict[str, str | None], number: int) -> Decision:
    def refusal(fault: str) -> UkgError:
        return UkgError(f"Row {number} of the decisions: {fault}. None of them was adopted.")

    try:
        decision = reader.validate_python(defaults | {name: value for name, value in row.items() if value})
        sides_of(decision)
    except ValidationError as error:
        fault = error.errors()[0]
        raise refusal(f"{next(iter(fault['loc']), 'sides')}: {fault['msg'].lower()}") from None
    if decision.verdict == "pin":
        if not (decision.attribute and decision.value):
            raise refusal("a pin needs an attribute and a value")
    elif decision.verdict not in ("same", "different"):
        raise refusal(f"the verdict is `{decision.verdict}`, and not same, different or pin")
    elif len(set(decision.records)) < 2:
        raise refusal("it needs two records")
    undone_at = decision.undone_at and _in_utc(decision.undone_at)
    return replace(decision, decided_at=_in_utc(decision.decided_at), undone_at=undone_at)


def _in_utc(time: datetime) -> datetime:
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
