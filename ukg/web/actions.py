"""What a reviewer can do. Forms and the API both come here."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ukg.model.records import RecordKey
from ukg.review.deciding import Answer, DecisionSession, deciding
from ukg.review.staleness import SEEN_PATTERN, Seen, Stale, require_unchanged
from ukg.search.entities import find_record
from ukg.store.decisions import Decision, Verdict

from .site import Visit

Text = Annotated[str, Field(max_length=2000)]
RecordText = Annotated[str, Field(max_length=2000, description="A record, written `source:id`.")]
Score = Annotated[float, Field(ge=0, le=1)]
Number = Annotated[int, Field(ge=0, le=10**15)]
LONGEST_NOTE = 2000
# A browser sends each end of a line as two characters, which its box counts as one.
Note = Annotated[
    str,
    Field(max_length=LONGEST_NOTE),
    BeforeValidator(lambda text: text.replace("\r\n", "\n") if isinstance(text, str) else text),
]


class Action(BaseModel):
    model_config = ConfigDict(extra="forbid")

    note: Note | None = Field(default=None, description="Why, for the decision log.")


class OnRecords(Action):
    entity_type: Text | None = Field(default=None, description="Settles an ID that two entity types share.")
    seen: str | None = Field(
        default=None,
        pattern=SEEN_PATTERN,
        description="From the response that you are acting on. If the entities changed since, the answer is 409.",
    )


class Decide(OnRecords):
    verdict: Verdict
    left: RecordText
    right: RecordText


class Detach(OnRecords):
    record: RecordText


class Pin(OnRecords):
    record: RecordText
    attribute: Text
    value: Text


@contextmanager
def session_for(visit: Visit, action: Action) -> Iterator[DecisionSession]:
    with deciding(visit.project, visit.graph, visit.reviewer, action.note) as session:
        yield session
    visit.site.applier.wake()


def _check(
    session: DecisionSession,
    action: OnRecords,
    records: list[RecordKey],
    replaced: list[Decision],
    attribute: str | None = None,
) -> None:
    """A caller who does not say what they saw may replace nothing that another person decided."""
    if action.seen:
        require_unchanged(session, Seen.read(action.seen), records, attribute)
    elif others := [decision for decision in replaced if decision.decided_by != session.by]:
        raise Stale(others, ["To replace that, send `seen` from the entity as it is now."])


def answer(
    visit: Visit, action: OnRecords, answers: list[Answer], also_check: Callable[[], None] = lambda: None
) -> list[Decision]:
    with session_for(visit, action) as session:
        records = [record for each in answers for record in (each.left, each.right)]
        replaced = [] if action.seen else [old for each in answers for old in session.on_pair(each.left, each.right)]
        _check(session, action, records, replaced)
        also_check()
        return session.decide(answers)


def detach(visit: Visit, action: Detach) -> list[Decision]:
    record = find_record(visit.graph, action.record, action.entity_type)
    with session_for(visit, action) as session:
        _check(session, action, [record], [])
        return session.detach(record)


def pin(visit: Visit, action: Pin) -> list[Decision]:
    record = find_record(visit.graph, action.record, action.entity_type)
    with session_for(visit, action) as session:
        _check(session, action, [record], session.pins(record, action.attribute), action.attribute)
        return [session.pin(record, action.attribute, action.value)]


def undo(visit: Visit, act: int, action: Action) -> list[Decision]:
    with session_for(visit, action) as session:
        made = session.log.select("act = ?", act)
        if made and all(decision.undone_at for decision in made):
            successors = session.log.select("act = ? and undone_at is null", made[0].replaced_by)
            raise Stale([made[0], *successors])
        session.undo(act)
        return session.log.select("act = ?", act)
