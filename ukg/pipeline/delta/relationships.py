"""Bringing up to date who works where, and which companies are one family."""

import polars as pl

from ukg.model.tables import SLICE, Read, Tables
from ukg.pipeline.context import Run
from ukg.pipeline.materialise import (
    ALIAS_COLUMNS,
    LEAD_COLUMNS,
    RECORD_COLUMNS,
    aliases_of,
    families_of,
    family_totals,
    relate,
    statements_of,
)
from ukg.settings import Settings

from .activities import days_of
from .scope import NOTHING, Scope, rewrite, rewrite_whole
from .slices import in_slices


def write_aliases(run: Run, entities: Scope, members: pl.DataFrame) -> Scope:
    """Of the regrouped entities. Gives the values that may now find another entity, or weigh differently for one."""
    types = ["company", "person" if run.settings.looks_up("person") else ""]
    wanted = members.select("record", "entity", "entity_type").filter(pl.col("entity_type").is_in(types))
    reads = [SLICE.to("lookup", columns=ALIAS_COLUMNS), SLICE.to("state.company_domains")]
    (aliases,) = in_slices(run, _aliases, wanted, "entity", reads)
    changed = rewrite(run.graph, "state.aliases", aliases, entities, "entity")
    whole = pl.concat([changed, aliases.join(changed, on="entity", how="semi")]).filter(pl.col("kind") != "country")
    return entities.to(whole["value"], changed["entity"])


def _aliases(tables: Tables, settings: Settings, members: pl.DataFrame) -> list[pl.DataFrame]:
    of_types = (members.filter(entity_type=name)["record", "entity"] for name in ("company", "person"))
    return [aliases_of(tables, settings, *of_types)]


def write_edges(run: Run, regrouped: Scope, moved: Scope, aliases: Scope) -> tuple[Scope, Scope]:
    """Gives the entities at either end of an edge that changed, and the companies whose parents did."""
    graph = run.graph
    dependants = moved.through(graph, "state.affiliations", "target", "record")
    dependants |= aliases.through(graph, "state.clues", "value", "record")
    if not (entities := regrouped | dependants.through(graph, "state.members", "record", "entity")):
        return NOTHING, NOTHING
    members = graph.rows("state.members", entities.on("entity"), ["record", "entity"])
    records = entities.to(members["record"])
    if run.spark:  # which aliases a lead asks for is known only from its clues
        graph.replace("state.clues", *in_slices(run, _clues, members, "entity", _reads_of_clues()))
    edges, clues, matches = in_slices(run, relate, members, "entity", [*_reads_of_clues(), _read_of_aliases()])
    rewrite(graph, "state.clues", clues, records | moved)
    rematched = rewrite(graph, "state.lead_matches", matches, records | moved)
    leads = entities.to(rematched["record"]).through(graph, "state.members", "record", "entity")
    changed = rewrite(graph, "state.edges", edges, entities, "from_entity")
    reparented = entities.to(changed.filter(type="SUBSIDIARY_OF")["from_entity"])
    return leads | entities.to(changed["from_entity"], changed["to_entity"]), reparented


def _reads_of_clues() -> list[Read]:
    jobs = SLICE.to("state.affiliations")
    employers = jobs.to("state.members", "target", "record", ["record", "entity"])
    return [SLICE.to("lookup", columns=[*RECORD_COLUMNS, *LEAD_COLUMNS]), jobs, employers]


def _read_of_aliases() -> Read:
    clues = SLICE.to("state.clues")
    holders = clues.to("state.aliases", "value")
    return Read("state.aliases", "entity", ((holders, "entity"), (clues, "value")))


def _clues(tables: Tables, settings: Settings, members: pl.DataFrame) -> list[pl.DataFrame]:
    return [statements_of(tables, settings, members)[-1].filter(pl.col("kind") != "country")["record", "value"]]


def write_families(run: Run, reparented: Scope) -> Scope:
    """Few companies have a parent, so all families are found again. Gives those that changed, and their tops."""
    if not reparented:
        return reparented
    parents = run.graph.rows("state.edges", pl.DataFrame({"type": ["SUBSIDIARY_OF"]})).filter("is_primary")
    changed = rewrite_whole(run.graph, "state.families", families_of(parents), reparented)
    return reparented.to(changed["entity"], changed["top"])


def write_family_totals(run: Run, entities: Scope) -> None:
    graph = run.graph
    tops = entities.through(graph, "state.families", "entity", "top")
    if tops := tops | entities.through(graph, "state.family_totals", "entity", "entity"):
        totals = family_totals(graph, run.settings, graph.rows("state.families", tops.on("top")), days_of(graph))
        rewrite(graph, "state.family_totals", totals, tops, "entity")
