"""The JSON API."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.security import HTTPBearer

from ukg.review.answers import answer_on, overruled_by
from ukg.review.explain import contradictions
from ukg.review.naming import find_pair
from ukg.review.queue import Filters
from ukg.review.suggestions import Advised, advised_questions
from ukg.search.changes import Change, read_changes
from ukg.search.entities import (
    PastEntity,
    Summary,
    describe_entity,
    entity_as_of,
    find_entities,
    find_id,
    named_as_of,
    run_as_of,
)
from ukg.search.entities.model import (
    Activity,
    ActivityCount,
    Event,
    Family,
    JobChange,
    LeadMatch,
    Member,
    Neighbour,
    PastValue,
    Value,
)
from ukg.store.decisions import Decision, open_log

from . import actions
from .actions import Number, Text
from .overview import Overview, overview_of
from .site import Visit, Visiting

# The guard checks the token; this only puts it in the description.
TOKEN = HTTPBearer(auto_error=False, description="A reviewer's token, from `ukg token add`. Optional on loopback.")
router = APIRouter(dependencies=[Depends(TOKEN)])


async def _body(request: Request) -> bytes:
    return await request.body()


RawBody = Annotated[bytes, Depends(_body)]
Limit = Annotated[int, Query(ge=1, le=1000)]
Wait = Annotated[bool, Query(description="Answer once the graph holds it, unless a run is in progress.")]


@dataclass(frozen=True)
class Status:
    seen: str
    run: int
    questions: int
    unapplied_decisions: int
    problem: str | None


@dataclass(frozen=True)
class Questions:
    seen: str
    total: int
    questions: list[Advised]


@dataclass(frozen=True)
class EntityDetail:
    seen: str
    rox_id: str
    entity_type: str
    name: str
    provisional: bool
    values: list[Value]
    roll_ups: dict[str, object]
    members: list[Member]
    member_count: int
    other_names: list[str]
    former_ids: list[str]
    neighbours: list[Neighbour]
    activities: list[Activity]
    history: list[Event]
    family: Family | None
    lead_matches: list[LeadMatch]
    job_changes: list[JobChange]
    past_values: list[PastValue]
    activity_counts: dict[str, ActivityCount]


@dataclass(frozen=True)
class Stored:
    decisions: list[Decision]
    applied: bool
    overruled: str | None = None  # the contradiction between the two entities that a `same` joined


@dataclass(frozen=True)
class Compared:
    seen: str
    contradiction: str | None


@dataclass(frozen=True)
class Changes:
    changes: list[Change]
    cursor: int


def live_entity(visit: Visit, rox_id: str) -> Summary:
    if found := find_id(visit.graph, rox_id):
        return found
    if visit.graph.fetch("select entity from state.identities where rox_id = $rox_id", rox_id=rox_id):
        raise HTTPException(404, "This entity has no records left. Its ID returns if they do.")
    raise HTTPException(404, "No entity has this ID.")


def _stored(visit: Visit, decisions: list[Decision], wait: bool) -> Stored:
    return Stored(decisions, applied=wait and visit.site.applier.apply())


@router.get("/api/status")
def status(visit: Visiting) -> Status:
    """The queue's length, and whether stored decisions have reached the graph."""
    seen, problem = visit.view.seen, visit.site.applier.problem
    return Status(str(seen), seen.run, visit.view.queue().count(), len(visit.view.unapplied), problem)


@router.get("/api/overview")
def overview(visit: Visiting) -> Overview:
    """Runs, sources, their overlap, scores, ignored values, and how often people agreed with suggestions."""
    return overview_of(visit.project, visit.graph)


@router.get("/api/questions")
def questions(
    visit: Visiting,
    entity_type: Text | None = None,
    source: Text | None = None,
    reason: Text | None = None,
    limit: Limit = 50,
    offset: Number = 0,
) -> Questions:
    """Open questions, the most valuable first, each with its suggestions."""
    queue = visit.view.queue(Filters(entity_type, source, reason))
    listed = advised_questions(visit.project, visit.graph, queue, limit, offset)
    return Questions(str(visit.view.seen), queue.count(), listed)


@router.get("/api/compare")
def compare(visit: Visiting, left: Text, right: Text, entity_type: Text | None = None) -> Compared:
    """What stands between two records' entities. Show it to the person before you send their `same`."""
    pair = find_pair(visit.graph, left, right, entity_type)
    return Compared(str(visit.view.seen), contradictions(visit.graph, [pair]).get(pair))


@router.get("/api/search")
def search(visit: Visiting, q: Text, entity_type: Text | None = None, limit: Limit = 20) -> list[Summary]:
    """Entities by name, even with a typo, or by domain, URL, e-mail, phone or any ID, the best first."""
    return find_entities(visit.graph, q, entity_type, limit)


@router.get("/api/entities/{rox_id:path}")
def entity(visit: Visiting, rox_id: str, limit: Limit = 100) -> EntityDetail:
    """An entity's values, members, neighbours and history. A retired ID gives its successor."""
    found = describe_entity(visit.graph, live_entity(visit, rox_id).entity, limit)
    fields: dict[str, Any] = {**vars(found.summary), **vars(found), "seen": str(visit.view.seen)}
    return EntityDetail(**{name: fields[name] for name in EntityDetail.__annotations__})


@router.get("/api/as-of")
def as_of(visit: Visiting, entity: Text, when: Text, entity_type: Text | None = None) -> PastEntity:
    """What a rox_id or a record stood for after a run, or at the end of a day."""
    run = run_as_of(visit.graph, when)
    if (found := named_as_of(visit.graph, entity, entity_type, run)) is None:
        raise HTTPException(404, f"That was no single entity's rox_id or record after run {run}.")
    return entity_as_of(visit.graph, found, run)


@router.get("/api/decisions")
def decisions(visit: Visiting, before: Number = 10**15, limit: Limit = 50) -> list[Decision]:
    """The decisions of the latest `limit` acts, the newest first. Give the last `act` as `before` to go on."""
    with open_log(visit.project) as log:
        return [decision for act in log.acts(limit, "act < ?", before) for decision in act]


@router.post("/api/decisions")
def decide(visit: Visiting, action: actions.Decide, wait: Wait = True) -> Stored:
    """Decide that two records' entities are the same, or different."""
    answer = answer_on(visit.graph, action.verdict, action.left, action.right, action.entity_type)
    overruled = overruled_by(visit.graph, [answer]).get((answer.left, answer.right))
    return replace(_stored(visit, actions.answer(visit, action, [answer]), wait), overruled=overruled)


@router.post("/api/detach")
def detach(visit: Visiting, action: actions.Detach, wait: Wait = True) -> Stored:
    """Take a record out of its entity."""
    return _stored(visit, actions.detach(visit, action), wait)


@router.post("/api/pins")
def pin(visit: Visiting, action: actions.Pin, wait: Wait = True) -> Stored:
    """Make a value survive in a record's entity."""
    return _stored(visit, actions.pin(visit, action), wait)


@router.post("/api/acts/{act}/undo")
def undo(visit: Visiting, act: Number, action: actions.Action | None = None, wait: Wait = True) -> Stored:
    """Withdraw a decision, a pin or a whole detach, by its `act`."""
    return _stored(visit, actions.undo(visit, act, action or actions.Action()), wait)


@router.get("/changes")
def changes(visit: Visiting, after: Number = 0, limit: Annotated[int, Query(ge=1, le=10_000)] = 1000) -> Changes:
    """Entities created, updated, merged, split and dropped, the oldest first. Give `cursor` as `after` to go on."""
    found = read_changes(visit.graph, after, limit)
    return Changes(found, found[-1].cursor if found else after)
