import polars as pl

from ukg.model.words import fold, null_where

from ._kind import Kind


def clean(values: pl.Series, region: str) -> pl.Series:
    return null_where(values, values.str.contains(r"^[0\W]+$|^99999$"))


def form(values: pl.Series) -> pl.Series:
    """Without spaces, the +4 of a ZIP code, or the leading zeros that spreadsheets lose."""
    short = values.str.replace(r"^(\d{5})[- ]?\d{4}$", "$1")
    return fold(short).str.replace_all(" ", "").str.strip_chars_start("0")


KIND = Kind(clean=clean, form=form, other_holders=1)
