"""Opinions of agents and models on open questions. They have no authority: only a person's decision has."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.model.records import RecordKey
from ukg.store import Graph, read_graph
from ukg.store.decisions import Decision, Verdict, open_log, sides_of
from ukg.store.decisions.suggestions import Suggestion, Suggestions, open_suggestions, read_suggestions
from ukg.system.clock import now

from .members import entities_with
from .queue import Listed, Question, Queue, View, sides_of_records

LONGEST_REASON = 500
LONGEST_AUTHOR = 80

Pair = tuple[RecordKey, RecordKey]


class NotOpen(UkgError):
    pass


@dataclass(frozen=True)
class Advised(Listed):
    suggestions: list[Suggestion]


@dataclass(frozen=True)
class Agreement:
    """What people decided after one author's suggestions."""

    author: str
    suggestions: int
    agreed: int
    disagreed: int


def suggest(project: Project, pair: Pair, verdict: Verdict | None, reason: str | None, author: str) -> Suggestion:
    """It takes the place of the author's earlier one. With no verdict, it notes only that the author was asked."""
    reason, author = one_line(reason or "", LONGEST_REASON), one_line(author, LONGEST_AUTHOR)
    if not author or (verdict and not reason):
        raise UkgError("A suggestion needs an author, and a reason that a reviewer can check.")
    # The graph is opened second, so an erasure either has changed it already, or will find this row.
    with open_suggestions(project, write=True) as stored, read_graph(project) as graph:
        if View(project, graph).queue().score(*pair) is None:
            raise NotOpen(f"No question is open between {pair[0]} and {pair[1]}, so nothing was stored.")
        stored.remove(each for each in stored_on(stored, graph, [pair])[0] if each.author == author)
        stored.add([made := Suggestion(*pair, verdict, reason if verdict else None, author, now())])
    return made


def suggestions_on(project: Project, graph: Graph, questions: Sequence[Question]) -> list[list[Suggestion]]:
    """For each question, every author's latest. A damaged file stops no review: `check_health` reports it."""
    with suppress(UkgError), open_suggestions(project) as stored:
        found = stored_on(stored, graph, [question.records for question in questions])
        return [[each for each in {one.author: one for one in own}.values() if each.verdict] for own in found]
    return [[] for _ in questions]


def advised_questions(project: Project, graph: Graph, queue: Queue, limit: int, offset: int = 0) -> list[Advised]:
    listed = queue.with_rivals(queue.questions(limit, offset))
    found = suggestions_on(project, graph, listed)
    return [Advised(**vars(question), suggestions=own) for question, own in zip(listed, found, strict=True)]


def suggested_questions(project: Project, graph: Graph, queue: Queue) -> dict[Question, list[Suggestion]]:
    """The open questions that have a suggestion, in the queue's order."""
    questions = queue.touching([each.left for each in read_suggestions(project) if each.verdict])
    found = suggestions_on(project, graph, questions)
    return {question: own for question, own in zip(questions, found, strict=True) if own}


def stored_on(stored: Suggestions, graph: Graph, pairs: Sequence[Pair]) -> list[list[Suggestion]]:
    """Those between the entities of each pair, since a later run may ask the same question by other records."""
    if not stored.connection.execute("select 1 from suggestions limit 1").fetchone():
        return [[] for _ in pairs]
    records = {record for pair in pairs for record in pair}
    side_of = {
        member: members
        for entity_type in {record.entity_type for record in records}
        for members in entities_with(graph, entity_type, [r for r in records if r.entity_type == entity_type]).values()
        for member in members
    }
    between = defaultdict(list)
    for suggestion in stored.among(set(side_of)):
        between[frozenset(map(side_of.get, suggestion.records))].append(suggestion)
    return [between[frozenset(map(side_of.get, pair))] for pair in pairs]


def agreement(project: Project, graph: Graph) -> list[Agreement]:
    """For each author, the busiest first. A decision counts if it came after the suggestion, and is in force."""
    suggestions = []
    with suppress(UkgError):
        suggestions = [each for each in read_suggestions(project) if each.verdict]
    if not suggestions:
        return []
    with open_log(project) as log:
        since = suggestions[0].suggested_at.isoformat(timespec="microseconds")
        decisions = log.select("verdict <> 'pin' and undone_at is null and decided_at >= ?", since)
    named = {record for each in suggestions for record in each.records}
    side_of = sides_of_records(graph, list(named.union(*(decision.records for decision in decisions))))
    between = defaultdict(list)
    for decision in decisions:
        between[frozenset(map(side_of.get, decision.records))].append(decision)

    counts = defaultdict[str, Counter[bool | None]](Counter)
    for suggestion in suggestions:
        sides = frozenset(map(side_of.get, suggestion.records))
        later = (each for each in between[sides] if each.decided_at >= suggestion.suggested_at)
        answers = [each.verdict for each in later if len(sides) == 2 or _joined(each, suggestion)]
        counts[suggestion.author][answers[-1] == suggestion.verdict if answers else None] += 1
    found = [Agreement(author, own.total(), own[True], own[False]) for author, own in counts.items()]
    return sorted(found, key=lambda each: (-each.suggestions, each.author))


def _joined(decision: Decision, suggestion: Suggestion) -> bool:
    """Of the decisions within one entity, whether this is on the suggestion's two sides."""
    sides, named = sides_of(decision), set(map(str, suggestion.records))
    is_across = sides and named.intersection(sides.left) and named.intersection(sides.right)
    return bool(is_across) or set(decision.records) == set(suggestion.records)


def one_line(text: str, longest: int) -> str:
    """A machine's text must not pose as a line of ukg's own, or turn the words around it."""
    text = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    return text if len(text) <= longest else f"{text[: longest - 1].rsplit(' ', 1)[0]}…"
