"""Groups as they grow."""

from dataclasses import dataclass, field
from datetime import date

from .contradictions import Cause, born_apart
from .linkages import Linkage


@dataclass(slots=True, eq=False)
class Group:
    records: list[int]
    component: int = 0
    marks: dict[tuple[int, int], set[int]] = field(default_factory=dict)  # (cause, subject): sides
    births: set[date] = field(default_factory=set)
    linkages: dict["Group", Linkage] = field(default_factory=dict)

    def contradiction(self, other: "Group") -> Cause | None:
        """The most authoritative thing that keeps the two apart."""
        if self.marks and other.marks:
            shared = self.marks.keys() & other.marks.keys()
            if causes := [mark[0] for mark in shared if self.marks[mark].isdisjoint(other.marks[mark])]:
                return Cause(min(causes))
        if self.births and any(born_apart(one, two) for one in self.births for two in other.births):
            return Cause.BIRTH_DATE
        return None

    def absorb(self, other: "Group") -> None:
        self.records += other.records
        self.births |= other.births
        for mark, sides in other.marks.items():
            self.marks.setdefault(mark, set()).update(sides)
        self.linkages.pop(other, None)
        for neighbour, linkage in other.linkages.items():
            if neighbour is not self:
                del neighbour.linkages[other]
                if own := self.linkages.get(neighbour):
                    first = len(own)
                    own += linkage
                    if own[first] < own[0]:
                        own[0], own[first] = own[first], own[0]
                else:
                    self.linkages[neighbour] = neighbour.linkages[self] = linkage
