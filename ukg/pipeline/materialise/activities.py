"""Activities and usage: never matched, only attached to entities."""

from dataclasses import dataclass, field

import polars as pl

from ukg.connectors import Extract
from ukg.model.frames import distinct, record_numbers
from ukg.pipeline.context import Run
from ukg.store.updates import differing

from .membership import Membership

SIDES = ("company", "person")
REFERENCES = [f"{side}_record" for side in SIDES]
ENTITIES = {f"{side}_entity": f"{side}_record" for side in SIDES}


@dataclass
class ActivityChanges:
    """What `load_activities` leaves for `materialise`, which knows the entities."""

    arrived: list[pl.DataFrame] = field(default_factory=list)  # new and changed activities, not yet stored
    outdated: list[pl.DataFrame] = field(default_factory=list)  # activity, company_entity, person_entity
    usage: list[pl.DataFrame] = field(default_factory=list)  # the REFERENCES of usage that changed


def load_activities(run: Run, extracts: dict[str, Extract]) -> ActivityChanges:
    changes = ActivityChanges()
    usage = []
    for source, extract in extracts.items():
        events = _with_accounts(extract)
        # Most deltas change records alone, and need not compare every activity.
        frames = (extract.activities, events, _successors(run, source))
        fingerprint = str([frame.hash_rows().sum() for frame in frames])
        if not run.is_full and run.graph.fact(f"activities:{source}") == fingerprint:
            continue
        run.graph.set_fact(f"activities:{source}", fingerprint)
        activities = _activities(run, source, extract.activities)
        usage.append(_usage(run, source, events))
        if run.is_full:
            changes.arrived.append(activities)
        else:
            _compare(run, source, activities, usage[-1], changes)
    if run.is_full:
        run.graph.replace("state.usage", pl.concat(usage or [_usage(run, "", Extract().usage)]))
        changes.arrived = changes.arrived or [_activities(run, "", Extract().activities)]
    return changes


def attach_activities(
    run: Run, changes: ActivityChanges, moved: pl.DataFrame, membership: Membership
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Store activities with their entities. Gives the activities that a delta touched, and the entities."""
    graph = run.graph
    if run.is_full:
        graph.replace("state.activities", membership.with_entities(pl.concat(changes.arrived), **ENTITIES))
        return pl.DataFrame(schema={"activity": pl.Int64}), pl.DataFrame(schema={"entity": pl.Int64})

    stale = _naming(run, "state.activities", moved)
    before = pl.concat([stale.select("activity", *ENTITIES), *changes.outdated])
    for outdated in changes.outdated:
        stale = stale.join(outdated, on="activity", how="anti")
    after = membership.with_entities(pl.concat([stale.drop(*ENTITIES), *changes.arrived]), **ENTITIES)
    graph.delete("state.activities", before.select("activity").unique())
    graph.append("state.activities", after)

    # When two users become one person, their companies have one active user fewer.
    usage = pl.concat([_naming(run, "state.usage", moved, REFERENCES), *changes.usage])
    entities = [*before.select(*ENTITIES), *after.select(*ENTITIES), membership.of_records(*usage)["entity"]]
    return distinct("activity", before["activity"], after["activity"]), distinct("entity", *entities)


def _naming(run: Run, table: str, records: pl.DataFrame, columns: list[str] | None = None) -> pl.DataFrame:
    """The rows that name one of the records on either side."""
    sides = [run.graph.rows(table, records.rename({"record": side}), columns) for side in REFERENCES]
    return pl.concat(sides).unique()


def _compare(run: Run, source: str, activities: pl.DataFrame, usage: pl.DataFrame, changes: ActivityChanges) -> None:
    of_source = pl.DataFrame({"source": [source]})
    stored = run.graph.rows("state.activities", of_source, ["activity", "digest", *ENTITIES])
    changed = differing(stored, activities.select("activity", "digest"), "activity")
    changes.arrived.append(activities.join(changed, on="activity", how="semi"))
    changes.outdated.append(stored.drop("digest").join(changed, on="activity", how="semi"))

    stored = run.graph.rows("state.usage", of_source, ["digest", *REFERENCES])
    gone, new = stored.join(usage, on="digest", how="anti"), usage.join(stored, on="digest", how="anti")
    run.graph.delete("state.usage", gone.select("digest"))
    run.graph.append("state.usage", new)
    changes.usage += [gone.select(REFERENCES), new.select(REFERENCES)]


def _with_accounts(extract: Extract) -> pl.DataFrame:
    """An event that names no company counts for its user's, if the user has exactly one."""
    if not extract.usage["company_id"].has_nulls():
        return extract.usage
    accounts = extract.records.filter(pl.col("entity_type") == "person", pl.col("employer_ids").list.len() == 1).select(
        person_id="source_id", account_id=pl.col("employer_ids").list.first()
    )
    return (
        extract.usage.join(accounts, on="person_id", how="left")
        .with_columns(pl.coalesce("company_id", "account_id"))
        .drop("account_id")
    )


def _activities(run: Run, source: str, rows: pl.DataFrame) -> pl.DataFrame:
    rows = _with_records(run, source, rows).select(
        record_numbers(pl.col("activity_type"), pl.col("source"), pl.col("source_id")).alias("activity"),
        *("activity_type", "source", "object", "source_id", "name", "status", "is_open", "amount"),
        *("currency", "converted_amount", "converted_currency", "updated_at", *REFERENCES),
    )
    return rows.with_columns(digest=rows.hash_rows()).sort("digest").unique("activity", keep="first")


def _usage(run: Run, source: str, rows: pl.DataFrame) -> pl.DataFrame:
    rows = (
        _with_records(run, source, rows)
        .group_by("source", *REFERENCES, "day")
        .agg(pl.col("events").sum(), pl.col("last_seen").max())
    )
    return rows.with_columns(digest=rows.hash_rows())


def _with_records(run: Run, source: str, rows: pl.DataFrame) -> pl.DataFrame:
    """Turn company_id and person_id into records, followed to their successors."""
    successors = _successors(run, source)
    for side in SIDES:
        named = (
            rows.select(f"{side}_id")
            .unique()
            .with_columns(record=record_numbers(pl.lit(side), pl.lit(source), pl.col(f"{side}_id")))
            .join(successors, on="record", how="left")
            .select(f"{side}_id", pl.coalesce("successor", "record").alias(f"{side}_record"))
        )
        rows = rows.join(named, on=f"{side}_id", how="left").drop(f"{side}_id")
    return rows.with_columns(source=pl.lit(source))


def _successors(run: Run, source: str) -> pl.DataFrame:
    return run.graph.rows("state.successors", pl.DataFrame({"source": [source]}), ["record", "successor"])
