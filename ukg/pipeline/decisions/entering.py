"""Adding a decision to the log, unless the others contradict it."""

from ukg.errors import UkgError
from ukg.store.decisions.log import Log
from ukg.store.decisions.model import Decision

from .chains import Chains


class Contradiction(UkgError):
    def __init__(self, decision: Decision, against: list[Decision]) -> None:
        super().__init__(
            f"Deciding that {decision.statement} would contradict:\n"
            + "".join(f"  {earlier}\n" for earlier in against)
            + "Nothing was stored. Undo one of those first, or detach a record."
        )
        self.decisions = against


def enter(log: Log, chains: Chains, decision: Decision) -> Decision:
    """Store a decision in place of any on its pair, unless the others contradict it."""
    replaced = chains.between(*decision.records)
    for earlier in replaced:
        chains.remove(earlier)
    if against := chains.against(decision.verdict, *decision.records):
        raise Contradiction(decision, against)
    decision = log.append(decision)
    for earlier in replaced:
        log.end(earlier, decision.decided_by, decision.decided_at, None, decision.act)
    chains.add(decision)
    return decision
