"""What the decisions in force add up to, and which new one would contradict them."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable

from ukg.model.records import RecordKey
from ukg.store.decisions.model import Decision

Neighbours = dict[int, dict[int, list[Decision]]]


class Chains:
    def __init__(self, follow: Callable[[RecordKey], int]) -> None:
        self.follow = follow
        self._by_verdict: dict[str, Neighbours] = {"same": defaultdict(dict), "different": defaultdict(dict)}
        self._same, self._different = self._by_verdict.values()
        self._chain: dict[int, set[int]] = {}  # records joined by `same` share one set

    def add(self, decision: Decision) -> None:
        left, right = map(self.follow, decision.records)
        neighbours = self._by_verdict[decision.verdict]
        neighbours[right][left] = neighbours[left].setdefault(right, [])
        neighbours[left][right].append(decision)
        smaller, larger = sorted((self._chain_of(left), self._chain_of(right)), key=len)
        if decision.verdict == "same" and smaller is not larger:
            larger |= smaller
            self._chain |= dict.fromkeys(smaller, larger)

    def remove(self, decision: Decision) -> None:
        left, right = map(self.follow, decision.records)
        neighbours = self._by_verdict[decision.verdict]
        neighbours[left][right].remove(decision)
        if not neighbours[left][right]:
            del neighbours[left][right]
            neighbours[right].pop(left, None)
        if decision.verdict == "same":
            for start in (left, right):
                chain = set(self._routes(start))
                self._chain |= dict.fromkeys(chain, chain)

    def between(self, left: RecordKey, right: RecordKey) -> list[Decision]:
        """The decisions on this pair. There are several only if successors brought them together."""
        start, end = self.follow(left), self.follow(right)
        found = [*self._same[start].get(end, ()), *self._different[start].get(end, ())]
        return found if start != end else [each for each in found if set(each.records) == {left, right}]

    def same_decisions(self, record: RecordKey) -> list[Decision]:
        return [decision for found in self._same[self.follow(record)].values() for decision in found]

    def chained_to(self, record: RecordKey) -> set[int]:
        return self._chain_of(self.follow(record))

    def against(self, verdict: str, left: RecordKey, right: RecordKey) -> list[Decision]:
        """The decisions that together contradict this verdict, in order along their chain; or none."""
        start, end = self.follow(left), self.follow(right)
        start, end = sorted((start, end), key=lambda number: len(self._chain_of(number)))
        if self._chain_of(start) is self._chain_of(end):
            return self._path(start, end) if verdict == "different" else []
        if verdict == "same":
            for near in self._chain_of(start):
                for far in self._different[near].keys() & self._chain_of(end):
                    return [*self._path(start, near), self._different[near][far][0], *self._path(far, end)]
        return []

    def apart(self, left: Iterable[RecordKey], right: Iterable[RecordKey]) -> list[Decision]:
        """The `different` decisions between any of these and any of those, or records that are chained to them."""
        starts, ends = (sorted(set().union(*map(self.chained_to, side))) for side in (left, right))
        return [
            each for start in starts for end, found in self._different[start].items() if end in ends for each in found
        ]

    def _chain_of(self, number: int) -> set[int]:
        return self._chain.setdefault(number, {number})

    def _routes(self, start: int) -> dict[int, int]:
        """Each record that `same` decisions reach, with the next one on a shortest way back."""
        routes, waiting = {start: start}, deque([start])
        while waiting:
            here = waiting.popleft()
            for there in self._same[here]:
                if there not in routes:
                    routes[there] = here
                    waiting.append(there)
        return routes

    def _path(self, start: int, end: int) -> list[Decision]:
        routes, path = self._routes(end), []
        while start != end:
            path.append(self._same[start][routes[start]][0])
            start = routes[start]
        return path
