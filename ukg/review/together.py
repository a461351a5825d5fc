"""Answers to several unrelated pairs, stored as one act."""

from collections.abc import Sequence

from ukg.errors import UkgError
from ukg.store.decisions import Decision

from .deciding import Answer, DecisionSession
from .naming import names_of
from .patterns import bad_chains
from .queue import Question, sides_of_records
from .staleness import Seen, require_unchanged


def answer_together(session: DecisionSession, answers: Sequence[Answer], seen: Seen) -> list[Decision]:
    """All or none. Each row of a table shows one pair, so what only their sum would overrule is refused."""
    if not answers:
        raise UkgError("Nothing was stored. Go back, and mark at least one row.")
    if len({frozenset((answer.left, answer.right)) for answer in answers}) < len(answers):
        raise UkgError("Nothing was stored, because a row is marked both ways. Go back, and clear one of its marks.")
    records = [record for answer in answers for record in (answer.left, answer.right)]
    for entity_type in {record.entity_type for record in records}:
        require_unchanged(session, seen, [record for record in records if record.entity_type == entity_type])

    sides = sides_of_records(session.graph, records)
    across = [answer for answer in answers if sides[answer.left] != sides[answer.right]]
    same, different = (
        [Question(each.left, each.right, None, None, 0, "") for each in across if each.verdict == verdict]
        for verdict in ("same", "different")
    )
    if refused := bad_chains(session.graph, same, different, sides)[0]:
        names = names_of(session.graph, records)
        rows = "".join(
            f"\n{' and '.join(f'{names[each]} ({each})' if each in names else str(each) for each in question.records)}"
            for question in refused
        )
        raise UkgError(
            f"Nothing was stored. These rows are marked Same, but {' or '.join(sorted(set(refused.values())))}:{rows}\n"
            "Go back and clear their marks. You can still answer them one by one."
        )
    return session.decide(sorted(answers, key=lambda answer: answer.verdict != "same"))
