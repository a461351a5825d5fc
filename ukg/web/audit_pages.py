"""The audit: the merges that are most likely to be wrong, and a random sample of all."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import Response

from ukg.review.naming import keys_of
from ukg.review.pairs import questions_table, rows_for
from ukg.review.queue import Question
from ukg.store import Graph, once_a_graph

from .actions import Number, Text
from .downloads import download
from .forms import lately
from .rendering import render
from .site import Visiting

router = APIRouter(include_in_schema=False)

MERGES_SHOWN = 50
MERGES_LISTED = 1000
SAMPLE = 400


@once_a_graph
def _found(_: Graph) -> dict[tuple[str, int], dict[Question, int]]:
    """Finding them reads every pair."""
    return {}


def _doubtful(graph: Graph, entity_type: str, limit: int) -> dict[Question, int]:
    if (entity_type, limit) not in _found(graph):
        _found(graph)[entity_type, limit] = _find(graph, entity_type, limit)
    return _found(graph)[entity_type, limit]


def _find(graph: Graph, entity_type: str, limit: int) -> dict[Question, int]:
    """Each merge as if it were a question, with the size of its entity."""
    # The audit's libraries are slow to import, and most servers never need them.
    from ukg.evaluate.audit import audited_types, doubtful_merges

    merges = doubtful_merges(graph, audited_types(graph, entity_type or None), limit)
    keys = keys_of(graph, [record for merge in merges for record in merge.records])
    return {
        Question(keys[merge.records[0]], keys[merge.records[1]], None, None, merge.score, merge.reason): merge.size
        for merge in merges
    }


@router.get("/review/audit")
def audit(visit: Visiting, type: Text = "", undone: Number = 0) -> Response:
    merges = _doubtful(visit.graph, type, MERGES_SHOWN)
    answered = {frozenset(decision.records) for decision in visit.view.unapplied if not decision.undone_at}
    shown = [merge for merge in merges if frozenset(merge.records) not in answered]
    return render(
        visit.request,
        "audit.html",
        rows=rows_for(visit.graph, shown),
        sizes=merges,
        is_cut=len(merges) == MERGES_SHOWN,
        listed=MERGES_LISTED,
        sample=SAMPLE,
        changing=visit.view.queue().changing([record for merge in shown for record in merge.records]),
        filters={"type": type},
        choices={"type": visit.graph.settings.entities},
        seen=visit.view.seen,
        is_applying=visit.view.is_applying,
        **lately(visit, undone),
    )


@router.get("/review/audit.csv")
def audit_file(visit: Visiting, type: Text = "") -> Response:
    merges = _doubtful(visit.graph, type, MERGES_LISTED)
    return download(questions_table(visit.graph, list(merges), records=list(merges.values())), "doubtful-merges")


@router.get("/review/audit/sample.csv")
def sample_file(visit: Visiting, type: Text = "", size: Annotated[int, Query(ge=1, le=10_000)] = SAMPLE) -> Response:
    from ukg.evaluate.audit import audited_types, draw_sample, sample_query

    pairs, _ = draw_sample(visit.graph, audited_types(visit.graph, type or None), size, None)
    return download(visit.graph.query(sample_query(visit.graph, pairs)), "sample")
