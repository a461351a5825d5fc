"""The open questions of one entity type that have one reason, answered together."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import polars as pl

from ukg.errors import UkgError
from ukg.model.frames import PAIR
from ukg.model.records import RecordKey
from ukg.pipeline.cluster.components import components
from ukg.store import Graph
from ukg.store.decisions import Decision, Verdict, unapplied_decisions

from .deciding import Answer, DecisionSession
from .explain import contradictions
from .queue import Filters, Question, Queue, sides_of_records

TORN = "fits another about as well"  # part of the reason that clustering gives
MOST_CHAINED = 20  # entities; a sample of pairs says little about a longer chain
# Why a question stays open although its pattern is answered.
CONTESTED = "an ID link is doubted, or records fit rivals or disagree"
CHANGING = "a decision on their entities has yet to be applied"
CLASHING = "joining them would chain together entities that are kept apart, or in doubt"
SPRAWLING = f"joining them would chain together more than {MOST_CHAINED} entities"


@dataclass(frozen=True)
class Pattern:
    entity_type: str
    reason: str
    questions: int
    weakest: Question

    @property
    def name(self) -> str:
        """It depends on nothing else, so it never comes to mean another pattern."""
        return hashlib.sha256(f"{self.entity_type}:{self.reason}".encode()).hexdigest()[:8]


@dataclass(frozen=True)
class Plan:
    """What one answer to a pattern would decide."""

    questions: list[Question]
    left_open: Counter[str]  # how many others, by cause
    longest_chain: int = 0  # the most entities that would become one


def patterns_in(queue: Queue) -> list[Pattern]:
    """The largest first."""
    return [Pattern(weakest.left.entity_type, weakest.reason, count, weakest) for count, weakest in queue.by_reason()]


def find_pattern(queue: Queue, name: str) -> Pattern:
    found = [pattern for pattern in patterns_in(queue) if pattern.name == name.lower()]
    if len(found) != 1:
        raise UkgError(f"No open question has the pattern `{name}`. `ukg review patterns` lists the patterns.")
    return found[0]


def questions_of(queue: Queue, pattern: Pattern) -> list[Question]:
    alike = (each for each in queue.questions(queue.count()) if each.reason == pattern.reason)
    return [question for question in alike if question.left.entity_type == pattern.entity_type]


def is_contested(graph: Graph, question: Question) -> bool:
    """Whether more than a low score stands in its way. A link, too, is at or above the merge threshold."""
    merge = graph.settings.entities[question.left.entity_type].thresholds.merge
    return question.score >= merge or TORN in question.reason


def plan_for(graph: Graph, unapplied: list[Decision], pattern: Pattern, verdict: Verdict | None) -> Plan:
    queue = Queue(graph, unapplied, Filters(pattern.entity_type))
    asked = queue.questions(queue.count())
    own = [question for question in asked if question.reason == pattern.reason]
    contested = [question for question in asked if verdict == "same" and is_contested(graph, question)]
    decided = [record for decision in unapplied if decision.verdict != "pin" for record in decision.records]
    sides = sides_of_records(graph, [*decided, *(record for each in (*own, *contested) for record in each.records)])

    changing = {sides[record] for record in decided}
    causes = {question: CHANGING for question in own if any(sides[record] in changing for record in question.records)}
    longest = 0
    if verdict == "same":
        causes |= {question: CONTESTED for question in own if is_contested(graph, question)}
        chained, longest = bad_chains(graph, [each for each in own if each not in causes], contested, sides)
        causes |= chained
    return Plan([question for question in own if question not in causes], Counter(causes.values()), longest)


def bad_chains(
    graph: Graph, questions: list[Question], contested: list[Question], sides: dict[RecordKey, int]
) -> tuple[dict[Question, str], int]:
    """The questions of each chain that must not be joined, with the cause; and the length of the longest other.

    The whole chain stays open, since nothing says which of its links is the wrong one.
    """
    if not questions:
        return {}, 0
    named = {sides[record]: record for question in questions for record in question.records}
    ends = [[sides[record] for record in question.records] for question in questions]
    found = components(pl.DataFrame({"record": sorted(named)}), pl.DataFrame(ends, PAIR, orient="row"))
    chain_of: dict[int, int] = dict(found.select("record", "component").rows())
    chains = defaultdict(list)
    for side, chain in chain_of.items():
        chains[chain].append(named[side])

    causes = {chain: SPRAWLING for chain, records in chains.items() if len(records) > MOST_CHAINED}
    # Nothing stands between the two sides of one question, or it would not be asked.
    inner = [pair for each in chains.values() if 2 < len(each) <= MOST_CHAINED for pair in combinations(each, 2)]
    for left, right in (*contradictions(graph, inner), *(question.records for question in contested)):
        if sides[left] in chain_of and chain_of[sides[left]] == chain_of.get(sides[right]):
            causes.setdefault(chain_of[sides[left]], CLASHING)
    refused = {each: causes[chain] for each in questions if (chain := chain_of[sides[each.left]]) in causes}
    return refused, max((len(records) for chain, records in chains.items() if chain not in causes), default=0)


def answer_pattern(
    session: DecisionSession, pattern: Pattern, verdict: Verdict, shown: Sequence[Question]
) -> list[Decision]:
    """As one act, on those of the questions that the sample was drawn from which can still be answered so."""
    plan = plan_for(session.graph, unapplied_decisions(session.log, session.graph), pattern, verdict)
    known = {question.records for question in shown}
    # Nobody looked at most of them, so they have no score, and the model does not learn from them.
    answers = [Answer(verdict, *question.records) for question in plan.questions if question.records in known]
    if not answers:
        raise UkgError("Nothing was stored, because these questions have changed since you looked.")
    return session.decide(answers, via="pattern")
