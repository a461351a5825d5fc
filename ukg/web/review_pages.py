"""The question page, and the forms that decide."""

from contextlib import suppress
from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Form
from fastapi.responses import Response
from pydantic import Field

from ukg.errors import UkgError
from ukg.model.records import RecordKey
from ukg.pipeline.decisions import keeping_apart
from ukg.review.answers import answers_to
from ukg.review.comparison import compare
from ukg.review.deciding import Answer
from ukg.review.evidence import evidence_on
from ukg.review.explain import contradictions, explain
from ukg.review.naming import find_pair, records_named
from ukg.review.remembering import latest_change
from ukg.review.scoring import matcher_for
from ukg.review.staleness import Seen, Stale
from ukg.review.suggestions import suggestions_on
from ukg.search.entities import find_record
from ukg.store import Graph
from ukg.store.decisions import Verdict, as_acts, open_log

from . import actions
from .actions import Number, Score, Text
from .forms import Filtered, Returning, acting, lately, names_in
from .rendering import go_to, link, render
from .site import Visiting

router = APIRouter(include_in_schema=False)

SKIPS_KEPT = 1000


class AnswerForm(actions.OnRecords, Returning):
    left: Text
    right: list[Text] = Field(min_length=1)
    score: list[Score] = Field(default_factory=list)
    answer: Verdict | None = None
    chosen: list[Number] = Field(default_factory=list)  # places among `right`
    rejected: Number | None = None  # in place of an answer: the one candidate that is different
    digest: Text | None = None  # of the values that were shown
    back: Text | None = None  # the address of this very question


class UndoForm(Returning):
    act: Number


@router.get("/review")
def review(
    visit: Visiting,
    afterwards: BackgroundTasks,
    chosen: Filtered,
    entity_type: Text = "",
    record: Text = "",
    other: Text = "",
    undone: Number = 0,
) -> Response:
    """The next question; or those of a record's entity, or of the other's if that has more."""
    graph, site, queue = visit.graph, visit.site, chosen.queue(visit)
    skipped = site.skipped.get(visit.reviewer, [])
    taken = site.with_others(visit.reviewer)
    questions, is_waiting = [], False
    if keys := [key for text in (record, other) if text and (key := _existing(graph, text, entity_type))]:
        is_waiting = any(map(queue.must_wait, keys))
        questions = [] if is_waiting else queue.fullest(queue.about(keys))
    is_named = bool(questions)
    if not questions and not is_waiting:
        questions = queue.next([*skipped, *taken])
        if taken and not questions:
            questions = queue.next(skipped)
    if prepared := site.preparer.prepare(graph, questions) if questions else None:
        if not visit.request.state.is_read_only:  # who cannot answer a question must not keep it from the others
            site.note_looking(visit.reviewer, questions[0].left)
        site.note_names(
            visit.reviewer, {each: side.name for side in prepared.comparison.sides for each in side.members}
        )
        afterwards.add_task(site.preparer.look_ahead, graph, queue, [*skipped, *taken, questions[0].left])
    return render(
        visit.request,
        "review.html",
        comparison=prepared and prepared.comparison,
        candidates=prepared and prepared.candidates,
        reasons=[question.reason for question in questions],
        suggestions=suggestions_on(visit.project, graph, questions),
        clashes=prepared and prepared.clashes,
        seen=visit.view.seen,
        remaining=queue.count(),
        elsewhere=0 if questions else visit.view.queue().count(),
        skipped=queue.count_asked(skipped),
        is_gone=bool(record) and not is_named and not is_waiting,
        is_outside=is_named and any(asdict(chosen).values()) and not queue.count_asked([questions[0].left]),
        is_waiting=is_waiting,
        is_applying=visit.view.is_applying,
        **chosen.shown(graph),
        **lately(visit, undone),
    )


def _existing(graph: Graph, record: str, entity_type: str) -> RecordKey | None:
    with suppress(UkgError):
        return find_record(graph, record, entity_type or None)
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
        candidates=evidence_on(matcher_for(graph, pair[0].entity_type), [pair]),
        reasons=[explanation.verdict],
        suggestions=[[]],
        seen=visit.view.seen,
        apart=apart,
        contradiction=contradictions(graph, [pair]).get(pair),
        names=names_in(graph, apart),
        is_waiting=bool(visit.view.queue().changing(list(pair))),
    )


@router.post("/review/answer")
def answer(visit: Visiting, form: Annotated[AnswerForm, Form()]) -> Response:
    chosen = (form.chosen if len(form.right) > 1 else [0]) if form.answer == "same" else []
    if (form.answer is None) == (form.rejected is None):
        raise UkgError("Nothing was stored. Go back, and give one answer.")
    if form.answer == "same" and not chosen:
        raise UkgError("Nothing was stored. Go back, and tick the candidates that are the same.")
    if max([*chosen, form.rejected or 0]) >= len(form.right):
        raise UkgError("The question has no such candidate.")
    if form.rejected is not None:
        form.then = form.back or link("/review", entity_type=form.entity_type, record=form.left)

    def decide() -> None:
        left, *rights = records = _as_shown(visit.graph, form)
        scores = dict(enumerate(form.score))
        candidates = [(right, scores.get(place)) for place, right in enumerate(rights)]
        if form.rejected is None:
            answers = answers_to(left, candidates, chosen)
        else:
            answers = [Answer("different", left, *candidates[form.rejected])]
        actions.answer(visit, form, answers, lambda: _require_same_values(visit.graph, form, records))

    return acting(visit, form, decide, form.back)


def _as_shown(graph: Graph, form: AnswerForm) -> list[RecordKey]:
    texts = [form.left, *form.right]
    if form.seen and form.entity_type:
        return records_named(graph, [(form.entity_type, text) for text in texts])
    return [find_record(graph, text, form.entity_type) for text in texts]


def _require_same_values(graph: Graph, form: AnswerForm, records: list[RecordKey]) -> None:
    """The answer was given to values, which a source may have changed while the members stayed."""
    may_differ = form.seen and form.digest and latest_change(graph) > Seen.read(form.seen).run
    if may_differ and compare(graph, records).digest != form.digest:
        raise Stale([], ["A source has changed the values that you were shown."])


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
