"""The patterns among the open questions, and answering one."""

import random
from typing import Annotated

import polars as pl
from fastapi import APIRouter, Form, HTTPException
from fastapi.responses import Response

from ukg.errors import UkgError
from ukg.review.naming import names_of
from ukg.review.pairs import questions_table, rows_for
from ukg.review.patterns import Pattern, answer_pattern, is_contested, patterns_in, plan_for, questions_of
from ukg.review.queue import Filters, Question
from ukg.store.decisions import Verdict

from .actions import Number, Text, session_for
from .downloads import download
from .forms import Returning, acting, lately
from .rendering import render
from .site import Visit, Visiting

router = APIRouter(include_in_schema=False)

PATTERNS_SHOWN = 100
SAMPLE = 10
VERDICTS: tuple[Verdict, ...] = ("same", "different")


class PatternForm(Returning):
    answer: Verdict
    is_read: bool = False
    # The `_tag` of each question that the page said that answer would cover.
    same: str = ""
    different: str = ""


def _tag(question: Question) -> str:
    return f"{question.left.number ^ question.right.number:016x}"[-10:]


def _patterns(visit: Visit, entity_type: str) -> list[Pattern]:
    return patterns_in(visit.view.queue(Filters(entity_type or None)))


def _pattern(visit: Visit, name: str) -> Pattern:
    for pattern in _patterns(visit, ""):
        if pattern.name == name:
            return pattern
    raise HTTPException(404, "No open question has this pattern any more. The Patterns tab lists those that are left.")


@router.get("/review/patterns")
def patterns(visit: Visiting, type: Text = "", undone: Number = 0) -> Response:
    graph, found = visit.graph, _patterns(visit, type)
    repeated = [pattern for pattern in found if pattern.questions > 1]
    shown = repeated[:PATTERNS_SHOWN]
    return render(
        visit.request,
        "patterns.html",
        patterns=shown,
        repeated=len(repeated),
        total=sum(pattern.questions for pattern in found),
        contested=[is_contested(graph, pattern.weakest) for pattern in shown],
        examples=names_of(graph, [record for pattern in shown for record in pattern.weakest.records]),
        filters={"type": type},
        choices={"type": graph.settings.entities},
        is_applying=visit.view.is_applying,
        **lately(visit, undone),
    )


@router.get("/review/patterns.csv")
def patterns_file(visit: Visiting, type: Text = "") -> Response:
    rows = [(each.name, each.entity_type, each.reason, each.questions) for each in _patterns(visit, type)]
    return download(pl.DataFrame(rows, ["pattern", "entity_type", "reason", "questions"], orient="row"), "patterns")


@router.get("/review/patterns/{name}.csv")
def pattern_file(visit: Visiting, name: Text) -> Response:
    pattern = _pattern(visit, name)
    return download(questions_table(visit.graph, questions_of(visit.view.queue(), pattern)), f"pattern-{pattern.name}")


@router.get("/review/patterns/{name}")
def pattern(visit: Visiting, name: Text, draw: Number = 0) -> Response:
    """The same `draw` gives the same sample, so that a reload does not replace what was being read."""
    found = _pattern(visit, name)
    plans = {verdict: plan_for(visit.graph, visit.view.unapplied, found, verdict) for verdict in VERDICTS}
    questions = plans["different"].questions
    return render(
        visit.request,
        "pattern.html",
        pattern=found,
        plans=plans,
        tags={verdict: " ".join(map(_tag, plan.questions)) for verdict, plan in plans.items()},
        rows=rows_for(visit.graph, random.Random(draw).sample(questions, min(SAMPLE, len(questions)))),
        draw=draw,
    )


@router.post("/review/patterns/{name}")
def answer(visit: Visiting, name: Text, form: Annotated[PatternForm, Form()]) -> Response:
    if not form.is_read:
        raise UkgError("Nothing was stored. Go back, read the sample, and tick the box that says so.")
    found, tags = _pattern(visit, name), set(getattr(form, form.answer).split())
    shown = [question for question in questions_of(visit.view.queue(), found) if _tag(question) in tags]

    def decide() -> None:
        with session_for(visit, form.model_copy(update={"note": f"{found.reason} {form.note or ''}"})) as session:
            answer_pattern(session, found, form.answer, shown)

    return acting(visit, form, decide)
