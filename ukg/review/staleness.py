"""Nobody decides on an entity that has changed since they looked at it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ukg.errors import UkgError
from ukg.model.records import RecordKey
from ukg.pipeline.decisions import entity_of, entity_records, pins_of
from ukg.store.decisions import Decision, Mark
from ukg.system.database import is_among, sql_text

from .deciding import DecisionSession
from .remembering import latest_change

SEEN_PATTERN = r"^[0-9]{1,9}\.[0-9]{1,15}\.[0-9]{1,15}$"


@dataclass(frozen=True)
class Seen:
    """The graph and the log as a reviewer saw them."""

    run: int
    mark: Mark

    @classmethod
    def read(cls, text: str) -> "Seen":
        """From text that fits SEEN_PATTERN."""
        run, decision, undoing = map(int, text.split("."))
        return cls(run, Mark(decision, undoing))

    def __str__(self) -> str:
        return f"{self.run}.{self.mark.decision}.{self.mark.undoing}"


class Stale(UkgError):
    def __init__(self, decisions: list[Decision], moves: Sequence[str] = ()) -> None:
        self.decisions, self.moves = decisions, moves
        changes = [
            f"{each.undone_by} withdrew the decision that {each.statement}."
            if each.undone_at
            else f"{each.decided_by} decided that {each.statement}."
            for each in decisions
        ]
        super().__init__(" ".join(["Nothing was stored, because this changed since you looked.", *changes, *moves]))


def require_unchanged(
    session: DecisionSession, seen: Seen, records: Sequence[RecordKey], attribute: str | None = None
) -> None:
    """Refuse if the records' entities were decided on, or gained or lost records. `attribute` is for a pin."""
    decisions = session.log.since(seen.mark)
    involved = set[RecordKey]().union(*entity_records(session.graph, records).values()) if decisions else set()

    def bears(decision: Decision) -> bool:
        if decision.verdict == "pin":
            return decision.attribute == attribute and decision in pins_of(
                session.log, session.graph, entity_of(session.graph, records[0])[0]
            )
        # That one of them differs from some third entity changes nothing here.
        is_aside = decision.verdict == "different" and decision.via != "detach" and not decision.undone_at
        return (all if is_aside else any)(record in involved for record in decision.records)

    decisions = [decision for decision in decisions if bears(decision)]
    sql = sql_text("review/moves").format(given=is_among("record", (record.number for record in records)))
    # A pin holds whoever the members are.
    moves = [] if attribute or latest_change(session.graph) <= seen.run else session.graph.fetch(sql, run=seen.run)
    if decisions or moves:
        raise Stale(decisions, [f"{row['source']}:{row['source_id']} has {row['move']}." for row in moves])
