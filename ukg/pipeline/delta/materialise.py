"""Bringing up to date what users read: the queue, values, relationships and the change feed."""

import json

import polars as pl

from ukg.model.frames import PAIR, left_join
from ukg.pipeline.context import Run
from ukg.pipeline.match import evidence_labels, strategy_for
from ukg.pipeline.materialise import review_rows, views_of
from ukg.system.database import identifier

from .activities import Arrived, attach_activities, days_of
from .careers import note_job_changes, primary_jobs
from .cluster import Clustered
from .decisions import place_pins
from .feed import note_touched, report_changes
from .identify import Identified
from .learning import note_settled
from .relationships import write_aliases, write_edges, write_families, write_family_totals
from .scope import Scope
from .values import stored_types, write_masters, write_values


def materialise(run: Run, identified: Identified, clustered: Clustered, arrived: Arrived) -> None:
    graph, scope, moves = run.graph, clustered.scope | run.scope, identified.moves
    _store_questions(run, clustered.questions, scope)
    regrouped, moved = scope.to(identified.members["entity"], moves["old_entity"]), scope.to(moves["record"])
    aliases = write_aliases(run, regrouped, identified.members)
    jobs = primary_jobs(run, arrived.movers)
    related, reparented = write_edges(run, regrouped, moved, aliases)
    note_job_changes(run, arrived.movers, jobs, moves)
    rehomed = write_families(run, reparented)
    activities, active = attach_activities(run, arrived, moved, aliases)
    pinned = place_pins(run).through(graph, "state.members", "record", "entity")
    entities = regrouped | rehomed | active | pinned

    members = graph.rows("state.members", entities.on("entity"), ["record", "entity", "source"])
    masters = write_masters(run, entities, members)
    members = left_join(members.drop("source"), masters.select("record", "place"))
    asked = _list_questions(run, scope | scope.to(members["record"]))
    revalued = write_values(run, entities, members, asked, identified.changes.filter(change="created")["entity"])
    write_family_totals(run, entities)
    report_changes(run, identified, revalued)
    note_touched(run, entities | related | Scope.of(asked), activities)


def _store_questions(run: Run, questions: pl.DataFrame, scope: Scope) -> None:
    graph, where, is_open = run.graph, scope.on("left_record"), pl.col("verdict").is_null()
    graph.replace("state.questions", questions.filter(is_open).drop("verdict"), where)
    before = 0 if run.is_full else len(graph.rows("state.settled", columns=["verdict"]))
    graph.replace("state.settled", questions.filter(~is_open).select(*PAIR, "verdict"), where)
    note_settled(run, before)
    if run.trains:  # Counted only then, or each new question would change the priority of all that are like it.
        patterns = questions.filter(is_open)["reason"].value_counts().filter(pl.col("count") > 1)
        graph.set_fact("patterns", json.dumps(dict(patterns.sort("reason").rows())))


def _list_questions(run: Run, records: Scope) -> pl.Series:
    """Redo the rows of `review` that name one of the records. Gives the entities that they are about now."""
    graph = run.graph
    run.report.summary.questions = len(graph.rows("state.questions", columns=["left_record"]))
    if run.is_full:
        graph.clear("review")
    else:
        graph.delete("review", records.pairs(graph, "review", PAIR))
    if (questions := records.pairs(graph, "state.questions")).is_empty():
        return pl.Series(dtype=pl.Int64)
    patterns = json.loads(graph.fact("patterns") or "{}")
    graph.append("review", rows := review_rows(graph, run.settings, questions, patterns, days_of(graph)))
    return pl.concat([rows["left_entity"], rows["right_entity"]]).drop_nulls()


def create_views(run: Run) -> None:
    """And drop what belongs to a type that the settings no longer name, or to an earlier release."""
    graph, settings = run.graph, run.settings
    labels = [[*map(json.dumps, evidence_labels(strategy_for(settings, name)))] for name in settings.entities]
    graph.replace("state.evidence_labels", pl.DataFrame({"entity_type": list(settings.entities), "labels": labels}))
    statements = ["drop table if exists state.holdings"]
    for gone in set(stored_types(graph)) - settings.entities.keys():
        statements += [f"drop view {identifier(name)}" for name in (gone, f"{gone}_ids")]
        statements += [f"drop table if exists {identifier(f'state.{gone}_{part}')}" for part in ("values", "keys")]
    views = views_of(settings)
    statements += [f"drop view if exists {identifier(name)}" for name in json.loads(graph.fact("views") or "[]")]
    statements += [f"create or replace view {identifier(name)} as\n{sql}" for name, sql in views.items()]
    graph.execute(";\n".join(statements))
    graph.set_fact("views", json.dumps(list(views)))
    graph.set_fact("entity_types", json.dumps(list(settings.entities)))
