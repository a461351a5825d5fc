"""A decision, as the log holds it."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Literal

from ukg.model.records import RecordKey

Verdict = Literal["same", "different"]


@dataclass(frozen=True, kw_only=True)
class Decision:
    """`sql/tables/decisions.sql` describes the fields."""

    decision: int = 0
    act: int = 0
    verdict: str
    entity_type: str
    left_source: str
    left_id: str
    right_source: str | None = None
    right_id: str | None = None
    attribute: str | None = None
    value: str | None = None
    rox_id: str | None = None
    sides: str | None = None
    via: str = "review"
    score: float | None = None
    note: str | None = None
    decided_by: str
    decided_at: datetime
    undone_by: str | None = None
    undone_at: datetime | None = None
    undo_note: str | None = None
    replaced_by: int | None = None

    @cached_property
    def records(self) -> tuple[RecordKey, ...]:
        """The pair; for a pin, the one record."""
        sides = [(self.left_source, self.left_id), (self.right_source, self.right_id)]
        return tuple(RecordKey(self.entity_type, source, id_) for source, id_ in sides if source and id_)

    @property
    def statement(self) -> str:
        if self.verdict == "pin":
            return f"the {self.attribute} of {self.records[0]} is {self.value}"
        relation = "the same" if self.verdict == "same" else "different"
        return f"{self.records[0]} and {self.records[1]} are {relation}"

    def __str__(self) -> str:
        return f"{self.statement} ({self.decided_by}, {self.decided_at:%Y-%m-%d %H:%M} UTC)"


def as_acts(decisions: list[Decision]) -> list[list[Decision]]:
    """Those made in one go together, the newest first."""
    acts: dict[int, list[Decision]] = {}
    for decision in decisions:
        acts.setdefault(decision.act, []).append(decision)
    return [acts[act] for act in sorted(acts, reverse=True)]


@dataclass(frozen=True)
class Mark:
    """A point in the log: its last decision and undoing, and the revision then."""

    decision: int = 0
    undoing: int = 0
    revision: str = ""
