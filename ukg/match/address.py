"""Street, postcode, city, region and country go together, so they are one piece of evidence."""

from collections.abc import Iterator

import polars as pl

from .comparison import Comparison, Level, at_least, both, differ, equal, held_by, larger, on_rows
from .measures import edits, form_of, hash_of
from .model import Model, tally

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


def address_frequencies(profiles: pl.DataFrame) -> Iterator[pl.DataFrame]:
    return (tally(name, profiles[name]) for name in COUNTED)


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


def address_comparison(implied: pl.Expr, related: float, moved: float) -> Comparison:
    """`implied`: other evidence already puts them in one place. `related`: the chance that relatives share one."""

    def shared(label: str, when: pl.Expr, others: pl.Expr, rival: float) -> Level:
        return Level(label, when, at_least(held_by(others), 0.6, implied), rival)

    city_length = pl.col("left_city").str.len_chars()
    city_slip = (pl.col("city_edits") == 1) & (city_length > 3) | (pl.col("city_edits") == 2) & (
        city_length > 6
    )
    same_city = equal("city") | city_slip
    elsewhere = differ("postcode") & differ("city") & ~same_city
    cities = larger("city_count") + 20
    # Neighbours' postcodes are one digit apart, where all are digits.
    postcode_slip = (pl.col("postcode_edits") == 1) & pl.col("left_postcode").str.contains("[a-z]")
    return Comparison(
        "address",
        pl.any_horizontal(both(column) for column in COLUMNS),
        [
            shared(
                "same street address", pl.col("same_street") & ~elsewhere, larger("street_count"), related
            ),
            shared("same postcode", equal("postcode"), larger("postcode_count") + 2, related * 1.2),
            shared(
                "postcodes one slip apart", postcode_slip, larger("postcode_count") * 6 + 10, related * 1.4
            ),
            shared(
                "same city, another address",
                same_city & (differ("postcode") | differ("street")),
                cities * 4,
                1.5,
            ),
            shared("same city", same_city, cities * 1.2, related * 1.4),
            Level("different countries", differ("country"), 0.6, 0.4, same=0.02),
            Level(
                "different places in one region",
                equal("region") & (differ("city") | differ("postcode")),
                0.15,
                0.2,
                same=0.04,
            ),
            Level(
                "different places",
                differ("city") | differ("postcode") | differ("street"),
                0.9,
                0.5,
                same=moved,
            ),
            Level("same region", equal("region"), 0.3, 0.8, is_vague=True),
            Level(
                "same country",
                equal("country"),
                held_by(larger("country_count") * 2 + 800),
                0.8,
                is_vague=True,
            ),
        ],
    )
