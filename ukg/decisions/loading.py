"""Bringing the log into the graph."""

import json
from dataclasses import asdict

import polars as pl

from ukg.frames import NO_RECORDS, records_in
from ukg.run import Run

from .applied import APPLIED, applied_mark, require_log
from .chains import Chains
from .log import COLUMNS, open_log
from .model import Decision
from .successors import Successors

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
VERDICTS = pl.Schema({"left_record": pl.Int64, "right_record": pl.Int64, "verdict": pl.String})
PINS = pl.Schema({"record": pl.Int64(), "attribute": pl.String(), "value": pl.String(), "decided_at": TIME})
FOLLOWED = "decisions_followed"


def load_decisions(run: Run) -> pl.DataFrame:
    """Write `decisions`, state.verdicts and state.pins, and give the records whose verdicts or pins changed."""
    graph = run.graph
    require_log(run.project, graph)
    with open_log(run.project) as log:
        mark = log.mark()
        if not mark.decision and mark == applied_mark(graph):
            return NO_RECORDS
        lines = graph.rows("state.successors", columns=["record", "successor", "kind"])
        followed = str(lines.hash_rows().sum())
        if not run.is_full and (mark, followed) == (applied_mark(graph), graph.fact(FOLLOWED)):
            return NO_RECORDS
        decisions = log.select()

    in_force = [decision for decision in decisions if not decision.undone_at]
    decided = pl.Series([record.number for decision in in_force for record in decision.records], dtype=pl.Int64)
    lines = lines.filter(pl.col("record").is_in(decided.implode()))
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
        ("state.pins", _pins(in_force, successors)),
    ):
        before = graph.rows(table).cast(rows.schema)
        differing = pl.concat([before.unique(), rows]).filter(pl.struct(pl.all()).is_unique())
        changed.append(differing.select("^.*record$"))
        if len(differing):
            graph.replace(table, rows)
    history = {column: [getattr(decision, column) for decision in decisions] for column in COLUMNS}
    graph.replace("decisions", pl.DataFrame(history, DECISIONS))
    graph.set_fact(APPLIED, json.dumps(asdict(mark)))
    graph.set_fact(FOLLOWED, followed)
    return records_in(*changed)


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
        (min(left, right), max(left, right), decision.verdict)
        for decision in standing
        for left in successors.bearers(decision.records[0])
        for right in successors.bearers(decision.records[1])
        if left != right
    }
    return pl.DataFrame(sorted(rows), VERDICTS, orient="row")


def _pins(in_force: list[Decision], successors: Successors) -> pl.DataFrame:
    rows = [
        (record, decision.attribute, decision.value, decision.decided_at)
        for decision in in_force
        if decision.verdict == "pin"
        for record in successors.bearers(decision.records[0])
    ]
    return pl.DataFrame(rows, PINS, orient="row").unique(maintain_order=True)
