"""The state of the whole graph, in figures."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime

from ukg.model.project import Project
from ukg.review.suggestions import Agreement, agreement
from ukg.search.totals import Taught, taught
from ukg.store import Graph, once_a_graph
from ukg.store.attempts import Attempt
from ukg.system.database import is_among, sql_text

SCORE_BINS = 20
RUNS_SHOWN = 12


@dataclass(frozen=True)
class Run:
    run: int
    kind: str
    finished_at: datetime | None
    seconds: float | None
    user: str | None
    entities: dict[str, int]  # new, merged, split and dropped


@dataclass(frozen=True)
class Source:
    source: str
    records: int
    changed_at: datetime | None


@dataclass(frozen=True)
class Overlap:
    entity_type: str
    sources: list[str]
    entities: int  # those with records in just these sources


@dataclass(frozen=True)
class Ignored:
    value: str
    reason: str
    records: int


@dataclass(frozen=True)
class Overview:
    entities: dict[str, int]  # by type
    sources: list[Source]
    overlap: list[Overlap]
    scores: list[int]  # kept pairs, in equal bins from 0 to 1
    ignored: list[Ignored]
    runs: list[Run]
    settled: Taught
    agreement: list[Agreement]  # by author of suggestions


def overview_of(project: Project, graph: Graph) -> Overview:
    """Computed once for each published graph, but for the suggestions, which are outside it."""
    return replace(_overview(graph), agreement=agreement(project, graph))


@once_a_graph
def _overview(graph: Graph) -> Overview:
    names = list(graph.settings.sources)
    overlap = [
        Overlap(
            row["entity_type"], [name for bit, name in enumerate(names) if row["sources"] >> bit & 1], row["entities"]
        )
        for row in graph.fetch(sql_text("review/overlap"), sources=names)
    ]
    bins = graph.fetch(
        f"select least(floor(score * {SCORE_BINS}), {SCORE_BINS - 1})::int as bin, count(*) as pairs "
        "from state.pairs where method = 'score' group by bin"
    )
    pairs = {row["bin"]: row["pairs"] for row in bins}
    sources = graph.fetch(
        "select source, records, changed_at from sources order by list_position($names, source)", names=names
    )
    return Overview(
        entities={
            name: sum(each.entities for each in overlap if each.entity_type == name) for name in graph.settings.entities
        },
        sources=[Source(**row) for row in sources],
        overlap=overlap,
        scores=[pairs.get(place, 0) for place in range(SCORE_BINS)],
        ignored=[Ignored(*row) for row in json.loads(graph.fact("ignored") or "[]")],
        # Applying decisions is a run too, but those would crowd out the rest, and have their own page.
        runs=_runs(graph, "kind <> 'decision'"),
        settled=taught(graph),
        agreement=[],
    )


def runs_of(graph: Graph, attempts: list[Attempt]) -> dict[datetime, Run]:
    """The run that each made, by the attempt's start. One that found no change names an earlier run, and made none."""
    runs = {run.run: run for run in _runs(graph, is_among("run", (each.run for each in attempts if each.run)))}
    return {
        each.started_at: run
        for each in attempts
        if (run := runs.get(each.run or 0)) and run.finished_at and run.finished_at >= each.started_at
    }


def _runs(graph: Graph, condition: str) -> list[Run]:
    runs = []
    for row in graph.fetch(
        'select run, kind, finished_at, epoch(finished_at - started_at) as seconds, "user", counts '
        f"from runs where {condition} order by run desc limit {RUNS_SHOWN}"
    ):
        totals = sum(map(Counter, json.loads(row.pop("counts") or "{}").get("entities", {}).values()), Counter[str]())
        runs.append(Run(**row, entities={name: totals[name] for name in ("new", "merged", "split", "dropped")}))
    return runs
