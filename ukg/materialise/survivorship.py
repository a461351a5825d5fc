"""Choosing one value for each attribute of an entity, and keeping where it came from.

For an attribute A, `state.TYPE_values` has `A`, `A:record` (whose value it is), `A:raw` (null if it was
stored as it is shown) and `A:rule` (null if the settings' rule chose it).
"""

import polars as pl

from ukg.frames import values_of
from ukg.settings import Settings

from .domains import held_domains

NAME_PARTS = ("first_name", "last_name")
SURVIVOR = {"entity": pl.Int64, "value": pl.String, "record": pl.Int64, "raw": pl.String, "rule": pl.String}


def lookup_columns(settings: Settings, entity_type: str) -> list[str]:
    attributes = settings.entities[entity_type].attributes
    keys = ["record", "source", "source_id", "updated_at", "more_values"]
    return [*keys, *attributes, *(f"raw_{attribute}" for attribute in attributes)]


def survive(
    settings: Settings, entity_type: str, records: pl.DataFrame, pins: pl.DataFrame, domains: pl.DataFrame
) -> pl.DataFrame:
    """One row per entity of `records`, which has `lookup_columns` and `entity`."""
    rules = settings.entities[entity_type]
    records = _in_order(settings, records)
    members = records.select("record", "entity")
    pins = pins.join(members, on="record").sort("decided_at", "value", descending=True)
    table = members.select("entity").unique(maintain_order=True)
    for attribute in rules.attributes:
        rule = settings.rule_for(entity_type, attribute)
        is_domain = (entity_type, attribute) == ("company", "domain")
        offers = _offers(
            records, attribute, every_value=is_domain or rule in ("most_complete", "most_frequent")
        )
        if is_domain:
            offers = _without_low_fidelity(offers, domains)
        offers = _by_rule(offers, rule, settings)
        if entity_type == "person" and attribute == "name":
            offers = _whole_names_first(offers, records)
        elif entity_type == "person" and attribute in NAME_PARTS and attribute not in rules.survivorship:
            offers = _first(offers, pl.col("record").is_in(table["name:record"].implode()))
        pinned = pins.filter(pl.col("attribute") == attribute).with_columns(rule=pl.lit("pinned"))
        choices = [pinned, offers, *([_lent(members, domains)] if is_domain else [])]
        survivors = pl.concat([pl.DataFrame(schema=SURVIVOR), *map(_best, choices)], how="diagonal")
        names = {part: f"{attribute}:{part}" for part in ("record", "raw", "rule")} | {"value": attribute}
        table = table.join(_best(survivors).rename(names), on="entity", how="left", maintain_order="left")
    return table


def _in_order(settings: Settings, records: pl.DataFrame) -> pl.DataFrame:
    """By entity, then the default rule: source order, the newest record, the smallest ID."""
    rank = pl.col("source").replace_strict(
        list(settings.sources), range(len(settings.sources)), return_dtype=pl.Int32
    )
    return records.with_columns(**{"ukg:rank": rank}).sort(
        "entity",
        "ukg:rank",
        "updated_at",
        "source_id",
        descending=[False, False, True, False],
        nulls_last=True,
    )


def _offers(records: pl.DataFrame, attribute: str, every_value: bool) -> pl.DataFrame:
    """The values that could survive, in the order of `records`."""
    keys = ["entity", "record", "source_id", "updated_at", pl.col("ukg:rank").alias("rank")]
    if not every_value:
        return records.select(*keys, value=attribute, raw=f"raw_{attribute}").drop_nulls("value")
    values = values_of(records, attribute).sort("position")
    raw = pl.when(pl.col("raw_value") != pl.col("value")).then("raw_value")
    return records.select(keys).join(
        values.select("record", "value", raw=raw), on="record", maintain_order="left_right"
    )


def _by_rule(offers: pl.DataFrame, rule: list[str] | str, settings: Settings) -> pl.DataFrame:
    if not rule:
        return offers
    if isinstance(rule, list):
        listed = list(dict.fromkeys(map(settings.rank, rule)))
        place = pl.col("rank").replace_strict(listed, range(len(listed)), default=len(listed))
        return offers.sort(place, maintain_order=True)
    merit = {
        "most_recent": pl.col("updated_at"),
        "most_complete": pl.col("value").str.len_chars(),
        "most_frequent": pl.col("record").n_unique().over("entity", "value"),
    }[rule]
    return offers.sort(
        merit, "updated_at", "source_id", descending=[True, True, False], nulls_last=True, maintain_order=True
    )


def _without_low_fidelity(offers: pl.DataFrame, domains: pl.DataFrame) -> pl.DataFrame:
    doubted = (
        offers.join(domains.filter(standing="low_fidelity"), on="record")
        .filter(("." + pl.col("value")).str.ends_with("." + pl.col("domain")))
        .select("record", "value")
    )
    return offers.join(doubted, on=["record", "value"], how="anti", maintain_order="left")


def _lent(members: pl.DataFrame, domains: pl.DataFrame) -> pl.DataFrame:
    lent = held_domains(members, domains).filter(standing="lent")
    return members.join(
        lent.select("record", value="domain"), on="record", maintain_order="left"
    ).with_columns(rule=pl.lit("lent"))


def _whole_names_first(offers: pl.DataFrame, records: pl.DataFrame) -> pl.DataFrame:
    """A record with only a last name ("Okonedo") gives way to one that has the rest of it too."""
    is_part = (pl.col("name") == pl.col("first_name")) | (pl.col("name") == pl.col("last_name"))
    words = pl.col("value").str.to_lowercase().str.extract_all(r"\w+")
    outdone = (
        records.filter(is_part)
        .select("entity", "record", value="name")
        .select("entity", "record", part=words)
        .join(offers.select("entity", "value"), on="entity")
        .filter(
            pl.col("part").list.set_difference(words).list.len() == 0,
            words.list.len() > pl.col("part").list.len(),
        )
    )
    return _first(offers, ~pl.col("record").is_in(outdone["record"].implode()))


def _first(offers: pl.DataFrame, is_preferred: pl.Expr) -> pl.DataFrame:
    marked = offers.select(is_preferred).to_series()
    return pl.concat([offers.filter(marked), offers.filter(~marked)])


def _best(offers: pl.DataFrame) -> pl.DataFrame:
    columns = [column for column in SURVIVOR if column in offers.columns]
    return offers.select(columns).filter(pl.col("entity").is_first_distinct())
