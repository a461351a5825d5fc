"""One change to the graph, from extracts to the published file. The caller holds the project."""

import json
import uuid
from collections.abc import Callable
from datetime import datetime
from functools import partial

import polars as pl

from ukg.model.project import Project
from ukg.model.runs import Report, Runner
from ukg.store import Draft, current_user, draft_graph
from ukg.store.decisions import is_taught_undone, note_taught
from ukg.store.runs import fold_batches, last_run
from ukg.system.clock import now
from ukg.system.memory import within_memory

from .context import Plan, Run
from .delta.matchers import clear_models
from .delta.normalise import DRIFT, Drifted
from .erasures import copy_erasures
from .fingerprint import fingerprint, needs_rebuild
from .steps import run_steps

FOLDED_EVERY = 1000  # runs


def build(
    project: Project, plan: Plan, runner: Runner, report: Report, preview: Callable[[Draft], None] | None = None
) -> None:
    """A dry run hands its graph to `preview`, and then throws it away."""

    def attempt(full: bool) -> None:
        with draft_graph(project) as graph:
            derive(project, graph, plan, runner, report, full)
            if not plan.options.dry_run:
                runner("store", partial(store, graph, plan))
            elif preview:
                preview(graph)

    try:
        attempt(plan.options.full)
    except Drifted:
        report.notes.append(
            f"Over {DRIFT:.0%} of the records changed since the model was trained, so it was trained again."
        )
        attempt(full=True)


def store(graph: Draft, plan: Plan) -> None:
    graph.publish(keep_previous=plan.kind == "run")


def derive(project: Project, graph: Draft, plan: Plan, runner: Runner, report: Report, full: bool) -> None:
    """Make the draft the graph of the plan's extracts, as its next run."""
    started_at = now()
    sources = {row["source"]: row for row in graph.rows("sources").iter_rows(named=True)}
    # A stream may have begun the graph, with a model that knows none of the other sources.
    is_stale = needs_rebuild(graph, plan.settings) or sources.keys() != plan.versions.keys()
    if not is_stale and is_taught_undone(project, graph):
        report.notes.append("The model had learned from a decision that is withdrawn, so it was trained again.")
        is_stale = True
    trains = is_stale or (full and not plan.keep_model)
    run = Run(project, plan, graph, last_run(graph) + 1, full or is_stale, trains, report)
    if trains:
        clear_models(graph)
    if run.is_full:
        graph.drop_cache()
        graph.clear("state.pairs")
    elif run.options.engine == "spark":
        report.notes.append("Only what changed was matched, without Spark. `--full` rebuilds on Spark.")
    report.summary.run = run.number
    report.summary.records = {name: sources.get(name, {}).get("records", 0) for name in plan.versions}
    before = {name: row["version"] for name, row in sources.items()}

    with within_memory(plan.settings.memory, project.state):
        run_steps(run, runner)

    rows = [
        (
            name,
            held,
            report.summary.records[name],
            sources[name]["changed_at"] if before.get(name) == held else started_at,
        )
        for name, held in plan.versions.items()
    ]
    described = pl.DataFrame(rows, ["source", "version", "records", "changed_at"], orient="row")
    graph.replace("sources", described, None if run.is_full else described.select("source"))
    _note_run(run, started_at)
    copy_erasures(project, graph)


def _note_run(run: Run, started_at: datetime) -> None:
    graph, summary, kind = run.graph, run.report.summary, run.plan.kind
    configuration = run.settings.model_dump_json()
    counts = vars(summary)
    row = {
        "run": run.number,
        "run_id": str(uuid.uuid4()),
        "kind": kind,
        "is_full": run.is_full,
        "started_at": started_at,
        "finished_at": now(),
        "user": current_user(),
        "configuration": configuration if kind == "run" else None,
        "counts": json.dumps(counts),
        "outcome": "ok",
    }
    graph.append("runs", pl.DataFrame([row]))
    if run.number % FOLDED_EVERY == 0:
        fold_batches(graph)
    graph.set_fact("settings", configuration)
    if run.trains:
        note_taught(graph)
    if run.is_full:
        graph.set_fact("fingerprint", fingerprint(run.settings))
        graph.set_fact("needs_full_run", "0")
