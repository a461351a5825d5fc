"""One source's raw records as rows of the lookup table. Each row depends on its own record alone."""

from functools import cache

import polars as pl

from ukg.connectors import CREATED, long_ids
from ukg.model import kinds
from ukg.model.frames import record_numbers
from ukg.model.kinds.email import work_domain
from ukg.model.kinds.person_name import CALLER
from ukg.settings import Settings
from ukg.system.batches import batches_of, in_threads
from ukg.system.memory import spill_each, without_empty_columns

MORE_VALUE = pl.Struct({"attribute": pl.String, "position": pl.Int32, "value": pl.String, "raw_value": pl.String})
ID = pl.Struct({"namespace": pl.String, "value": pl.String})
WORKS_AT = "ukg_works_at"  # employers in another source, or what to look them up by
BATCH = 100_000
KEPT_AS_EXTRACTED = ["entity_type", "object", "source_id", "updated_at", "digest", "employer_ids", "parent_id"]


def lookup_schema(settings: Settings) -> pl.Schema:
    attributes = [name for entity_type in settings.entities.values() for name in entity_type.attributes]
    columns: dict[str, pl.DataType | type[pl.DataType]] = {
        "record": pl.Int64,
        **dict.fromkeys(["entity_type", "source", "object", "source_id"], pl.String),
        "updated_at": pl.Datetime("us"),
        **dict.fromkeys([*attributes, "work_domain"], pl.String),
        "ids": pl.List(ID),
        "employer_ids": pl.List(pl.String),
        "parent_id": pl.String,
        WORKS_AT: pl.List(ID),
        CREATED: pl.Datetime("us"),
        **dict.fromkeys((f"raw_{name}" for name in attributes), pl.String),
        "more_values": pl.List(MORE_VALUE),
        "digest": pl.UInt64,
    }
    return pl.Schema(columns)


def agencies(settings: Settings) -> list[str]:
    return list(_clean_domains(tuple(settings.agencies), settings.region))


def own_domains(settings: Settings) -> list[str]:
    return list(_clean_domains(tuple(settings.own_domains), settings.region))


@cache
def _clean_domains(domains: tuple[str, ...], region: str) -> tuple[str, ...]:
    return tuple(kinds.clean("domain", pl.Series(domains, dtype=pl.String), region).drop_nulls())


def clean_records(records: pl.DataFrame, source: str, settings: Settings) -> pl.DataFrame:
    """`records` are an extract's, with their `digest`."""
    schema = lookup_schema(settings)

    def clean(raw: pl.DataFrame) -> pl.DataFrame:
        cleaned = _clean_type(raw, raw["entity_type"][0], settings).with_columns(
            record=record_numbers(pl.col("entity_type"), pl.lit(source), pl.col("source_id")), source=pl.lit(source)
        )
        return without_empty_columns(cleaned).match_to_schema(schema, missing_columns="insert")

    types = (records.filter(entity_type=name) for name in records["entity_type"].unique().sort())
    batches = (batch for raw in types for batch in batches_of(raw, BATCH))
    return pl.concat([schema.to_frame(), *spill_each(in_threads(clean, batches))])


def _clean_type(raw: pl.DataFrame, entity_type: str, settings: Settings) -> pl.DataFrame:
    held = {column.name: column for column in raw if column.null_count() < len(raw)}
    columns: list[pl.Series] = []
    more = []
    for attribute, kind in settings.entities[entity_type].attributes.items():
        if attribute not in held:
            continue
        if held[attribute].dtype == pl.String:
            stored = held[attribute]
            main = pl.DataFrame({"value": kinds.clean(kind, stored, settings.region), "raw_value": stored})
        else:
            main, others = _clean_several(held[attribute], kind, settings.region)
            more.append(others.with_columns(attribute=pl.lit(attribute)))
        differs = pl.col("raw_value").ne_missing(pl.col("value"))
        columns.extend(
            main.select(pl.col("value").alias(attribute), pl.when(differs).then("raw_value").alias(f"raw_{attribute}"))
        )
    rows = raw.select(*KEPT_AS_EXTRACTED, *held.keys() & {CREATED}).with_columns(columns)
    if more:
        rows = rows.with_columns(more_values=_as_lists(pl.concat(more), MORE_VALUE, len(raw)))
    for target, prefix in ("ids", "id:"), (WORKS_AT, "works_at:"):
        if ids := [_clean_ids(column, settings) for name, column in held.items() if name.startswith(prefix)]:
            rows = rows.with_columns(_as_lists(pl.concat(ids), ID, len(raw)).alias(target))
    return _complete_people(rows, settings) if entity_type == "person" else rows


def _one_a_row(stored: pl.Series) -> pl.DataFrame:
    rows = stored.to_frame("raw_value").with_row_index("row")
    return (rows if stored.dtype == pl.String else rows.explode("raw_value")).drop_nulls()


def _clean_several(stored: pl.Series, kind: str, region: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each record's first usable value, and the further ones in rows of their own."""
    values = _one_a_row(stored)
    values = values.with_columns(value=kinds.clean(kind, values["raw_value"], region))
    usable = values.drop_nulls("value").filter(pl.struct("row", "value").is_first_distinct())
    place = pl.int_range(pl.len(), dtype=pl.Int32)
    usable = usable.with_columns(position=place - pl.when(pl.col("row").is_first_distinct()).then(place).forward_fill())
    # A record with nothing usable still shows what it held.
    first = pl.concat([usable.filter(position=0).drop("position"), values]).unique("row", keep="first")
    rows = pl.int_range(len(stored), dtype=pl.UInt32, eager=True).to_frame("row")
    return rows.join(first, on="row", how="left", maintain_order="left"), usable.filter(pl.col("position") > 0)


def _clean_ids(stored: pl.Series, settings: Settings) -> pl.DataFrame:
    namespace = stored.name.partition(":")[2]
    ids = _one_a_row(stored)
    ids = ids.select("row", namespace=pl.lit(namespace), value=kinds.clean("id", ids["raw_value"], settings.region))
    value = pl.col("value")
    if namespace not in settings.sources:  # a shared ID may be a Salesforce ID too, which its prefix shows
        value = pl.when(value.str.contains("^(001|003|00Q).*[A-Za-z]")).then(long_ids(value)).otherwise(value)
    elif settings.sources[namespace].type == "salesforce":
        value = long_ids(value)
    ids = ids.with_columns(value=value)
    return ids.drop_nulls("value").unique(maintain_order=True)


def _as_lists(items: pl.DataFrame, item: pl.Struct, length: int) -> pl.Series:
    lists = items.group_by("row").agg(items=pl.struct(field.name for field in item.fields))
    rows = pl.int_range(length, dtype=pl.UInt32, eager=True).to_frame("row")
    return rows.join(lists, on="row", how="left", maintain_order="left")["items"]


def _complete_people(rows: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    if parts := [part for part in ("first_name", "last_name") if part in rows.columns]:
        joined = pl.concat_str(parts, separator=" ", ignore_nulls=True).replace("", None)
        whole = rows.select(joined).to_series()
        whole = kinds.KINDS["person_name"].clean(whole, settings.region)
        if "name" in rows.columns:
            rows = rows.with_columns(raw_name=pl.when(pl.col("name").is_not_null() | whole.is_null()).then("raw_name"))
            whole = rows["name"].fill_null(whole)
        rows = rows.with_columns(name=whole)
    if "raw_name" in rows.columns and (is_caller := rows["raw_name"].str.contains(CALLER)).any():
        numbers = kinds.clean("phone", rows["raw_name"].set(~is_caller.fill_null(False), None), settings.region)
        rows = rows.with_columns(phone=rows["phone"].fill_null(numbers) if "phone" in rows.columns else numbers)
    if "email" not in rows.columns:
        return rows
    ours = own_domains(settings)
    domains = work_domain(rows["email"], ours)
    if "more_values" in rows.columns:
        further = (
            rows.select("more_values").with_row_index().filter(domains.is_null()).drop_nulls().explode("more_values")
        ).unnest("more_values").filter(attribute="email")  # fmt: skip
        further = further.with_columns(domain=work_domain(further["value"], ours)).drop_nulls("domain")
        further = further.unique("index", keep="first")
        if len(further):
            domains.scatter(further["index"], further["domain"])
    return rows.with_columns(work_domain=domains)
