"""Which systems hold a record of each company and person, and under what IDs."""

import numpy as np
import polars as pl
from polars import col

from ukg.connectors import long_ids

from .dice import Dice

COMPANY_RECORDS = ("account", "second_account", "organization", "workspace", "second_workspace")
PERSON_RECORDS = ("user", "contact", "second_contact", "lead", "end_user")
BASE_62 = np.frombuffer(b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz", dtype="S1")


def _scrambled(serial: pl.Expr, slot: int) -> pl.Expr:
    """A distinct number for each serial and slot (0 to 15), so that neighbouring IDs say nothing."""
    return (serial * 16 + slot) * 2_654_435_761 % 62**6


def opaque_id(prefix: str, serial: pl.Expr, slot: int = 0) -> pl.Expr:
    def spell(numbers: pl.Series) -> pl.Series:
        digits = numbers.to_numpy()[:, None] // 62 ** np.arange(5, -1, -1) % 62
        return pl.Series(BASE_62[digits].view("S6").ravel(), dtype=pl.Binary).cast(pl.String)

    return prefix + _scrambled(serial, slot).map_batches(spell, return_dtype=pl.String)


def salesforce_id(prefix: str, serial: pl.Expr, slot: int = 0) -> pl.Expr:
    return long_ids(opaque_id(f"{prefix}Hs0000", serial, slot))


def zendesk_id(serial: pl.Expr, slot: int) -> pl.Expr:
    return _scrambled(serial, slot) + 7_300_000_000_000


def _up_to(frame: pl.DataFrame, records: tuple[str, ...], count: int) -> pl.DataFrame:
    """The first rows, holding `count` records between them."""
    before = pl.sum_horizontal(records).cum_sum().shift(fill_value=0)
    frame = frame.with_columns(room=count - before.cast(pl.Int64))
    kept = {name: col(name) & (pl.sum_horizontal(records[: i + 1]) <= col("room")) for i, name in enumerate(records)}
    return frame.with_columns(**kept).filter(col("room") > 0).drop("room")


def place_companies(companies: pl.DataFrame, dice: Dice, records: int) -> pl.DataFrame:
    """Each of COMPANY_RECORDS as a column: the record's ID, or null. Large companies are in more systems."""
    large = (col("size") > 10) * 0.25
    frame = companies.with_columns(
        organization=dice.chance(0.55 + large), workspace=dice.chance(0.6 + large)
    ).with_columns(account=dice.chance(0.88) | ~(col("organization") | col("workspace")))
    frame = frame.with_columns(
        second_account=col("account") & dice.chance(0.08), second_workspace=col("workspace") & dice.chance(0.07)
    )
    serial = col("company")
    ids = {
        "account": salesforce_id("001", serial),
        "second_account": salesforce_id("001", serial, 1),
        "organization": zendesk_id(serial, 0),
        "workspace": opaque_id("ws_", serial, 2),
        "second_workspace": opaque_id("ws_", serial, 3),
    }
    frame = _up_to(frame, COMPANY_RECORDS, records)
    frame = frame.with_columns(**{name: pl.when(name).then(id_) for name, id_ in ids.items()})
    return frame.with_columns(parent_account=pl.when("is_subsidiary").then(col("account").gather("family")))


def place_people(companies: pl.DataFrame, dice: Dice, records: int, first_person: int) -> pl.DataFrame:
    """Each of PERSON_RECORDS as a column, beside the company's. Every company has a first user, its `founder`."""
    sizes = companies["size"].to_numpy()
    others = dice.random.choice(len(companies), 2 * records + 20, p=sizes / sizes.sum())
    employers = np.concatenate([np.arange(len(companies)), others])
    frame = companies.select(col("account", "organization", "workspace").is_not_null())[employers]
    dice = dice.over(frame)
    frame = frame.with_columns(row=pl.Series(employers), is_founder=pl.int_range(pl.len()) < len(companies))
    keen = col("is_founder") * 0.25
    frame = frame.with_columns(
        contact=col("account") & dice.chance(0.62 + keen),
        lead=dice.chance(0.15),
        end_user=dice.chance(pl.when("organization").then(0.5 + keen).otherwise(0.05)),
        user=col("workspace") & (col("is_founder") | dice.chance(0.62)),
    ).with_columns(second_contact=col("contact") & dice.chance(0.05))
    frame = _up_to(frame.filter(pl.any_horizontal(PERSON_RECORDS)), PERSON_RECORDS, records)
    serial = col("person")
    ids = {
        "contact": salesforce_id("003", serial),
        "second_contact": salesforce_id("003", serial, 1),
        "lead": salesforce_id("00Q", serial, 4),
        "end_user": zendesk_id(serial, 5),
        "user": opaque_id("u_", serial, 6),
    }
    placed = frame.with_columns(person=pl.int_range(pl.len()) + first_person).select(
        "person", "is_founder", **{name: pl.when(name).then(id_) for name, id_ in ids.items()}
    )
    return placed.hstack(companies[frame["row"]])
