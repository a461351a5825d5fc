"""Relationships between entities: those that sources state, and employers known by their work domain."""

import polars as pl

from ukg.model.frames import distinct
from ukg.model.trust import source_rank
from ukg.pipeline.context import Run
from ukg.pipeline.identify import Identified
from ukg.store import run_step
from ukg.store.updates import update

from .domains import held_domains
from .membership import Membership


def relate(
    run: Run, identified: Identified, changed_domains: pl.DataFrame | None, membership: Membership
) -> pl.DataFrame:
    """Bring state.edges up to date. Gives the entities at either end of an edge that a delta changed."""
    if changed_domains is None:
        run.graph.replace("state.edges", _edges(run, None, membership))
        return pl.DataFrame(schema={"entity": pl.Int64})
    starts = distinct(
        "entity",
        identified.members["entity"],
        identified.moves["old_entity"],
        membership.of_records(*_dependants(run, identified, changed_domains))["entity"],
    )
    members = membership.of_entities(starts["entity"])
    old = run.graph.rows("state.edges", starts.select(from_entity="entity"))
    new = _edges(run, members.select("record"), membership)
    changed = update(run.graph, "state.edges", old, new, "from_entity")
    ends = pl.concat([old, new]).filter(pl.struct(pl.all()).is_unique())
    return distinct("entity", changed["from_entity"], ends["to_entity"])


def _dependants(run: Run, identified: Identified, changed_domains: pl.DataFrame) -> list[pl.Series]:
    """Records outside the scope whose employer or parent may now be another entity."""
    graph, moves = run.graph, identified.moves
    if moves.is_empty() and changed_domains.is_empty():
        return [moves["record"]]
    staff = graph.rows("state.affiliations", moves.select(target="record"), ["record"])
    # A reference record that has left its entity is nobody's member, but took its domains along.
    concerned = distinct("record", identified.members["record"], moves["record"])
    held = graph.rows("state.company_domains", concerned, ["domain"])
    domains = distinct("work_domain", changed_domains["domain"], held["domain"])
    return [staff["record"], graph.rows("lookup", domains, ["record"])["record"]]


def _edges(run: Run, where: pl.DataFrame | None, membership: Membership) -> pl.DataFrame:
    """Every edge that starts at the entity of one of some records, which are whole entities."""
    records = run.graph.rows("lookup", where, ["record", "source", "source_id", "updated_at", "work_domain"])
    records = membership.with_entities(records, entity="record").drop_nulls("entity")
    affiliations = membership.with_entities(run.graph.rows("state.affiliations", where), to_entity="target")
    placed = affiliations.drop_nulls("to_entity")["record"].implode()
    return run_step(
        "relationships",
        records=records.with_columns(rank=source_rank(run.settings.sources)),
        affiliations=affiliations,
        held=_held(run, records.filter(~pl.col("record").is_in(placed))["work_domain"], membership),
    )


def _held(run: Run, work_domains: pl.Series, membership: Membership) -> pl.DataFrame:
    wanted = distinct("domain", work_domains)
    holders = run.graph.rows("state.company_domains", wanted, ["record"])["record"]
    members = membership.of_entities(membership.of_records(holders)["entity"])
    held = held_domains(members, run.graph.rows("state.company_domains", members.select("record")))
    return held.join(wanted, on="domain", how="semi")
