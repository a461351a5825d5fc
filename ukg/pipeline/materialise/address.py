"""An address survives as a whole, so that one place's street is never shown with another's city."""

from collections.abc import Mapping

import polars as pl

from ukg.model import kinds

FROM_THE_NEAREST = ("street", "postcode", "city", "region", "country")


def address_records(records: pl.DataFrame, first: pl.Series, kind_of: Mapping[str, str]) -> list[pl.Series]:
    """For each slot, the record whose address comes `first`, and one that has more of that same address.

    That one agrees on the first's nearest part, and differs on none. `records` has slot, record and the parts.
    """
    parts = [part for part in FROM_THE_NEAREST if part in kind_of]
    is_first = records["record"] == first.gather(records["slot"])
    incomplete = records.filter(is_first, pl.any_horizontal(pl.col(parts).is_null())).drop("record")
    pairs = records.filter(~is_first).join(incomplete, on="slot", suffix=":first", maintain_order="left")
    pairs = pairs.filter(
        pl.any_horizontal(pl.col(part).is_not_null() & pl.col(f"{part}:first").is_null() for part in parts)
    )
    if pairs.is_empty():
        return [first]

    def form(column: str, part: str) -> pl.Series:
        return kinds.form(kind_of[part], pairs[column]).fill_null(pairs[column].str.to_lowercase())

    agrees = {part: pl.lit(form(part, part) == form(f"{part}:first", part)) for part in parts}
    on_nearest = pl.coalesce(
        pl.when(pl.col(f"{part}:first").is_not_null()).then(agrees[part].fill_null(False)) for part in parts
    )
    same = pairs.filter(on_nearest, *(agreement.fill_null(True) for agreement in agrees.values()))
    same = same.unique("slot", keep="first", maintain_order=True)
    return [first, first.clone().scatter(same["slot"], same["record"])]
