"""What the pages that decide have in common: their filters, their forms, and the last answer."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Annotated, Any

from fastapi import Depends
from fastapi.responses import Response

from ukg.model.records import RecordKey
from ukg.pipeline.decisions import Contradiction
from ukg.review.naming import names_of
from ukg.review.queue import Filters, Queue, common_reasons
from ukg.review.staleness import Stale
from ukg.store import Graph
from ukg.store.decisions import Decision, as_acts, open_log
from ukg.system.clock import now

from . import actions
from .actions import Text
from .rendering import go_to, render
from .site import Visit

# Progress counts what was settled in about one working day.
SITTING = timedelta(hours=12)


@dataclass(frozen=True)
class Chosen:
    """The filters, as an address has them."""

    type: Text = ""
    source: Text = ""
    reason: Text = ""

    def queue(self, visit: Visit) -> Queue:
        return visit.view.queue(Filters(self.type or None, self.source or None, self.reason or None))

    def shown(self, graph: Graph) -> dict[str, Any]:
        """For the macro `filters`."""
        choices = graph.settings.entities, graph.settings.sources, common_reasons(graph)
        return {"filters": asdict(self), "choices": dict(zip(asdict(self), choices, strict=True))}


Filtered = Annotated[Chosen, Depends()]


class Returning(actions.Action):
    then: Text = "/review"


def names_in(graph: Graph, acts: list[list[Decision]]) -> dict[RecordKey, str]:
    return names_of(graph, _named_in(acts))


def _named_in(acts: list[list[Decision]]) -> list[RecordKey]:
    return [record for act in acts for decision in act[:5] for record in decision.records]


def lately(visit: Visit, undone: int = 0) -> dict[str, Any]:
    """For `last.html`: how many pairs were answered lately, the reviewer's last act, and one that was just undone."""
    with open_log(visit.project) as log:
        since = (now() - SITTING).isoformat()
        recent = "undone_at is null and via in ('review', 'pattern') and verdict <> 'pin' and decided_at > ?"
        settled, last = log.count(recent, since), log.acts(1, f"{recent} and decided_by = ?", since, visit.reviewer)
        withdrawn = log.select("act = ? and undone_at is not null and verdict <> 'pin'", undone)
    # By the names under which they were asked about, which a merge or another member may have changed.
    called = visit.site.called.get(visit.reviewer, {})
    names = names_of(visit.graph, (record for record in _named_in([*last, withdrawn]) if record not in called))
    return {"settled": settled, "last": last and last[0], "undone": withdrawn, "names": names | called}


def acting(visit: Visit, form: Returning, action: Callable[[], object], back: str | None = None) -> Response:
    """Act and go on; or say what stood in the way, with a way `back` to the question."""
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
            then=go_to(back or form.then).headers["location"],
        )
    return go_to(form.then)
