"""What keeps two records apart, whatever their score.

A *mark* is a subject and a side. Two records contradict if they take different sides on one subject.
"""

from datetime import date
from enum import IntEnum

import polars as pl
from rapidfuzz.distance import OSA

from ukg.model import kinds
from ukg.model.frames import PAIR, hashed, hashes_of, values_of
from ukg.model.tables import Tables
from ukg.pipeline.link import MAX_HOLDERS, ids_of, shared_id_value
from ukg.settings import Settings

YEARS_APART = 10
GENERATIONS = 6  # of parent companies


class Cause(IntEnum):
    """The most authoritative first."""

    DECISION = 0
    RULE = 1
    PARENT = 2
    UNIQUE = 3
    SHARED_ID = 4
    SERIES = 5
    BIRTH_DATE = 6
    DOUBT = 7


EXPLANATIONS = {
    Cause.DECISION: "a person decided that they are different",
    Cause.RULE: "they differ on an attribute that `apart_by` names",
    Cause.PARENT: "one is the other's subsidiary",
    Cause.UNIQUE: "they hold different records of a source whose records are all different",
    Cause.SHARED_ID: "they hold different values of one ID",
    Cause.SERIES: "their names have different numbers or generations",
    Cause.BIRTH_DATE: "their birth dates are more than ten years apart",
    Cause.DOUBT: "an ID links records whose names disagree, as do their domains or e-mails",
}
MARKS = pl.Schema({"record": pl.Int64, "cause": pl.Int8, "subject": pl.Int64, "side": pl.Int64})


def marks_of(
    tables: Tables,
    settings: Settings,
    entity_type: str,
    profiles: pl.DataFrame,
    nodes: pl.DataFrame,
    doubted: pl.DataFrame,
) -> pl.DataFrame:
    """`nodes` has `record` and `component`, also for decided records that have no profile."""
    verdicts = tables.rows("state.verdicts").filter(verdict="different")
    unique = [name for name, source in settings.sources.items() if source.is_unique]
    parts = {
        Cause.DECISION: _opposed(verdicts),
        Cause.RULE: _ruled_apart(tables, settings, entity_type, nodes),
        Cause.PARENT: _opposed(_ancestry(tables.rows("state.affiliations", nodes.select("record")), nodes)),
        Cause.UNIQUE: profiles.filter(pl.col("source").is_in(unique)).select(
            "record", subject=hashed(pl.col("source"), "source"), side="record"
        ),
        Cause.SHARED_ID: _shared_ids(tables, settings, entity_type, profiles),
        Cause.SERIES: profiles.select("record", subject=0, side=hashed(pl.col("series"), "series")).drop_nulls(),
        Cause.DOUBT: _opposed(doubted),
    }
    marks = (part.with_columns(cause=cause.value).select(MARKS.names()).cast(MARKS) for cause, part in parts.items())
    return pl.concat(marks).join(nodes, on="record")


def _opposed(pairs: pl.DataFrame) -> pl.DataFrame:
    subject = hashed(pl.struct(PAIR), "pair")
    return pl.concat(pairs.select(record=side, subject=subject, side=side) for side in PAIR)


def _ruled_apart(tables: Tables, settings: Settings, entity_type: str, nodes: pl.DataFrame) -> pl.DataFrame:
    described, marks = settings.entities[entity_type], [MARKS.to_frame().drop("cause")]
    for subject, attribute in enumerate(described.apart_by):
        rows = tables.rows("lookup", nodes.select("record"), ["record", attribute, "more_values"])
        values = values_of(rows, attribute)
        side = hashes_of(kinds.exact_form(described.attributes[attribute], values["value"]), "side")
        marks.append(values.select("record", subject=pl.lit(subject, pl.Int64), side=side))
    return pl.concat(marks)


def _ancestry(affiliations: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    """Each company with its parent, and with the parents above that as far as they are in its component."""
    parents = affiliations.filter(type="SUBSIDIARY_OF").join(nodes, on="record")
    parents = parents.join(nodes, left_on=["target", "component"], right_on=["record", "component"], how="semi")
    parents = parents.select(left_record="record", right_record="target")
    generations = [parents]
    while len(generations) < GENERATIONS and len(generations[-1]):
        above = generations[-1].join(parents, left_on="right_record", right_on="left_record")
        generations.append(above.select("left_record", right_record="right_record_right"))
    return pl.concat(generations).filter(pl.col("left_record") != pl.col("right_record"))


def _shared_ids(tables: Tables, settings: Settings, entity_type: str, profiles: pl.DataFrame) -> pl.DataFrame:
    ids = ids_of(profiles).filter(~pl.col("namespace").is_in(list(settings.sources)))
    ids = ids.with_columns(value=shared_id_value(entity_type))
    if len(ids):
        shared = tables.rows("state.shared_values", ids.select("value").unique())
        ids = ids.join(shared.filter(pl.col("holders") >= MAX_HOLDERS), on="value", how="anti")
    # A record that holds two values of an ID takes no side.
    ids = ids.filter(pl.struct("record", "namespace").is_unique())
    return ids.select("record", subject=hashed(pl.col("namespace"), "namespace"), side="value")


def births_of(profiles: pl.DataFrame) -> pl.DataFrame:
    return profiles.select("record", born=pl.col("born").str.to_date("%Y-%m-%d", strict=False)).drop_nulls()


def born_apart(one: date, other: date) -> bool:
    """Too far apart for one person, and too unlike for a typo."""
    earlier, later = sorted((one, other))
    is_far = (later.year - YEARS_APART, later.month, later.day) > (earlier.year, earlier.month, earlier.day)
    return is_far and OSA.distance(one.isoformat(), other.isoformat()) > 2


def suspect_components(marks: pl.DataFrame, births: pl.DataFrame) -> pl.Series:
    """The components that may hold a contradiction. Both frames have `component`."""
    sides = marks.group_by("component", "cause", "subject").agg(pl.col("side").n_unique()).filter(pl.col("side") > 1)
    spans = births.group_by("component").agg(span=pl.col("born").max() - pl.col("born").min())
    return pl.concat(
        [sides["component"], spans.filter(pl.col("span").dt.total_days() > 365 * YEARS_APART)["component"]]
    )
