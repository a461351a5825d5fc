"""The question page, and the forms that decide."""

from collections.abc import Callable
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Form
from fastapi.responses import Response
from pydantic import Field

from ukg.errors import UkgError
from ukg.model.records import RecordKey
from ukg.pipeline.decisions import Contradiction, keeping_apart
from ukg.review.answers import answers_to
from ukg.review.comparison import compare
from ukg.review.explain import contradictions, explain
from ukg.review.naming import find_pair, names_of
from ukg.review.queue import Filters, Question, Queue, common_reasons
from ukg.review.staleness import Stale
from ukg.review.suggestions import suggestions_on
from ukg.search.entities import find_record
from ukg.store import Graph
from ukg.store.decisions import Decision, Verdict, as_acts, open_log
from ukg.system.clock import now

from . import actions
from .actions import Number, Score, Text
from .rendering import go_to, render
from .site import Visit, Visiting

router = APIRouter(include_in_schema=False)

SKIPS_KEPT = 1000
REASONS_OFFERED = 20
# Progress counts what was settled in about one working day.
SITTING = timedelta(hours=12)


class Returning(actions.Action):
    then: Text = "/review"


class AnswerForm(actions.OnRecords, Returning):
    left: Text
    right: list[Text] = Field(min_length=1)
    score: list[Score] = Field(default_factory=list)
    answer: Verdict
    chosen: list[Number] = Field(default_factory=list)  # places among `right`


class UndoForm(Returning):
    act: Number


def names_in(graph: Graph, acts: list[list[Decision]]) -> dict[RecordKey, str]:
    return names_of(graph, [record for act in acts for decision in act[:5] for record in decision.records])


def acting(visit: Visit, form: Returning, action: Callable[[], object]) -> Response:
    """Act and return to the page; or say what stood in the way."""
    try:
        action()
    except (Stale, Contradiction) as refusal:
        is_stale = isinstance(refusal, Stale)
        acts = as_acts(refusal.decisions)
        return render(
            visit.request,
            "conflict.html",
            409,
            is_stale=is_stale,
            acts=acts,
            moves=getattr(refusal, "moves", ()),
            names=names_in(visit.graph, acts),
            note=form.note,
            then=go_to(form.then).headers["location"],
        )
    return go_to(form.then)


@router.get("/review")
def review(
    visit: Visiting,
    afterwards: BackgroundTasks,
    type: Text = "",
    source: Text = "",
    reason: Text = "",
    entity_type: Text = "",
    record: Text = "",
) -> Response:
    """The next question; or, given a record, those of its entity."""
    graph, site = visit.graph, visit.site
    queue = visit.view.queue(Filters(type or None, source or None, reason or None))
    skipped = site.skipped.get(visit.reviewer, [])
    taken = site.with_others(visit.reviewer)
    questions, is_waiting = [], False
    if record and (key := _existing(graph, record, entity_type)):
        is_waiting = queue.must_wait(key)
        questions = [] if is_waiting else queue.about([key])[0]
    if not questions and not is_waiting:
        questions = queue.next([*skipped, *taken])
        if taken and not questions:
            questions = queue.next(skipped)
    if questions:
        if not visit.request.state.is_read_only:  # who cannot answer a question must not keep it from the others
            site.note_looking(visit.reviewer, questions[0].left)
        afterwards.add_task(_prepare_next, visit, queue, [*skipped, *taken], questions)
    prepared = site.preparer.prepare(graph, questions) if questions else None
    with open_log(visit.project) as log:
        since = (now() - SITTING).isoformat()
        recent = "undone_at is null and via = 'review' and verdict <> 'pin' and decided_at > ?"
        settled, last = (log.count(recent, since), log.acts(1, f"{recent} and decided_by = ?", since, visit.reviewer))
    return render(
        visit.request,
        "review.html",
        comparison=prepared and prepared.comparison,
        candidates=prepared and prepared.candidates,
        suggestions=suggestions_on(visit.project, graph, questions),
        clashes=prepared and prepared.clashes,
        seen=visit.view.seen,
        filters={"type": type, "source": source, "reason": reason},
        choices={
            "type": graph.settings.entities,
            "source": graph.settings.sources,
            "reason": common_reasons(graph, REASONS_OFFERED),
        },
        remaining=queue.count(),
        settled=settled,
        skipped=len(skipped),
        last=last,
        names=names_in(graph, last),
        is_waiting=is_waiting,
        is_applying=bool(visit.view.unapplied),
    )


def _prepare_next(visit: Visit, queue: Queue, passed_over: list[RecordKey], shown: list[Question]) -> None:
    """What follows if the shown entity is settled, and what follows if its candidates go with it."""
    passed_over = [*passed_over, shown[0].left]
    if visit.site.preparer.looking_ahead.locked():
        return
    with visit.site.preparer.looking_ahead:
        for _ in range(2):
            if not (questions := queue.next(passed_over)):
                return
            visit.site.preparer.prepare(visit.graph, questions)
            passed_over += [questions[0].left, *(question.right for question in shown)]


def _existing(graph: Graph, record: str, entity_type: str) -> RecordKey | None:
    try:
        return find_record(graph, record, entity_type or None)
    except UkgError:
        return None


@router.get("/compare")
def compare_entities(visit: Visiting, entity_type: Text, left: Text, right: Text) -> Response:
    """Any two entities, before merging them."""
    graph = visit.graph
    pair = find_pair(graph, left, right, entity_type)
    if pair[0].entity_type != pair[1].entity_type:
        raise UkgError("Only entities of one type can be compared.")
    explanation = explain(graph, *pair)
    with open_log(visit.project) as log:
        apart = as_acts(keeping_apart(log, graph, *pair))
    return render(
        visit.request,
        "compare.html",
        comparison=compare(graph, list(pair)),
        candidates=[explanation],
        suggestions=[[]],
        seen=visit.view.seen,
        apart=apart,
        contradiction=contradictions(graph, [pair]).get(pair),
        names=names_in(graph, apart),
        is_waiting=any(map(visit.view.queue().is_changing, pair)),
    )


@router.post("/review/answer")
def answer(visit: Visiting, form: Annotated[AnswerForm, Form()]) -> Response:
    chosen = (form.chosen if len(form.right) > 1 else [0]) if form.answer == "same" else []
    if form.answer == "same" and not chosen:
        raise UkgError("Nothing was stored. Go back, and tick the candidates that are the same.")
    if max(chosen, default=0) >= len(form.right):
        raise UkgError("The question has no such candidate.")
    left, *rights = (find_record(visit.graph, record, form.entity_type) for record in (form.left, *form.right))
    scores = dict(enumerate(form.score))
    answers = answers_to(left, [(right, scores.get(place)) for place, right in enumerate(rights)], chosen)
    return acting(visit, form, lambda: actions.answer(visit, form, answers))


@router.post("/review/skip")
def skip(
    visit: Visiting,
    entity_type: Annotated[Text, Form()],
    left: Annotated[Text, Form()],
    then: Annotated[Text, Form()] = "/review",
) -> Response:
    if record := _existing(visit.graph, left, entity_type):
        skipped = visit.site.skipped
        skipped[visit.reviewer] = [*skipped.get(visit.reviewer, []), record][-SKIPS_KEPT:]
    return go_to(then)


@router.post("/review/unskip")
def unskip(visit: Visiting, form: Annotated[Returning, Form()]) -> Response:
    visit.site.skipped.pop(visit.reviewer, None)
    return go_to(form.then)


@router.post("/undo")
def undo(visit: Visiting, form: Annotated[UndoForm, Form()]) -> Response:
    return acting(visit, form, lambda: actions.undo(visit, form.act, form))
