"""The values by which a lead or an activity finds an entity, when it has no ID for it."""

import polars as pl

from ukg.model import kinds
from ukg.model.frames import hashes_of, left_join, on_distinct, values_of
from ukg.model.kinds.company_name import parse, without_fillers, without_template
from ukg.model.kinds.domain import brand, unit_host
from ukg.model.tables import Tables
from ukg.pipeline.link import is_unusable_domain
from ukg.settings import Settings
from ukg.system.batches import batches_of, in_threads

from .domains import held_domains

ALIASES = pl.Schema(
    {"entity": pl.Int64, "value": pl.Int64, "kind": pl.String, "standing": pl.Int8, "letters": pl.String}
)
ALIAS_COLUMNS = ["record", "name", "domain", "raw_domain", "country", "email", "more_values"]
OWN, HELD, USED = range(3)
SHORTEST_NAME = 4  # of the first word of a longer name


def name_keys(names: pl.Series) -> pl.DataFrame:
    """Each company name's `letters`, its `aside`, and the `first` word of a longer one."""

    def keys(batch: pl.DataFrame) -> pl.DataFrame:
        parsed = parse(without_template(kinds.without_junk(batch.to_series())))
        words = without_fillers(parsed["words"])
        return pl.select(
            letters=words.str.replace_all(" ", "", literal=True),
            aside=parsed["aside"].str.replace_all(" ", "", literal=True),
            first=words.str.extract(rf"^(\S{{{SHORTEST_NAME},}}) "),
        )

    if not names.count():
        return pl.DataFrame(dict.fromkeys(["letters", "aside", "first"], names.cast(pl.String)))
    return on_distinct(names, lambda distinct: pl.concat(in_threads(keys, batches_of(distinct.to_frame()))))


def usable_domains(texts: pl.Series, settings: Settings) -> pl.Series:
    """Of websites or e-mail addresses."""
    domains = kinds.clean("domain", texts, settings.region)
    return domains.set(is_unusable_domain(domains, settings).fill_null(False), None)


def alias_of(entity_type: str, by: str, texts: pl.Series, settings: Settings) -> pl.Series:
    """The `value` that each text of a reference looks up."""
    if entity_type == "person":
        kind = settings.entities["person"].attributes[by]
        return hashes_of(kinds.form(kind, kinds.clean(kind, texts, settings.region)), f"person:{by}")
    if by == "name":
        return hashes_of(name_keys(kinds.clean("company_name", texts, settings.region))["letters"], "name")
    return hashes_of(usable_domains(texts, settings), "domain")


def aliases_of(tables: Tables, settings: Settings, companies: pl.DataFrame, people: pl.DataFrame) -> pl.DataFrame:
    """Rows of state.aliases, for whole entities. Both frames have record and entity."""
    parts = _of_companies(tables, settings, companies) if len(companies) else []
    if len(people):
        rows = tables.rows("lookup", people.select("record"), ALIAS_COLUMNS)
        for by in ("name", "email"):
            values = left_join(values_of(rows, by), people)
            value = alias_of("person", by, values["value"], settings)
            parts.append(values.select("entity", value=value, kind=pl.lit(by), standing=pl.lit(OWN, pl.Int8)))
    filled = (part.match_to_schema(ALIASES, missing_columns="insert") for part in parts)
    rows = pl.concat([ALIASES.to_frame(), *filled]).drop_nulls("value")
    return rows.sort("standing", "kind").filter(pl.struct("entity", "value").is_first_distinct())


def _of_companies(tables: Tables, settings: Settings, members: pl.DataFrame) -> list[pl.DataFrame]:
    records = members.select("record")
    rows = left_join(tables.rows("lookup", records, ALIAS_COLUMNS), members)
    names = name_keys(rows["name"].set(rows["name"].eq(rows["domain"]).fill_null(False), None))

    domains = tables.rows("state.company_domains", records).filter(pl.col("standing") != "low_fidelity")
    domains = domains.filter(~is_unusable_domain(domains["domain"], settings))
    held = left_join(held_domains(members, domains), rows.select("record", host=unit_host(rows["raw_domain"])))
    is_unit = pl.col("host").str.ends_with("." + pl.col("domain")).fill_null(False)
    units, used = held.filter(is_unit), left_join(domains, members)
    standing = pl.when(is_unit | (pl.col("standing") == "lent")).then(HELD).otherwise(OWN)

    def part(frame: pl.DataFrame, texts: pl.Series, kind: str, standing: pl.Expr | int = OWN) -> pl.DataFrame:
        value = hashes_of(texts, kind.removeprefix("short "))
        letters = texts if kind == "name" else pl.lit(None, pl.String)
        rows = frame.select("entity", value=value, kind=pl.lit(kind), standing=standing, letters=letters)
        return rows.with_columns(pl.col("standing").cast(pl.Int8))

    return [
        part(rows, names["letters"], "name"),
        part(rows, names["aside"], "short name", HELD),
        part(rows, names["first"], "short name", HELD),
        part(held, on_distinct(held["domain"], brand) if len(held) else held["domain"], "short name", HELD),
        part(held, held["domain"], "domain", standing),
        part(units, units["host"], "domain"),
        part(used, used["domain"], "domain", USED),
        part(rows, kinds.form("country", rows["country"]), "country"),
    ]


def only_holders(tables: Tables, values: pl.Series) -> pl.DataFrame:
    """`value` and `entity`, for those that exactly one entity holds. Its own domain beats one that is lent."""
    held = tables.rows("state.aliases", values.drop_nulls().unique().to_frame("value"))
    held = held.filter(pl.col("kind") != "short name", pl.col("standing") == pl.col("standing").min().over("value"))
    return held.filter(pl.col("value").is_unique()).select("value", "entity")
