"""Groups as they grow, and the ties between them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from .contradictions import Cause, born_apart

# A vague weight is stored this much lower, and a missing one twice that, so that the plainest wins a `max`.
OFFSET = 1000.0


@dataclass(slots=True)
class Tie:
    """All that the pairs between two groups say."""

    rank: tuple[int, float, int, int]  # of its best pair: method, minus the log-odds, and the two records
    weights: Sequence[float]  # each piece's best weight against the first rival, then against the second
    within_source: float  # the lowest weight of a pair from one source: joining makes it a duplicate there
    supporting: int  # pairs that would merge
    opposing: int  # pairs whose values plainly disagree
    _sums: tuple[float, float] | None = None

    def absorb(self, other: "Tie") -> None:
        self.rank = min(self.rank, other.rank)
        self.weights = list(map(max, self.weights, other.weights))
        self.within_source = min(self.within_source, other.within_source)
        self.supporting += other.supporting
        self.opposing += other.opposing
        self._sums = None

    @property
    def is_opposed(self) -> bool:
        return self.opposing > 0 and self.opposing >= self.supporting

    def sums(self, priors: Sequence[float]) -> tuple[float, float]:
        """The log-odds of the groups as wholes against each rival: every piece from the records that know most."""
        if self._sums is None:
            plain = [weight - round(weight / OFFSET) * OFFSET for weight in self.weights]
            half = len(plain) // 2
            self._sums = (
                priors[0] + sum(plain[:half]) + self.within_source,
                priors[1] + sum(plain[half:]) + self.within_source,
            )
        return self._sums


@dataclass(slots=True, eq=False)
class Group:
    records: list[int]
    marks: dict[tuple[int, int], set[int]] = field(default_factory=dict)  # (cause, subject): sides
    births: set[date] = field(default_factory=set)
    ties: dict["Group", Tie] = field(default_factory=dict)

    def contradiction(self, other: "Group") -> Cause | None:
        """The most authoritative thing that keeps the two apart."""
        if self.marks and other.marks:
            shared = self.marks.keys() & other.marks.keys()
            if causes := [mark[0] for mark in shared if len(self.marks[mark] | other.marks[mark]) > 1]:
                return Cause(min(causes))
        if self.births and any(born_apart(one, two) for one in self.births for two in other.births):
            return Cause.BIRTH_DATE
        return None

    def absorb(self, other: "Group") -> None:
        self.records += other.records
        self.births |= other.births
        for mark, sides in other.marks.items():
            self.marks.setdefault(mark, set()).update(sides)
        self.ties.pop(other, None)
        for neighbour, tie in other.ties.items():
            if neighbour is not self:
                del neighbour.ties[other]
                if neighbour in self.ties:
                    self.ties[neighbour].absorb(tie)
                else:
                    self.ties[neighbour] = neighbour.ties[self] = tie
