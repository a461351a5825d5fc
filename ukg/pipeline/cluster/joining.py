"""Joining the records of contested components one pair at a time, the surest first."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ukg.pipeline.link import METHODS
from ukg.settings import Thresholds

from .contradictions import EXPLANATIONS, Cause
from .groups import Group
from .linkages import SCORED, Linkage, Linkages

SUCCESSOR = METHODS.index("successor")
ABOUT_EQUAL = 1.4  # in log-odds: a fit has to be four times as likely as its rival to win
ABOUT_EQUAL_TO_STRANGERS = 5
PASSES = 3
PLAINLY_DIFFERENT = 0.25  # of the review threshold


def probability(log_odds: float) -> float:
    return min(round(1 / (1 + math.exp(-max(log_odds, -100))), 6), 0.999999)


class Question(NamedTuple):
    pair: int  # its position in `Linkages.pairs`
    score: float
    reason: str | None  # None where the evidence itself is the reason
    verdict: str | None = None  # where the answers to others have settled it


class Joining:
    def __init__(self, groups: dict[int, Group], linkages: Linkages, thresholds: Thresholds) -> None:
        """`groups` gives each record's group, and is kept up to date."""
        self.groups = groups
        self._thresholds = thresholds
        self._linkages = linkages
        self._torn: defaultdict[int, dict[tuple[Group, Group], bool]] = defaultdict(dict)  # until a component changes

    def join_decided(self, left: int, right: int) -> None:
        """A person's `same`, or a source's own merge: only a `different` decision stands against it."""
        one, other = self.groups[left], self.groups[right]
        if one is not other and one.contradiction(other) is not Cause.DECISION:
            self._join(one, other)

    def join_pairs(self, pairs: list[tuple[int, int]]) -> None:
        """`pairs` come best first. One that had to wait is tried again, since the groups have grown."""
        for _ in range(PASSES):
            waiting = []
            for left, right in pairs:
                one, other = self.groups[left], self.groups[right]
                if one is other or one.contradiction(other) is not None:
                    continue
                if self._fits(one.linkages[other]) and not self._is_either_torn(one, other):
                    self._join(one, other)
                else:
                    waiting.append((left, right))
            if len(waiting) == len(pairs):
                return
            pairs = waiting

    def questions(self) -> Iterator[Question]:
        """Call it last. It joins the groups whose question the answers to others have made plain."""
        for _ in range(PASSES if max(self._linkages.shifts, default=0) > 0 else 0):
            for one, other, _asked in sorted(self._open(), key=lambda found: (-found[2].score, found[2].pair)):
                one, other = self.groups[one.records[0]], self.groups[other.records[0]]
                if one is not other and (asked := self._question(one, other)) and asked.verdict == "same":
                    self._join(one, other)
                    yield asked
        for *_, asked in self._open():
            yield asked._replace(verdict=None) if asked.verdict == "same" else asked

    def _open(self) -> Iterator[tuple[Group, Group, Question]]:
        for one in set(self.groups.values()):
            for other in one.linkages:
                if one.records[0] < other.records[0] and (question := self._question(one, other)):
                    yield one, other, question

    def _join(self, one: Group, other: Group) -> None:
        if len(one.linkages) + len(one.records) < len(other.linkages) + len(other.records):
            one, other = other, one
        one.absorb(other)
        self._torn.pop(one.component, None)
        for record in other.records:
            self.groups[record] = one

    def _fits(self, linkage: Linkage) -> bool:
        if self._linkages.methods[linkage[0]] < SCORED:
            return True
        if self._linkages.scores[linkage[0]] < self._thresholds.merge:
            return False
        evidence = self._linkages.evidence(linkage)
        return not evidence.is_opposed and probability(evidence.log_odds) >= self._thresholds.merge

    def _score(self, linkage: Linkage, shift: float = 0) -> float:
        """The best pair's, unless the groups as wholes say less."""
        return probability(min(self._linkages.log_odds[linkage[0]], self._linkages.evidence(linkage).log_odds) + shift)

    def _is_either_torn(self, one: Group, other: Group) -> bool:
        known = self._torn[one.component]
        if (is_torn := known.get((one, other))) is None:
            is_torn = known[one, other] = known[other, one] = self._is_torn(one, other) or self._is_torn(other, one)
        return is_torn

    def _is_torn(self, group: Group, chosen: Group) -> bool:
        """Whether the group fits another about as well, which joining the chosen one would shut out."""
        linkage, methods, log_odds = group.linkages[chosen], self._linkages.methods, self._linkages.log_odds
        method = methods[linkage[0]]
        least = log_odds[linkage[0]] - ABOUT_EQUAL if method == SCORED else -math.inf
        rivals = group.linkages
        # Only a mark, a birth date or a pair of their own can set a rival against the chosen one.
        if len(rivals) > 2 * len(chosen.linkages) and not (chosen.marks or chosen.births):
            rivals = {rival: rivals[rival] for rival in chosen.linkages if rival in rivals}
        for rival, rival_linkage in rivals.items():
            if log_odds[rival_linkage[0]] < least or methods[rival_linkage[0]] != method or rival is chosen:
                continue
            if method == SCORED and not self._is_about_as_good(rival_linkage, linkage):
                continue
            if group.contradiction(rival) is None and (
                chosen.contradiction(rival) is not None
                or (method == SCORED and self._spoils(chosen.linkages.get(rival), rival_linkage))
            ):
                return True
        return False

    def _is_about_as_good(self, rival_linkage: Linkage, linkage: Linkage) -> bool:
        rival, own = self._linkages.evidence(rival_linkage), self._linkages.evidence(linkage)
        # The lower sum stops growing once relatives are ruled out, so the sum against strangers counts too.
        return (
            rival.log_odds >= own.log_odds - ABOUT_EQUAL and rival.stranger >= own.stranger - ABOUT_EQUAL_TO_STRANGERS
        )

    def _spoils(self, added: Linkage | None, linkage: Linkage) -> bool:
        """Whether a linkage would be lost if the pairs of another were added to it."""
        if added is None:
            return False
        combined = self._linkages.together(linkage, added)
        if combined.is_opposed or combined.log_odds >= self._linkages.evidence(linkage).log_odds - ABOUT_EQUAL:
            return combined.is_opposed
        right = probability(combined.log_odds)
        # If the two are probably one, the group is in the wrong one only half as often as they are not.
        return ((1 + right) / 2 if self._linkages.evidence(added).log_odds > 0 else right) < self._thresholds.merge

    def _question(self, one: Group, other: Group) -> Question | None:
        linkage = one.linkages[other]
        method = self._linkages.methods[linkage[0]]
        if method == SCORED and self._linkages.scores[linkage[0]] < self._thresholds.review:
            return None
        cause = one.contradiction(other)
        if cause is Cause.DECISION or cause is not None and method == SCORED:
            return None
        score = 1.0 if method < SCORED else self._score(linkage)
        if score < self._thresholds.review:
            return None
        reason = None
        if cause is Cause.DOUBT:
            reason = "An ID links them, but their names disagree, and so do their domains or e-mails."
        elif cause is not None:
            reason = f"An ID links them, but {EXPLANATIONS[cause]}."
        elif self._is_either_torn(one, other):
            reason = "One of them fits another about as well, and cannot be both."
        elif score >= self._thresholds.merge:
            reason = "Some of their records agree, but others plainly disagree."
        elif (shift := self._linkages.shifts[linkage[0]]) and self._linkages.scores[
            linkage[0]
        ] < self._thresholds.merge:
            score = self._score(linkage, shift)
            if score < self._thresholds.review * PLAINLY_DIFFERENT:
                return Question(linkage[0], score, None, "different")
            if score >= self._thresholds.merge and not self._linkages.evidence(linkage).is_opposed:
                return Question(linkage[0], score, None, "same")
        return Question(linkage[0], score, reason)
