import polars as pl

from ukg.model.words import null_where

from ._kind import Kind, unchanged


def clean(values: pl.Series, region: str) -> pl.Series:
    filler = values.str.contains(r"^[0\W]+(AAA)?$|^-1$|^[9\W]{7,}$|^(?i:x+|nat?|true|false)$")
    return null_where(values, filler)


KIND = Kind(clean=clean, form=unchanged, other_holders=0.05, is_identifier=True)
