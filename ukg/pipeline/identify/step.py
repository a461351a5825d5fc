"""Giving groups their IDs, and storing the crosswalk, redirects and memberships that follow."""

import polars as pl

from ukg.model.frames import left_join, record_numbers
from ukg.model.trust import source_rank
from ukg.pipeline.context import Run
from ukg.settings import Settings
from ukg.store import Graph
from ukg.store.updates import update

from .adoption import adopt_imports
from .claims import award_ids
from .history import History, read_history
from .minting import mint_ids
from .outcome import count_entities, find_changes, find_moves
from .result import Identified
from .reverting import reverted


def identify(
    run: Run, groups: pl.DataFrame, scope: pl.DataFrame | None, reverts_to: History | None = None
) -> Identified:
    graph = run.graph
    history = stored = read_history(graph, scope)
    if reverts_to is not None:
        history = reverted(stored, reverts_to, groups, run.number, _trust(run.settings))
    elif scope is None:
        history = adopt_imports(run, stored, _trust(run.settings))
    last_entity, existing = _census(run, scope, stored if reverts_to else history)
    groups = _describe(run, groups, scope, history)

    awarded = award_ids(groups, history, _trust(run.settings), _detached(graph))
    kept = awarded.filter("keeps").select("group", "entity")
    founded = _found(run, groups.join(kept, on="group", how="anti"), last_entity, history.identities["rox_id"])
    members = _members(run, left_join(groups, pl.concat([kept, founded.select(kept.columns)]), by="group"), stored)
    before, identities = _redirect(run, history, awarded, scope)
    identities = pl.concat([identities, founded.select(identities.columns)]).sort("entity")

    moves = find_moves(history.members, members)
    churn = changes = find_changes(before, identities, moves)
    ended = history.members.join(moves, on="record", how="semi")
    if history is not stored:
        # Readers of the graph never saw the imported or reverted IDs, so for them more has changed.
        moves = find_moves(stored.members, members)
        changes = find_changes(stored.identities, identities, moves)
        absent = ended.join(members, on="record", how="anti")
        ended = pl.concat([absent, stored.members.join(moves, on="record", how="semi")]).unique()
    if reverts_to is not None:
        churn = changes
    ended = ended.drop("object", "method", "score").with_columns(to_run=pl.lit(run.number, pl.Int32))
    graph.append("state.past_members", ended)
    if scope is None:
        graph.replace("state.members", members.drop("entity_type"))
        graph.replace("state.identities", identities)
    else:
        update(graph, "state.members", stored.members, members.drop("entity_type"), "record")
        update(graph, "state.identities", before, identities, "entity")

    run.report.summary.entities = count_entities(run.settings, existing, churn)
    return Identified(members, moves, changes, history.members, churn.filter("was_live"), sum(existing.values()))


def _census(run: Run, scope: pl.DataFrame | None, history: History) -> tuple[int, dict[str, int]]:
    """The highest entity number so far, and how many live entities each type has."""
    if scope is None:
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


def _trust(settings: Settings) -> pl.Expr:
    """0 for the most trusted source. A reference source founds nothing, so it comes after the others."""
    return source_rank(sorted(settings.sources, key=lambda name: settings.sources[name].reference))


def _describe(run: Run, groups: pl.DataFrame, scope: pl.DataFrame | None, history: History) -> pl.DataFrame:
    """The groups with their records' keys, and the unchanged entities that `history` took in."""
    keys = run.graph.rows("lookup", scope, ["record", "source", "object", "source_id"])
    groups = left_join(groups.select("record", "entity_type", "group", "method", "score"), keys)
    if scope is None:
        return groups
    unchanged = (
        history.members.join(scope, on="record", how="anti")
        .join(history.identities.select("entity", "entity_type"), on="entity")
        .with_columns(group=-1 - pl.col("entity"))
    )
    groups = groups.with_columns(pl.col("group").rank("dense").cast(pl.Int64))
    return pl.concat([groups, unchanged.select(groups.columns)], how="vertical_relaxed")


def _found(run: Run, groups: pl.DataFrame, last_entity: int, known_ids: pl.Series) -> pl.DataFrame:
    """A new row of state.identities for each group, with the group's number."""
    founders = (
        groups.select("group", "record", "entity_type", trust=_trust(run.settings))
        .sort("trust", "record")
        .filter(pl.col("group").is_first_distinct())
    )
    return founders.with_columns(
        entity=pl.int_range(pl.len(), dtype=pl.Int64) + last_entity + 1,
        rox_id=mint_ids(run.graph, founders["record"], known_ids),
        first_run=pl.lit(run.number, pl.Int32),
        is_live=True,
        successor=pl.lit(None, pl.Int64),
    )


def _members(run: Run, placed: pl.DataFrame, history: History) -> pl.DataFrame:
    since = history.members.select("record", "entity", "from_run")
    return (
        placed.join(since, on=["record", "entity"], how="left")
        .with_columns(pl.col("from_run").fill_null(run.number), pl.col("score").cast(pl.Float64))
        .select(*history.members.columns, "entity_type")
        .sort("entity")
    )


def _redirect(
    run: Run, history: History, awarded: pl.DataFrame, scope: pl.DataFrame | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The existing identities that are concerned, as they were and as they will be."""
    keepers = awarded.filter("keeps").select("group", keeper="entity")
    fates = awarded.join(keepers, on="group").select("entity", "keeps", "keeper")
    retired = fates.filter(~pl.col("keeps")).select(successor="entity", next_successor="keeper")
    before = history.identities
    if scope is not None and not retired.is_empty():
        followers = run.graph.rows("state.identities", retired.select("successor"))
        before = pl.concat([before, followers]).unique("entity")
    was_held = pl.col("entity").is_in(history.members["entity"].implode())
    after = (
        before.join(fates, on="entity", how="left")
        .join(retired, on="successor", how="left")
        .with_columns(
            is_live=pl.coalesce("keeps", pl.col("is_live") & ~was_held),
            successor=pl.when(~pl.col("keeps").fill_null(False)).then(
                pl.coalesce("keeper", "next_successor", "successor")
            ),
        )
    )
    return before, after.select(before.columns)
