from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Generic, TypeVar

from ukg.model.records import RecordKey

Item = TypeVar("Item")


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
    is_master: bool = False  # of several records of its source
    duplicate_reason: str | None = None  # why another of them is the master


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
    attributes: dict[str, Any] = field(default_factory=dict)  # those of its type that have a value


@dataclass(frozen=True)
class ActivityCount:
    total: int
    open: int


@dataclass(frozen=True)
class Listing(Generic[Item]):
    rows: list[Item]
    total: int  # of the whole list


@dataclass(frozen=True)
class Moment:
    at: datetime
    attribute: str  # which of the activity's dates it is
    activity: Activity


@dataclass(frozen=True)
class Contact:
    """A related person or company, with what it takes to reach them."""

    summary: Summary
    values: dict[str, Any]
    sources: list[str]  # that state the relationship
    is_primary: bool
    last_active: datetime | None  # a person's latest activity or event at this company
    parent: Summary | None  # in a family


@dataclass(frozen=True)
class Period:
    first_day: date
    last_day: date
    events: int
    users: int


@dataclass(frozen=True)
class Usage:
    """Periods come oldest first, and the last ends with the newest event of all the data."""

    weeks: list[Period]
    windows: list[Period]  # of `earlier_events` and `recent_events`
    earlier: int  # events before the weeks
    undated: int
    last_day: date | None  # with an event


@dataclass(frozen=True)
class Family:
    top: Summary  # the ultimate parent
    companies: int
    roll_ups: dict[str, Any]  # over all of them


@dataclass(frozen=True)
class LeadMatch:
    """A company that fits one of a person's records, which names none."""

    record: RecordKey
    company: Summary
    score: float
    is_match: bool  # or it is only a candidate
    reason: str


@dataclass(frozen=True)
class JobChange:
    person: Summary
    former: Summary | None  # None if that company has been dropped since
    later: Summary | None  # None if no new employer is known
    run: int
    at: datetime | None


@dataclass(frozen=True)
class Change:
    """It has a text, perhaps ended by another entity; or an attribute; or a move."""

    run: int
    at: datetime | None
    text: str = ""
    rox_id: str | None = None
    name: str | None = None
    attribute: str | None = None
    was: str | None = None
    now: str | None = None
    move: JobChange | None = None


@dataclass(frozen=True)
class PastValue:
    attribute: str
    value: str
    source: str | None
    to_run: int  # the run that ended it


@dataclass(frozen=True)
class PastEntity:
    """An entity as one run left it."""

    rox_id: str
    entity_type: str
    run: int
    at: datetime | None
    values: dict[str, str]
    sources: dict[str, str | None]  # of each value
    records: list[RecordKey]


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
    roll_ups: dict[str, Any]
    members: list[Member]  # the most trusted first
    member_count: int
    other_names: list[str]
    former_ids: list[str]  # they redirect here
    neighbours: list[Neighbour] = field(default_factory=list)  # employers and parents first
    neighbour_counts: dict[tuple[str, bool], int] = field(default_factory=dict)  # by type and is_outgoing
    activities: list[Activity] = field(default_factory=list)  # open ones first, then the newest
    history: list[Event] = field(default_factory=list)  # the oldest first
    family: Family | None = None  # of a company that has a parent or a subsidiary
    lead_matches: list[LeadMatch] = field(default_factory=list)
    job_changes: list[JobChange] = field(default_factory=list)  # a person's, or those of a company's people
    past_values: list[PastValue] = field(default_factory=list)  # the newest first, as are the job changes
    activity_counts: dict[str, ActivityCount] = field(default_factory=dict)  # by type
