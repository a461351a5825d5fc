"""Street, postcode, city, region and country go together, so they are one piece of evidence."""

from collections.abc import Iterator

import polars as pl

from .comparison import Comparison, Level, at_least, both, differ, equal, held_by, larger, on_rows
from .measures import edits, form_of, hash_of
from .model import Model, column_of, tally

COLUMNS = ["street", "postcode", "city", "region", "country"]
COUNTED = ("street", "postcode", "city", "country")


def address_profile(rows: pl.DataFrame) -> list[pl.Series]:
    # `Wood Dale, Illinois` is the city of Wood Dale.
    cities = rows.select(pl.col("city").str.replace(",.*", ""))
    return [
        form_of(rows, "street", "street"),
        form_of(rows, "postcode", "postcode"),
        form_of(cities, "city", "text"),
        hash_of(rows, "region", "text"),
        hash_of(rows, "country", "country"),
    ]


def address_frequencies(profiles: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    return (tally(name, column_of(profiles, name)) for name in COUNTED)


def address_counts(profiles: pl.DataFrame, model: Model) -> list[pl.Series]:
    return [model.counts(name, profiles[name], 2).alias(f"{name}_count") for name in COUNTED]


def describe_addresses(pairs: pl.DataFrame) -> pl.DataFrame:
    def same_door(one: pl.Series, other: pl.Series) -> pl.Series:
        # The number and the start of the street's name: the rest is written in many ways.
        one, other = (street.str.extract(r"^(\d+\w? (?:[nsew] )?\w{1,4})") for street in (one, other))
        return one == other

    doors = on_rows(pairs, differ("street"), ["left_street", "right_street"], same_door)
    return pairs.with_columns(
        same_street=equal("street") | pl.lit(doors).fill_null(False),
        postcode_edits=edits(pairs, "postcode"),
        city_edits=edits(pairs, "city", ~equal("postcode")),
    )


def address_comparisons(implied: pl.Expr) -> list[Comparison]:
    """`implied`: other evidence already puts the two in one place. The country counts where nothing finer does."""

    def shared(label: str, when: pl.Expr, others: pl.Expr, related: float) -> Level:
        return Level(label, when, at_least(held_by(others), 0.6, implied), related)

    city_length, city_edits = pl.col("left_city").str.len_chars(), pl.col("city_edits")
    same_city = equal("city") | (city_edits == 1) & (city_length > 3) | (city_edits == 2) & (city_length > 6)
    same_door = pl.col("same_street") & ~(differ("postcode") & differ("city") & ~same_city)
    cities, postcodes = larger("city_count") + 20, larger("postcode_count")
    # Where postcodes are all digits, neighbours are one slip apart.
    postcode_slip = (pl.col("postcode_edits") == 1) & pl.col("left_postcode").str.contains("[a-z]")
    agrees = same_door | equal("postcode") | same_city
    is_abroad = differ("country") & ~agrees
    is_local = (both("street") | both("postcode") | both("city")) & ~is_abroad
    place = [
        shared("same street address", same_door, larger("street_count"), 0.5),
        shared("same postcode", equal("postcode"), postcodes + 2, 0.6),
        shared("postcodes one slip apart", postcode_slip, postcodes * 6 + 10, 0.7),
        shared("same city, another address", same_city & (differ("postcode") | differ("street")), cities * 4, 1.5),
        shared("same city", same_city, cities * 1.2, 0.7),
        Level("different places in one region", equal("region"), 0.15, 0.2, same=0.04),
        Level("different places", pl.lit(True), 0.9, 0.5, same=0.1),
    ]
    land = [
        Level("different countries", is_abroad, 0.6, 0.4, same=0.02),
        Level("same country too", is_local, 1, 1),
        Level("same region", equal("region"), 0.3, 0.8, is_vague=True),
        Level("same country", pl.lit(True), held_by(larger("country_count") * 2 + 800), 0.8, is_vague=True),
    ]
    return [
        Comparison("address", is_local, place),
        Comparison("land", both("country") | equal("region") & ~is_local, land),
    ]
