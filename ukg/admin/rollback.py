"""Returning to an earlier graph: the one before the last run, or a backup's.

It is a new, full run over the earlier extracts, with the earlier settings, model and IDs. So run
numbers and the change feed only grow, and what was decided, erased or streamed since stays.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

import polars as pl

from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.model.runs import Report, Runner
from ukg.pipeline.build import derive
from ukg.pipeline.context import Plan
from ukg.pipeline.delta.identify import read_history
from ukg.pipeline.delta.scope import EVERYTHING
from ukg.pipeline.extract import Version
from ukg.pipeline.fingerprint import fingerprint, needs_rebuild
from ukg.pipeline.identify import History
from ukg.pipeline.pruning import prune
from ukg.publish.step import publish
from ukg.settings import Settings
from ukg.store import Draft, Graph, draft_graph, read_graph
from ukg.store.runs import last_run

from .stored import Stored, current_graph, previous_graph, with_streamed


def roll_back(project: Project, runner: Runner, allow_drop: Collection[str] = ()) -> Report:
    """The caller holds the project."""
    if (previous := previous_graph(project)) is None:
        raise UkgError(
            "There is no graph from before the last run, so nothing was changed. A rollback goes back once, "
            "and never to before the first run. For an older graph, use `ukg restore`."
        )
    for source in set(allow_drop) - current_graph(project).versions.keys():
        raise UkgError(f"--allow-drop {source}: there is no such source. Nothing was changed.")
    return return_to(project, previous, "rollback", runner, allow_drop)


def return_to(project: Project, target: Stored, kind: str, runner: Runner, allow_drop: Collection[str] = ()) -> Report:
    current, report = current_graph(project), Report()
    settings = _with_streams(target.settings, current.settings)
    versions = with_streamed(project, settings, target.versions)
    later = {source: version for source, version in current.extracts(project) if source not in allow_drop}
    for source, version in target.extracts(project):
        if settings.sources[source].type == "usage" and later.get(source, version) != version:
            with suppress(UkgError):  # a damaged extract may be why this is asked for
                versions[source] = _with_later_events(version, later[source])
                report.notes.append(f"The events that {source} has given since are kept, and count from the next run.")
    with draft_graph(project) as graph:
        with read_graph(project, target.file) as earlier:
            later_runs = graph.rows("runs").join(earlier.rows("runs"), on="run_id", how="anti")
            history = _renumbered(graph, read_history(earlier, EVERYTHING))
            history = _with_standing_moves(graph, history, last_run(earlier), later_runs)
            _take_model(graph, earlier, settings)
            for table in ("state.former_emails", "state.job_changes"):  # nobody moved in a run that is undone
                graph.delete(table, later_runs.filter(kind="run").select("run"))
            added = graph.rows("sources").filter(pl.col("source").is_in(versions.keys() - target.versions))
            graph.replace("sources", pl.concat([earlier.rows("sources"), added]))
        derive(
            project, graph, Plan(kind, settings, versions, keep_model=True, reverts_to=history), runner, report, True
        )
        runner("store", graph.publish)
    project.previous_graph_file.unlink(missing_ok=True)
    prune(project)
    publish(project, current.settings, runner, report)
    return report


def _with_later_events(earlier: Version, later: Version) -> str:
    """The earlier records, with the later history of events, whose files may be gone by the next run."""
    snapshot, since = earlier.snapshot(), later.snapshot()
    cursor = snapshot.cursor | {name: since.cursor[name] for name in ("files", "events", "is_only_copy")}
    # With no digest of its settings, the next pull works the records out again.
    return Version.create(earlier.folder.parent, replace(snapshot, cursor=cursor, memory=since.memory), "").folder.name


def _renumbered(graph: Draft, earlier: History) -> History:
    """With this graph's numbers for its entities. A backup may have had runs of its own, and minted IDs in them."""
    ours = graph.rows("state.identities", columns=["entity", "rox_id"])
    unknown = earlier.identities.join(ours, on="rox_id", how="anti").with_columns(
        entity=pl.int_range(pl.len(), dtype=pl.Int64) + (ours.select(pl.col("entity").max()).item() or 0) + 1,
        is_live=False,
        successor=pl.lit(None, pl.Int64),
    )
    graph.append("state.identities", unknown)
    numbers = earlier.identities.join(pl.concat([ours, unknown[ours.columns]]), on="rox_id")["entity", "entity_right"]
    changes = [
        pl.col("^(entity|successor)$").replace_strict(*numbers, return_dtype=pl.Int64),
        pl.col("^(from|to)_run$").clip(upper_bound=last_run(graph)),
    ]
    tables = (earlier.members, earlier.past_members, earlier.identities)
    members, past_members, identities = (table.with_columns(changes) for table in tables)
    return History(members, past_members, identities, earlier.successors)


def _with_standing_moves(graph: Draft, earlier: History, last: int, later_runs: pl.DataFrame) -> History:
    """An entity whose members only decisions and streams have changed since keeps its ID."""
    stored = read_history(graph, EVERYTHING)
    periods = pl.concat([stored.members, stored.past_members], how="diagonal")
    moves = periods.unpivot(["from_run", "to_run"], index="entity", value_name="run")
    moves = moves.filter(pl.col("run") > last).join(later_runs, on="run", how="left")
    stands = moves.group_by("entity").agg(
        pl.col("kind").fill_null("stream").is_in(["decision", "stream", "erase"]).all()
    )
    members = stored.members.join(stands.filter("kind"), on="entity", how="semi")
    is_theirs = pl.col("record").is_in(members["record"].implode())
    is_kept = pl.col("entity").is_in(members["entity"].implode())
    identities = stored.identities.filter(pl.coalesce("successor", "entity").is_in(members["entity"].implode()))
    return replace(
        earlier,
        members=pl.concat([earlier.members.filter(~is_theirs, ~is_kept), members]),
        past_members=pl.concat([earlier.past_members.filter(~is_theirs), stored.past_members.filter(is_theirs)]),
        identities=pl.concat([earlier.identities.join(identities, on="entity", how="anti"), identities]),
    )


def _with_streams(earlier: Settings, current: Settings) -> Settings:
    """A stream that began since then stays, since its records were acknowledged."""
    begun = {
        name: source for name, source in current.sources.items() if source.is_streamed and name not in earlier.sources
    }
    types = {source.entity for source in begun.values()} - earlier.entities.keys()
    entities = {
        name: rules.model_copy(update={"survivorship": {}}) for name, rules in current.entities.items() if name in types
    }
    return earlier.model_copy(update={"sources": earlier.sources | begun, "entities": earlier.entities | entities})


def _take_model(graph: Draft, earlier: Graph, settings: Settings) -> None:
    """With what else the earlier graph had learnt. A model that cannot be used is trained again."""
    for table in ("state.frequencies", "state.successors"):
        graph.replace(table, earlier.rows(table))
    for name in ("model", "drift_left", "decisions_taught", "queue_fits", "patterns"):
        graph.set_fact(name, earlier.fact(name) or "")
    is_usable = not needs_rebuild(earlier, earlier.settings) and settings.entities == earlier.settings.entities
    graph.set_fact("fingerprint", fingerprint(settings) if is_usable else "")
