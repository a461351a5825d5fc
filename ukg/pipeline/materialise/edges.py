"""Relationships between entities: those that sources state, and employers known by their work domain."""

import polars as pl

from ukg.model.frames import distinct, left_join
from ukg.model.trust import source_rank
from ukg.pipeline.context import Run
from ukg.pipeline.identify import Identified
from ukg.store.updates import update

from .domains import held_domains
from .membership import Membership
from .order import in_trust_order

EDGE = ["type", "from_entity", "to_entity", "source"]
INFERRED = "inferred"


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
    sources = [*run.settings.sources, INFERRED]
    records = run.graph.rows("lookup", where, ["record", "source", "source_id", "updated_at", "work_domain"])
    records = records.select(pl.exclude("source"), rank=source_rank(run.settings.sources))
    records = membership.with_entities(records, from_entity="record").drop_nulls("from_entity")
    stated = membership.with_entities(run.graph.rows("state.affiliations", where), to_entity="target")
    stated = (
        left_join(stated, records.drop("work_domain"))
        .filter(pl.col("to_entity") != pl.col("from_entity"))
        .with_columns(source="rank")
    )
    unplaced = records.filter(~pl.col("from_entity").is_in(stated["from_entity"].implode())).drop_nulls("work_domain")
    inferred = unplaced.join(_sole_holders(run, unplaced["work_domain"], membership), on="work_domain")
    inferred = inferred.with_columns(type=pl.lit("WORKS_AT"), source=pl.lit(len(sources) - 1, pl.Int32))
    edges = pl.concat([stated, inferred], how="diagonal").drop("record", "target", "work_domain")
    # A person has only employers and a company only parents, so one entity's edges are all of one type.
    return (
        in_trust_order(edges, "from_entity", "position")
        .select(EDGE)
        .lazy()
        .unique(["from_entity", "to_entity", "source"], keep="first", maintain_order=True)
        .collect()
        .with_columns(
            source=pl.lit(pl.Series(sources)).gather("source"),
            is_primary=pl.col("from_entity").ne_missing(pl.col("from_entity").shift()),
        )
    )


def _sole_holders(run: Run, work_domains: pl.Series, membership: Membership) -> pl.DataFrame:
    """work_domain and to_entity, where exactly one company holds the domain. Its own beats one that is lent."""
    wanted = distinct("domain", work_domains)
    holders = run.graph.rows("state.company_domains", wanted, ["record"])["record"]
    members = membership.of_entities(membership.of_records(holders)["entity"])
    is_own = pl.col("standing") == "own"
    return (
        held_domains(members, run.graph.rows("state.company_domains", members.select("record")))
        .join(wanted, on="domain", how="semi")
        .filter(is_own | ~is_own.any().over("domain"))
        .select(work_domain="domain", to_entity="entity")
        .unique()
        .filter(pl.col("work_domain").is_unique())
    )
