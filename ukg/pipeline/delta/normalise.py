"""Bringing the lookup table up to date with the extracts."""

from dataclasses import replace

import polars as pl

from ukg.connectors import Extract
from ukg.model.frames import record_numbers
from ukg.pipeline.context import Run
from ukg.pipeline.extract import load_extract
from ukg.pipeline.match import IMAGINED_RECORDS
from ukg.pipeline.normalise import lookup_rows, lookup_schema, successors_of, with_digests
from ukg.pipeline.streamed import position_of, read_streamed
from ukg.store.runs import stored_versions

from .activities import Arrived, load_activities
from .careers import note_movers, people_before
from .scope import EVERYTHING, Scope, rewrite_whole

# The model is trained again once this share of the records that it knew has come, gone or changed.
DRIFT = 0.2


class Drifted(Exception):
    """A change has turned out too large for the stored model."""


def normalise(run: Run) -> tuple[Scope, Arrived]:
    """Gives the records that came, went or changed, and the activities that did."""
    extracts, within = _new_extracts(run)
    replaced = _store_successors(run, extracts)
    if run.spark:
        before, changed = people_before(run, EVERYTHING), EVERYTHING
        run.spark.normalise(extracts)
    else:
        before, changed = _store_lookup(run, extracts, within)
    run.report.summary.records |= {
        name: len(extract.activities) for name, extract in extracts.items() if run.settings.sources[name].activity
    }
    movers = note_movers(run, before, changed)
    changed |= replaced | replaced.through(run.graph, "state.affiliations", "target", "record")
    changed |= replaced.through(run.graph, "state.identifiers", "value", "record")
    _note_drift(run, changed)
    whole = {name: extracts[name] for name in extracts if name not in within}
    # Their references may lead to other records now, though they have not changed themselves.
    for name, source in run.settings.sources.items() if replaced else ():
        if name not in whole and any(part.activity for part in source.parts):
            whole[name] = load_extract(run.project, name, run.plan.versions[name])
    return changed, replace(load_activities(run, whole), movers=movers)


def _new_extracts(run: Run) -> tuple[dict[str, Extract], dict[str, pl.DataFrame]]:
    """Gives the new extracts and, for each partial one, the keys (entity_type, source_id) that it covers."""
    before = {} if run.is_full else stored_versions(run.graph)
    extracts, within, spark = {}, {}, run.spark
    for name, version in run.plan.versions.items():
        if before.get(name) == version:
            continue
        if position_of(version) is None:
            extracts[name] = spark.load_extract(name, version) if spark else load_extract(run.project, name, version)
        else:
            extracts[name], keys = read_streamed(run.project, run.settings, name, before.get(name))
            if keys is not None:
                within[name] = keys
    return extracts, within


def _store_successors(run: Run, extracts: dict[str, Extract]) -> Scope:
    """Gives the records that references now lead away from, or no longer lead to."""
    old = run.graph.rows("state.successors")
    is_concerned = old["source"].is_in(list(extracts)).any() or any(len(each.successors) for each in extracts.values())
    if not (run.is_full or is_concerned):
        return run.scope
    changed = rewrite_whole(run.graph, "state.successors", successors_of(old, extracts, run.settings), run.scope)
    return run.scope.to(changed["record"], changed.join(old, on=old.columns, how="semi")["successor"])


def _store_lookup(
    run: Run, extracts: dict[str, Extract], within: dict[str, pl.DataFrame]
) -> tuple[pl.DataFrame | None, Scope]:
    """Gives the changed records, and before them what `people_before` gave for those."""
    graph, counts = run.graph, run.report.summary.records
    parts, outdated = [lookup_schema(run.settings).to_frame()], run.scope
    for source, extract in extracts.items():
        records = with_digests(extract.records)
        counts[source] = len(records) + counts[source] * (source in within)
        if not run.is_full:
            stored = graph.rows("lookup", _confined(source, within.get(source)), ["record", "digest"])
            counts[source] -= len(stored) * (source in within)
            outdated |= Scope.of(stored.join(records, on="digest", how="anti")["record"])
            records = records.join(stored, on="digest", how="anti")
        parts.append(lookup_rows(graph, records, source, run.settings))
    before = people_before(run, outdated)
    graph.replace("lookup", rows := pl.concat(parts), outdated.on("record"))
    return before, outdated | outdated.to(rows["record"])


def _confined(source: str, keys: pl.DataFrame | None) -> pl.DataFrame:
    if keys is None:
        return pl.DataFrame({"source": [source]})
    return keys.select(record=record_numbers(pl.col("entity_type"), pl.lit(source), pl.col("source_id")))


def _note_drift(run: Run, changed: Scope) -> None:
    graph = run.graph
    if run.trains:
        known = sum(
            count for name, count in run.report.summary.records.items() if not run.settings.sources[name].activity
        )
        graph.set_fact("drift_left", str(int(DRIFT * (known + IMAGINED_RECORDS))))
    elif changed.keys is not None and changed:
        left = int(graph.fact("drift_left") or 0) - len(changed.keys)
        if left < 0 and not run.plan.keep_model:
            raise Drifted
        graph.set_fact("drift_left", str(left))
