from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ukg.model.records import RecordKey


@dataclass(frozen=True)
class Summary:
    """Enough of an entity to list it."""

    entity: int
    rox_id: str
    entity_type: str
    name: str  # failing that, its domain or e-mail (a type without those: its first value), or its rox_id
    detail: str | None  # what tells namesakes apart: its domain or e-mail


@dataclass(frozen=True)
class LostValue:
    value: str
    records: list[RecordKey]


@dataclass(frozen=True)
class Value:
    attribute: str
    value: str | None  # None if no value was fit to survive
    raw_value: str | None
    record: RecordKey | None
    rule: str | None  # as in `lineage`
    lost: list[LostValue]


@dataclass(frozen=True)
class Member:
    key: RecordKey
    object: str | None
    method: str
    score: float | None
    from_run: int
    updated_at: datetime | None
    values: dict[str, list[str]]  # cleaned, the main one first; only the attributes that it has
    ids: list[tuple[str, str]]  # namespace, value


@dataclass(frozen=True)
class Neighbour:
    type: str  # WORKS_AT or SUBSIDIARY_OF
    is_outgoing: bool  # the neighbour is the employer or the parent
    summary: Summary
    sources: list[str]
    is_primary: bool


@dataclass(frozen=True)
class Activity:
    activity_type: str
    source: str
    object: str | None
    source_id: str
    name: str | None
    status: str | None
    is_open: bool | None
    amount: float | None
    updated_at: datetime | None
    currency: str | None = None


@dataclass(frozen=True)
class Event:
    run: int
    at: datetime | None
    text: str


@dataclass(frozen=True)
class Entity:
    """Long lists are cut short; the counts are whole."""

    summary: Summary
    provisional: bool
    values: list[Value]
    roll_ups: dict[str, Any]  # a company's
    members: list[Member]  # the most trusted first
    member_count: int
    other_names: list[str]
    former_ids: list[str]  # they redirect here
    neighbours: list[Neighbour]  # employers and parents first
    neighbour_counts: dict[tuple[str, bool], int]  # by type and is_outgoing
    activities: list[Activity]  # open ones first, then the newest
    history: list[Event]  # the oldest first
