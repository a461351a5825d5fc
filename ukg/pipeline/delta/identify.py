"""Joining the new groups to the IDs that their records have had, and storing the crosswalk that follows."""

from dataclasses import dataclass, replace

import polars as pl

from ukg.model.frames import left_join, record_numbers
from ukg.pipeline.context import Run
from ukg.pipeline.identify import (
    History,
    Minter,
    adopt_imports,
    assign_ids,
    count_entities,
    find_changes,
    find_moves,
    reverted,
)
from ukg.store import Graph
from ukg.system.memory import spill, spill_columns

from .scope import Scope, rewrite

IMPORTS = ("state.imported_members", "state.imported_redirects")


@dataclass(frozen=True)
class Identified:
    """What became of the part of the graph that was reconsidered."""

    members: pl.DataFrame  # rows of state.members for whole entities, with their entity_type
    moves: pl.DataFrame  # record, old_entity, entity: each that came, went or changed entity
    changes: pl.DataFrame  # change, entity, other_entity, entity_type; nothing is `updated` yet
    # The rest take an imported crosswalk as the graph before the run.
    old_members: pl.DataFrame
    churn: pl.DataFrame  # like `changes`: the existing entities that were merged, split or dropped
    existing: int  # live entities in the whole graph


def identify(run: Run, groups: pl.DataFrame, scope: Scope) -> Identified:
    graph, reverts_to = run.graph, run.plan.reverts_to
    history = stored = read_history(graph, scope)
    if reverts_to:
        history = reverted(stored, reverts_to, groups, run.number, run.settings)
    elif run.is_full:
        history = _with_imports(run, stored)
    last_entity, existing = _census(run, stored if reverts_to else history)
    minter = Minter(graph, graph.fact("store_id") or "", last_entity, run.number)
    groups = spill_columns(_described(run, groups, scope, history))
    members, identities = map(
        spill_columns, assign_ids(groups, history, stored.members, _detached(graph), minter, run.settings)
    )

    moves = spill(find_moves(history.members, members))
    churn = changes = spill(find_changes(history.identities, identities, moves))
    ended = history.members.join(moves, on="record", how="semi")
    if history is not stored:
        # Readers of the graph never saw the imported or reverted IDs, so for them more has changed.
        moves = find_moves(stored.members, members)
        changes = find_changes(stored.identities, identities, moves)
        absent = ended.join(members, on="record", how="anti")
        ended = pl.concat([absent, stored.members.join(moves, on="record", how="semi")]).unique()
    if reverts_to:
        churn = changes
    ended = ended.drop("object", "method", "score").with_columns(to_run=pl.lit(run.number, pl.Int32))
    graph.append("state.past_members", ended)
    rewrite(graph, "state.members", members.drop("entity_type"), scope.to(stored.members["record"], members["record"]))
    rewrite(graph, "state.identities", identities, scope.to(identities["entity"]), "entity")

    run.report.summary.entities = count_entities(run.settings, existing, churn)
    return Identified(members, moves, changes, history.members, churn.filter("was_live"), sum(existing.values()))


def read_history(graph: Graph, scope: Scope) -> History:
    """What the graph knows of some records, and of all others whose IDs they could affect."""
    successors = graph.rows("state.successors", columns=["record", "successor", "kind"])

    def read(records: Scope) -> History:
        members, past = (graph.rows(table, records.on("record")) for table in ("state.members", "state.past_members"))
        entities = records.to(members["entity"], past["entity"])
        return History(members, past, graph.rows("state.identities", entities.on("entity")), successors)

    history = read(scope)
    whole = scope.to(history.members["entity"])
    # A record that returns, or replaces another, may claim an ID that records outside the scope hold.
    while (named := scope.keys) is not None:
        kin = successors.filter(pl.any_horizontal(pl.col("record", "successor").is_in(named.implode())))
        wanted, entities = Scope.of(kin["record"], kin["successor"]), Scope.of(history.identities["entity"])
        if not successors.is_empty():
            leavers = entities.through(graph, "state.past_members", "entity", "record")
            wanted |= Scope.of(leavers.keep(successors)["record"])
        partial = Scope.of(*_claimable(history)) - whole
        wanted |= partial.through(graph, "state.members", "entity", "record")
        whole |= partial
        if not wanted - scope:
            # An ID that redirects to one of these must follow it further.
            followers = graph.rows("state.identities", entities.on("successor"))
            return replace(history, identities=pl.concat([history.identities, followers]).unique("entity"))
        scope |= wanted
        history = read(scope)
    return history


def _claimable(history: History) -> list[pl.Series]:
    """The entities that the records are in, or that their last IDs lead to."""
    last = (
        history.past_members.join(history.members, on="record", how="anti")
        .filter(pl.col("to_run") == pl.col("to_run").max().over("record"))
        .join(history.identities, on="entity")
        .select(entity=pl.coalesce("successor", "entity"))
    )
    return [history.members["entity"], last["entity"]]


def _with_imports(run: Run, history: History) -> History:
    crosswalk, redirects = map(run.graph.rows, IMPORTS)
    if crosswalk.is_empty() and redirects.is_empty():
        return history
    run.graph.clear(*IMPORTS)
    known = run.graph.rows("lookup", columns=["source", "source_id", "entity_type"])
    history, left_out = adopt_imports(history, crosswalk, redirects, known, run.number, run.settings)
    if len(left_out):
        run.report.notes.append(
            f"{len(left_out):,} imported rows, such as {left_out['source'][0]}:{left_out['source_id'][0]}, were "
            "left out, since their entity type is unclear. Add an entity_type column and import them again."
        )
    return history


def _census(run: Run, history: History) -> tuple[int, dict[str, int]]:
    """The highest entity number so far, and how many live entities each type has."""
    if run.is_full:
        identities = history.identities
        live = dict(identities.filter("is_live")["entity_type"].value_counts().iter_rows())
    else:
        identities = run.graph.rows("state.identities", columns=["entity"])
        live = {name: len(run.graph.rows(f"state.{name}_values", columns=["entity"])) for name in run.settings.entities}
    return identities.select(pl.col("entity").max()).item() or 0, live


def _detached(graph: Graph) -> pl.DataFrame:
    decisions = graph.rows("decisions", pl.DataFrame({"via": ["detach"]})).filter(pl.col("undone_at").is_null())
    record, other = (
        record_numbers(*map(pl.col, ("entity_type", f"{end}_source", f"{end}_id"))) for end in ("left", "right")
    )
    return decisions.select(record=record, other=other)


def _described(run: Run, groups: pl.DataFrame, scope: Scope, history: History) -> pl.DataFrame:
    """The groups with their records' keys, and the unchanged entities that `history` took in."""
    groups = left_join(
        groups, run.graph.rows("lookup", scope.on("record"), ["record", "source", "object", "source_id"])
    )
    if not (outside := scope.to(history.members["record"]) - scope):
        return groups
    unchanged = outside.keep(history.members).join(history.identities.select("entity", "entity_type"), on="entity")
    groups = groups.with_columns(pl.col("group").rank("dense").cast(pl.Int64))
    unchanged = unchanged.with_columns(group=-1 - pl.col("entity")).select(groups.columns)
    return pl.concat([groups, unchanged], how="vertical_relaxed")
