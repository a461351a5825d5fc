"""The steps of a build, in order. Runs, decisions, streamed batches and rollbacks all go through them."""

from dataclasses import replace
from functools import partial

from ukg.model.runs import Runner

from .context import Run
from .delta.cluster import Clustered, cluster
from .delta.decisions import load_decisions
from .delta.identify import identify
from .delta.learning import accepted
from .delta.link import link
from .delta.match import match, of_type
from .delta.materialise import create_views, materialise
from .delta.normalise import normalise
from .guard import check_churn
from .report import describe_inputs
from .spark import spark_for

__all__ = ["cluster", "identify", "link", "match", "materialise", "normalise", "run_steps"]


def run_steps(run: Run, runner: Runner) -> None:
    """`changed` records are matched again, and `unsettled` ones are clustered again."""
    with spark_for(run, runner) as spark:
        run = replace(run, spark=spark)
        changed, arrived = runner("normalise", partial(normalise, run))
        unsettled = load_decisions(run) | accepted(run)
        changed = runner("link", partial(link, run, changed))
        clustered = Clustered()
        # Companies come first, since they become the employers by which people are matched.
        for entity_type in run.settings.entities:
            if of_type(run, changed | unsettled, entity_type):
                matched = runner(f"match {entity_type}", partial(match, run, entity_type, changed))
                unsettled |= matched.affected
                clustered += runner(f"cluster {entity_type}", partial(cluster, run, matched, unsettled))
                changed |= clustered.employees
                del matched  # it is large
        identified = runner("identify", partial(identify, run, clustered.groups, clustered.scope))
        runner("materialise", partial(materialise, run, identified, clustered, arrived))
    if run.plan.kind == "run" or run.is_full:
        describe_inputs(run)
    if run.is_full:  # last, since it waits for every write
        create_views(run)
    if run.plan.kind == "run":
        check_churn(run, identified)
