"""Bringing the log into the graph."""

import json
from collections import defaultdict
from dataclasses import asdict

import polars as pl

from ukg.model.frames import NO_RECORDS, records_in
from ukg.model.records import RecordKey
from ukg.pipeline.context import Run
from ukg.store.decisions.applied import APPLIED, applied_mark, require_log
from ukg.store.decisions.log import COLUMNS, open_log
from ukg.store.decisions.model import Decision
from ukg.store.decisions.sides import UNSURE, keys_in, sides_of, standing_sides

from .chains import Chains
from .successors import Successors

Members = dict[RecordKey, str | None]  # each with its digest
TIME = pl.Datetime("us")
NOT_TEXT: dict[str, pl.DataType] = {
    "decision": pl.Int64(),
    "act": pl.Int64(),
    "replaced_by": pl.Int64(),
    "score": pl.Float64(),
    "decided_at": TIME,
    "undone_at": TIME,
}
DECISIONS = pl.Schema({column: NOT_TEXT.get(column, pl.String()) for column in COLUMNS})
VERDICTS = pl.Schema({"left_record": pl.Int64, "right_record": pl.Int64, "verdict": pl.String, "was_asked": pl.Boolean})
SIDES = pl.Schema(
    {
        "entity_type": pl.String,
        "decision": pl.Int64,
        "is_left": pl.Boolean,
        "record": pl.Int64,
        "is_named": pl.Boolean,
        "digest": pl.String,
    }
)
FOLLOWED = "decisions_followed"


def load_decisions(run: Run) -> pl.DataFrame:
    """Write `decisions`, state.verdicts and state.sides, and give the records whose decisions changed."""
    graph = run.graph
    require_log(run.project, graph)
    with open_log(run.project) as log:
        mark = log.mark()
        is_applied = not run.is_full and mark == applied_mark(graph)
        if is_applied and not mark.decision:
            return NO_RECORDS
        lines = graph.rows("state.successors", columns=["record", "successor", "kind"])
        followed = str(lines.hash_rows().sum())
        if is_applied and followed == graph.fact(FOLLOWED):
            return NO_RECORDS
        decisions = log.select()

    in_force = [decision for decision in decisions if not decision.undone_at]
    sides = _standing_sides(decisions)
    decided = [record.number for decision in in_force for record in decision.records]
    decided += [record.number for both in sides.values() for side in both for record in side]
    lines = lines.filter(pl.col("record").is_in(pl.Series(decided, dtype=pl.Int64).implode()))
    successors = Successors(lines.to_dicts(), (each.records for each in in_force if each.verdict == "different"))
    standing, set_aside = _reconcile(in_force, successors)
    run.report.notes.extend(
        f"A source has joined records that people decided on, and so the decision that {decision.statement} "
        "now contradicts another. It is set aside until you decide on that pair again."
        for decision in set_aside
    )
    changed = []
    for table, rows in (
        ("state.verdicts", _verdicts(standing, successors)),
        ("state.sides", _side_rows(standing, sides, successors)),
    ):
        differing = rows
        if not run.is_full:
            differing = pl.concat([graph.rows(table).cast(rows.schema), rows]).filter(pl.struct(pl.all()).is_unique())
        changed.append(differing.select("^.*record$"))
        if len(differing) or run.is_full:
            graph.replace(table, rows)
    history = {column: [getattr(decision, column) for decision in decisions] for column in COLUMNS}
    graph.replace("decisions", pl.DataFrame(history, DECISIONS))
    graph.set_fact(APPLIED, json.dumps(asdict(mark)))
    graph.set_fact(FOLLOWED, followed)
    return records_in(*changed)


def _standing_sides(decisions: list[Decision]) -> dict[int, list[Members]]:
    """For each `same` in force."""
    naming = defaultdict(list)
    for decision in decisions:
        naming[decision.records[0]].append(decision)
    found: dict[int, list[Members]] = {}
    for same in (each for each in decisions if each.verdict == "same" and not each.undone_at):
        found[same.decision] = [{record: None} for record in same.records]
        if stored := sides_of(same):
            listed = keys_in(stored.left | stored.right, same.entity_type)
            sides = standing_sides(same, (other for member in listed for other in naming[member])) or stored
            for members, side in zip(found[same.decision], (sides.left, sides.right), strict=True):
                members |= dict.fromkeys(members, UNSURE)
                members |= zip(keys_in(side, same.entity_type), side.values(), strict=True)
    return found


def _reconcile(in_force: list[Decision], successors: Successors) -> tuple[list[Decision], list[Decision]]:
    """Those that stand, and those set aside because successors made them collide.

    A wrong merge costs more than a missed one, so every `different` stands, and the oldest `same` gives way.
    """
    chains = Chains(successors.follow)
    standing = [
        decision
        for decision in in_force
        if decision.verdict == "different" and len(set(map(successors.follow, decision.records))) == 2
    ]
    for decision in standing:
        chains.add(decision)
    set_aside = []
    for decision in reversed([each for each in in_force if each.verdict == "same"]):
        if chains.against("same", *decision.records):
            set_aside.append(decision)
        else:
            chains.add(decision)
            standing.append(decision)
    return standing, set_aside


def _verdicts(standing: list[Decision], successors: Successors) -> pl.DataFrame:
    rows = {
        (min(left, right), max(left, right), decision.verdict): decision.via == "import" or decision.score is not None
        for decision in standing
        for left in successors.bearers(decision.records[0])
        for right in successors.bearers(decision.records[1])
        if left != right
    }
    return pl.DataFrame([(*pair, rows[pair]) for pair in sorted(rows)], VERDICTS, orient="row")


def _side_rows(standing: list[Decision], sides: dict[int, list[Members]], successors: Successors) -> pl.DataFrame:
    rows = []
    for same in (decision for decision in standing if decision.verdict == "same"):
        for named, side in zip(same.records, sides[same.decision], strict=True):
            digests = {bearer: digest for member, digest in side.items() for bearer in successors.bearers(member)}
            digests |= {member.number: digest for member, digest in side.items() if member.number in digests}
            names, place = successors.bearers(named), (same.entity_type, same.decision, named == same.records[0])
            rows += [(*place, record, record in names, digest) for record, digest in digests.items()]
    return pl.DataFrame(rows, SIDES, orient="row")
