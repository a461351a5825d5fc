"""Bringing activities and usage up to date."""

from dataclasses import dataclass, field

import polars as pl

from ukg.connectors import Extract
from ukg.model.tables import SLICE, Tables
from ukg.pipeline.context import Run
from ukg.pipeline.materialise import (
    ALIASES,
    ENTITIES,
    REFERENCES,
    Days,
    activity_rows,
    attached,
    has_periods,
    newest_day,
    usage_rows,
)
from ukg.pipeline.normalise import MOVERS
from ukg.settings import Settings
from ukg.store import Graph
from ukg.system.clock import now
from ukg.system.memory import spill

from .scope import NOTHING, Scope, differing, rewrite
from .slices import in_slices


@dataclass
class Arrived:
    """What normalising leaves for materialising, which knows the entities."""

    rows: list[pl.DataFrame] = field(default_factory=list)  # new and changed activities, not yet stored
    activities: Scope = NOTHING  # those, and the ones that are gone
    users: Scope = NOTHING  # the records whose usage changed
    movers: pl.DataFrame = field(default_factory=MOVERS.to_frame)


def load_activities(run: Run, extracts: dict[str, Extract]) -> Arrived:
    graph, arrived = run.graph, Arrived([], run.scope, run.scope)
    if run.is_full:
        graph.clear("state.usage")
    for source, extract in (extracts or {"": Extract()} if run.is_full else extracts).items():
        of_source = pl.DataFrame({"source": [source]})
        refers_out = any(name.startswith(("concerns:", "raised_by:")) for name in extract.activities.columns)
        successors = graph.rows("state.successors", None if refers_out else of_source, ["record", "successor"])
        # Most changes are to records alone, and need not compare every activity.
        frames = (extract.activities, extract.usage, successors, _employers(extract))
        fingerprint = str([frame.hash_rows().sum() for frame in frames])
        if not run.is_full and graph.fact(f"activities:{source}") == fingerprint:
            continue
        graph.set_fact(f"activities:{source}", fingerprint)
        activities = activity_rows(extract, source, run.settings, successors)
        usage = usage_rows(extract, source, successors)
        if run.is_full:
            arrived.rows.append(spill(activities))
            graph.append("state.usage", usage)
            continue
        stored = graph.rows("state.activities", of_source, ["activity", "digest"])
        changed = Scope.of(differing(stored, activities.select(stored.columns))["activity"])
        arrived.rows.append(changed.keep(activities, "activity"))
        arrived.activities |= changed
        changed = Scope.of(differing(graph.rows("state.usage", of_source, ["digest"]), usage[["digest"]])["digest"])
        usage = rewrite(graph, "state.usage", changed.keep(usage, "digest"), changed, "digest")
        arrived.users |= Scope.of(*usage.select(REFERENCES))
    return arrived


def _employers(extract: Extract) -> pl.DataFrame:
    """They matter only to events that name no company."""
    employers = extract.records.select("source_id", "employer_ids")
    return employers if extract.usage["company_id"].has_nulls() else employers.clear()


def attach_activities(run: Run, arrived: Arrived, moved: Scope, aliases: Scope) -> tuple[Scope, Scope]:
    """Store activities with their entities. Gives the activities that changed, and the entities whose totals may."""
    graph, stale, users = run.graph, NOTHING, arrived.users
    for side in REFERENCES:
        stale |= moved.through(graph, "state.activities", side, "activity")
        # When two users become one person, their companies have one active user fewer.
        users |= moved.through(graph, "state.usage", side, *REFERENCES)
    for side in filter(run.settings.looks_up, ALIASES):
        for column in ALIASES[side]:
            stale |= aliases.through(graph, "state.activities", column, "activity")
    rows = list(arrived.rows)
    if stale := stale - arrived.activities:
        rows.append(graph.rows("state.activities", stale.on("activity")).drop(*ENTITIES))
    entities = (users | _advance_window(run, arrived)).through(graph, "state.members", "record", "entity")
    entities |= _advance_today(run)
    if not (scope := stale | arrived.activities):
        return scope, entities
    reads = [SLICE.to("state.members", side, "record", ["record", "entity"]) for side in REFERENCES]
    reads += [SLICE.to("state.aliases", column, "value") for columns in ALIASES.values() for column in columns]
    (activities,) = in_slices(run, _attached, pl.concat(rows), None, reads)
    changed = rewrite(graph, "state.activities", activities, scope, "activity")
    entities |= _note_billing(run) if arrived.activities else NOTHING
    return scope.to(changed["activity"]), entities | scope.to(*changed.select(*ENTITIES))


def _attached(tables: Tables, settings: Settings, activities: pl.DataFrame) -> list[pl.DataFrame]:
    return [attached(tables, activities)]


def _note_billing(run: Run) -> Scope:
    """Stripe's files need not hold subscriptions. The first one makes every company's `recurring_revenue` known."""
    subscriptions = run.graph.rows("state.activities", pl.DataFrame({"activity_type": ["subscription"]}), ["activity"])
    if bool(len(subscriptions)) == bool(run.graph.fact("is_billed")):
        return NOTHING
    run.graph.set_fact("is_billed", "true" if len(subscriptions) else "")
    return run.scope.reach(lambda _: run.graph.rows("state.members", columns=["entity"]))


def _advance_window(run: Run, arrived: Arrived) -> Scope:
    """Note the day of the newest event. Gives the company records whose windows it has moved."""
    if not arrived.users:
        return NOTHING
    newest = str(newest_day(run.graph.rows("state.usage", columns=["day"])["day"]) or "")
    if newest == run.graph.fact("newest_event_day"):
        return NOTHING
    run.graph.set_fact("newest_event_day", newest)
    return run.scope.reach(lambda _: run.graph.rows("state.usage", columns=["company_record"]))


def days_of(graph: Graph) -> Days:
    return Days(graph.fact("newest_event_day"), graph.fact("today"), bool(graph.fact("is_billed")))


def is_new_day(graph: Graph) -> bool:
    """Whether roll-ups with `within` were worked out on an earlier day."""
    return has_periods(graph.settings) and graph.fact("today") != now().date().isoformat()


def _advance_today(run: Run) -> Scope:
    """Gives the entities whose periods have moved. Only a run moves them, since that is slow."""
    graph, today = run.graph, now().date().isoformat()
    if not has_periods(run.settings) or graph.fact("today") == today or not (run.is_full or run.plan.kind == "run"):
        return NOTHING
    graph.set_fact("today", today)
    return run.scope.reach(lambda _: graph.rows("state.activities", columns=list(ENTITIES)))
