"""Why two records are one entity, or why not."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from ukg.errors import UkgError
from ukg.model.frames import PAIR
from ukg.model.records import RecordKey
from ukg.pipeline.cluster import contradictions_between
from ukg.pipeline.delta.scope import Scope
from ukg.pipeline.match import Matcher
from ukg.pipeline.match.scoring import SCORE, evidence_labels, packed_evidence
from ukg.search.totals import settled_pairs
from ukg.store import Graph

from .members import entities_with, numbers_in
from .scoring import matcher_for

LINKS = {
    "decision": "a person decided so",
    "successor": "the source replaced one with the other",
    "external_id": "an external ID links them",
    "shared_id": "they share an ID",
    "resolver": "a resolver links them",
    "answers": "people's answers to questions like theirs settled that they are the same",
}


@dataclass(frozen=True)
class Explanation:
    score: float  # of the two records' own values
    evidence: list[tuple[str, float]]  # natural log-odds, which add up to the score's; the prior is first
    verdict: str
    chain: list[str]  # how they are connected, where that is through other records


def unpack_evidence(packed: list[int], labels: list[str]) -> list[tuple[str, float]]:
    return [(labels[piece // 1000], (piece % 1000 - 500) / 10) for piece in packed]


def explain(graph: Graph, left: RecordKey, right: RecordKey) -> Explanation:
    if left.entity_type != right.entity_type:
        raise UkgError(f"{left} is a {left.entity_type} and {right} a {right.entity_type}, so they are never compared.")
    if left == right:
        raise UkgError(f"Name two different records, not {left} twice.")
    one, other = sorted((left, right), key=lambda record: record.number)
    pair = pl.DataFrame({"left_record": [one.number], "right_record": [other.number]})
    matcher = matcher_for(graph, left.entity_type)
    score, packed = (
        matcher.weigh(pair)
        .select(SCORE.alias("score"), packed_evidence(matcher.strategy, matcher.model).alias("evidence"))
        .row(0)
    )
    evidence = unpack_evidence(packed, evidence_labels(matcher.strategy))

    entities = entities_with(graph, left.entity_type, [left, right])
    groups = [numbers_in(entities[record]) for record in (one, other)]
    if right not in entities[left]:
        return Explanation(score, evidence, _why_apart(graph, matcher, groups, score), [])
    steps = _chain(graph, left.entity_type, groups[0], left.number, right.number)
    if len(steps) == 1:
        return Explanation(score, evidence, f"They are one entity: {steps[0][2]}.", [])
    members = {member.number: member for member in entities[left]}
    chain = [f"{members[start]} and {members[end]}: {how}" for start, end, how in steps]
    return Explanation(score, evidence, "They are one entity, through other records.", chain)


def contradictions(
    graph: Graph, pairs: Sequence[tuple[RecordKey, RecordKey]]
) -> dict[tuple[RecordKey, RecordKey], str]:
    """What stands between the two records' entities, for those of the pairs where something does."""
    found: dict[tuple[RecordKey, RecordKey], str] = {}
    for entity_type in {left.entity_type for left, _ in pairs}:
        own = [pair for pair in pairs if pair[0].entity_type == entity_type == pair[1].entity_type]
        entities = entities_with(graph, entity_type, {record for pair in own for record in pair})
        if apart := [(left, right) for left, right in own if right not in entities[left]]:
            groups = {members: place for place, members in enumerate(set(entities.values()))}
            places = [(groups[entities[left]], groups[entities[right]]) for left, right in apart]
            causes = contradictions_between(matcher_for(graph, entity_type), [*map(numbers_in, groups)], places)
            found |= {pair: cause for pair, cause in zip(apart, causes, strict=True) if cause}
    return found


def _chain(graph: Graph, entity_type: str, members: pl.DataFrame, start: int, end: int) -> list[tuple[int, int, str]]:
    """The fewest merging pairs that lead from one member to the other."""
    decided = graph.rows("state.verdicts").filter(verdict="same").select(*PAIR, method=pl.lit("decision"), score=1.0)
    stored = Scope(members["record"]).pairs(graph, "state.pairs", decided.columns)
    settled = _settled(graph, "same").with_columns(method=pl.lit("answers"), score=1.0)
    pairs = pl.concat([decided, settled, stored.sort("score", descending=True)])
    merges = pl.col("score") >= graph.settings.entities[entity_type].thresholds.merge
    pairs = pairs.filter(merges, pl.all_horizontal(pl.col(PAIR).is_in(members["record"].implode())))
    neighbours: dict[int, list[tuple[int, str]]] = {}
    for one, other, method, score in pairs.rows():
        how = LINKS.get(method, f"their score is {score:.3f}")
        neighbours.setdefault(one, []).append((other, how))
        neighbours.setdefault(other, []).append((one, how))
    paths: dict[int, list[tuple[int, int, str]]] = {start: []}
    queue = deque([start])
    while queue and end not in paths:
        record = queue.popleft()
        for neighbour, how in neighbours.get(record, []):
            if neighbour not in paths:
                paths[neighbour] = [*paths[record], (record, neighbour, how)]
                queue.append(neighbour)
    if end in paths:
        return paths[end]
    return [(start, end, "the evidence on their groups as wholes joins them, or decisions on records that are gone")]


def _settled(graph: Graph, verdict: str) -> pl.DataFrame:
    return pl.DataFrame(settled_pairs(graph, verdict), dict.fromkeys(PAIR, pl.Int64), orient="row")


def _why_apart(graph: Graph, matcher: Matcher, groups: list[pl.DataFrame], score: float) -> str:
    sides = [group["record"].implode() for group in groups]
    left, right = pl.col("left_record"), pl.col("right_record")
    is_between = left.is_in(sides[0]) & right.is_in(sides[1]) | left.is_in(sides[1]) & right.is_in(sides[0])
    if len(asked := graph.rows("state.questions").filter(is_between)):
        return f"They are apart until a person decides. {asked['reason'][0]}"
    if contradiction := contradictions_between(matcher, groups, [(0, 1)])[0]:
        return f"They are kept apart: {contradiction}."
    if len(_settled(graph, "different").filter(is_between)):
        return "They are apart: people's answers to questions like theirs settled that they are different."
    described = graph.settings.entities[matcher.entity_type]
    if not described.fuzzy:
        return "They are apart: nothing links them, and `fuzzy` is off for this type."
    if score < described.thresholds.review:
        return f"They are apart: their score is below the review threshold of {described.thresholds.review:.0%}."
    if len(groups[0]) + len(groups[1]) > 2:
        return "They are apart: the evidence on their entities as wholes does not join them."
    return "They are apart: they share no value that is rare enough to make them candidates."
