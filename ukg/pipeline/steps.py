"""The steps of a build, in order. Runs, decisions, streamed batches and rollbacks all go through them."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial

import polars as pl

from ukg.connectors import Extract
from ukg.model.runs import Runner

from .context import Plan, Run
from .decisions import load_decisions, place_pins
from .engine import Engine
from .fingerprint import DERIVED_BY
from .grouping import link_match_and_cluster
from .guard import check_churn
from .identify import identify
from .match import IMAGINED_RECORDS, publish_matches
from .materialise import ActivityChanges, load_activities, materialise
from .report import describe_inputs
from .spark import spark_engine
from .streamed import position_of, read_streamed

# The model is trained again once this share of the records that it knew has come, gone or changed.
DRIFT = 0.2


class Drifted(Exception):
    """A delta has turned out too large for the stored model."""


def run_steps(run: Run, plan: Plan, runner: Runner, before: Mapping[str, str], *, train: bool) -> None:
    """`before` has the version of each source that the graph holds."""
    with _engine(run, runner) as engine:
        changed, activities = runner("normalise", partial(_normalise, engine, plan.versions, before))
        _note_drift(run, changed, train, plan.keep_model)
        grouped = link_match_and_cluster(engine, runner, changed, load_decisions(run), train)
    identified = runner("identify", partial(identify, run, grouped.groups, grouped.scope, plan.reverts_to))
    repinned = place_pins(run)
    runner(
        "materialise",
        partial(materialise, run, identified, grouped.scope, grouped.changed_domains, activities, repinned),
    )
    if plan.kind == "run" or run.is_full:
        describe_inputs(run)
    if run.is_full:
        publish_matches(run)
    if plan.kind == "run":
        check_churn(run, identified)


def _engine(run: Run, runner: Runner) -> AbstractContextManager[Engine]:
    """A delta costs what changed, which is usually less than starting Spark does."""
    if run.options.engine == "spark" and run.is_full:
        return spark_engine(run, runner, DERIVED_BY)
    return nullcontext(Engine(run))


def _normalise(
    engine: Engine, versions: Mapping[str, str], before: Mapping[str, str]
) -> tuple[pl.DataFrame | None, ActivityChanges]:
    """Load the extracts that are new, and give the records and activities that differ."""
    run = engine.run
    extracts: dict[str, Extract] = {}
    within: dict[str, pl.DataFrame | None] = {}
    for name in (name for name in versions if run.is_full or before.get(name) != versions[name]):
        if position_of(versions[name]) is None:
            extracts[name] = engine.load_extract(name, versions[name])
        else:
            since = None if run.is_full else before[name]
            extracts[name], within[name] = read_streamed(run.project, run.settings, name, since)
    whole = {name: extract for name, extract in extracts.items() if within.get(name) is None}
    return engine.normalise(extracts, within), load_activities(run, whole)


def _note_drift(run: Run, changed: pl.DataFrame | None, train: bool, keep_model: bool) -> None:
    graph = run.graph
    if train:
        graph.set_fact("drift_left", str(int(DRIFT * (sum(run.report.summary.records.values()) + IMAGINED_RECORDS))))
    elif changed is not None and len(changed):
        left = int(graph.fact("drift_left") or 0) - len(changed)
        if left < 0 and not keep_model:
            raise Drifted
        graph.set_fact("drift_left", str(left))
