from functools import cache

import polars as pl
import pycountry

from ukg.model.words import fold, word_map

from ._kind import Kind


@cache
def country_codes() -> dict[str, str]:
    """Each folded name and code of a country, with its two-letter code."""
    spellings = {
        getattr(country, field): country.alpha_2
        for country in pycountry.countries
        for field in ("alpha_2", "alpha_3", "name", "official_name", "common_name")
        if hasattr(country, field)
    }
    folded = fold(pl.Series(list(spellings)))
    return dict(zip(folded, spellings.values(), strict=True)) | word_map("more_countries")


def form(values: pl.Series) -> pl.Series:
    """The country's code. A spelling that is not known is no evidence either way."""
    words = fold(values.str.replace_all(r"\[.*?\]", ""))
    return words.replace_strict(country_codes(), default=None, return_dtype=pl.String)


KIND = Kind(form=form, other_holders=500)
