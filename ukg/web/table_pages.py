"""Many questions on one page: all of them, or those with suggestions."""

from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Form
from fastapi.responses import Response
from pydantic import Field, Json

from ukg.review.deciding import Answer
from ukg.review.naming import records_named
from ukg.review.pairs import questions_table, rows_for
from ukg.review.queue import Question, Queue
from ukg.review.staleness import SEEN_PATTERN, Seen
from ukg.review.suggestions import agreement, suggested_questions, suggestions_on
from ukg.review.together import answer_together
from ukg.store.decisions import Verdict

from .actions import Number, Score, Text, session_for
from .downloads import download
from .forms import Filtered, Returning, acting, lately
from .rendering import render
from .site import Visit, Visiting

router = APIRouter(include_in_schema=False)

ROWS_A_PAGE = 50
Mark = Json[tuple[Text, Text, Text, Score | None]]  # an entity type, two records, and the score of their question


class MarksForm(Returning):
    seen: str = Field(pattern=SEEN_PATTERN)
    same: list[Mark] = Field(default_factory=list)
    different: list[Mark] = Field(default_factory=list)


def _start(page: int, total: int) -> int:
    """Answers shorten the list, so a page beyond its end is its last."""
    return max(0, min(page - 1, (total - 1) // ROWS_A_PAGE)) * ROWS_A_PAGE


def _listed(visit: Visit, queue: Queue, questions: Sequence[Question], start: int, total: int) -> dict[str, Any]:
    return {
        "rows": rows_for(visit.graph, questions),
        "suggestions": suggestions_on(visit.project, visit.graph, questions),
        "changing": queue.changing([record for question in questions for record in question.records]),
        "start": start,
        "total": total,
        "page": start // ROWS_A_PAGE + 1,
        "seen": visit.view.seen,
        "is_applying": visit.view.is_applying,
    }


@router.get("/review/table")
def table(visit: Visiting, chosen: Filtered, page: Number = 1, undone: Number = 0) -> Response:
    queue = chosen.queue(visit)
    start = _start(page, total := queue.count())
    listed = _listed(visit, queue, queue.questions(ROWS_A_PAGE, start), start, total)
    return render(visit.request, "table.html", **listed, **chosen.shown(visit.graph), **lately(visit, undone))


@router.get("/review/table.csv")
def table_file(visit: Visiting, chosen: Filtered) -> Response:
    queue = chosen.queue(visit)
    return download(questions_table(visit.graph, queue.questions(queue.count())), "questions")


@router.get("/review/suggestions")
def suggestions(visit: Visiting, chosen: Filtered, page: Number = 1, undone: Number = 0) -> Response:
    queue = chosen.queue(visit)
    questions = list(suggested_questions(visit.project, visit.graph, queue))
    start = _start(page, len(questions))
    return render(
        visit.request,
        "suggestions.html",
        authors=agreement(visit.project, visit.graph),
        **_listed(visit, queue, questions[start : start + ROWS_A_PAGE], start, len(questions)),
        **chosen.shown(visit.graph),
        **lately(visit, undone),
    )


@router.get("/review/suggestions.csv")
def suggestions_file(visit: Visiting, chosen: Filtered) -> Response:
    """One row a question, so that the file can be imported. Several authors' suggestions are lines of one cell."""
    found = suggested_questions(visit.project, visit.graph, chosen.queue(visit))
    verdicts = [" or ".join(sorted({str(each.verdict) for each in own}, reverse=True)) for own in found.values()]
    reasons = ["\n".join(map(str, own)) for own in found.values()]
    return download(questions_table(visit.graph, list(found), suggested=verdicts, suggestions=reasons), "suggestions")


@router.post("/review/answers")
def answer_marked(visit: Visiting, form: Annotated[MarksForm, Form()]) -> Response:
    marks: list[tuple[Verdict, tuple[str, str, str, float | None]]] = [("same", mark) for mark in form.same]
    marks += [("different", mark) for mark in form.different]

    def decide() -> None:
        records = iter(records_named(visit.graph, [(mark[0], text) for _, mark in marks for text in mark[1:3]]))
        answers = [Answer(verdict, next(records), next(records), mark[3]) for verdict, mark in marks]
        with session_for(visit, form) as session:
            answer_together(session, answers, Seen.read(form.seen))

    return acting(visit, form, decide)
