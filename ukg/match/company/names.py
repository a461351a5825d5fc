"""How two company names that are not spelled alike stand to each other."""

from enum import IntEnum
from functools import cache

import polars as pl
from rapidfuzz.distance import Indel

from ukg.frames import likeness
from ukg.kinds.country import country_codes
from ukg.words import word_list

from ..measures import edit_distance
from ..tfidf import TfIdf

SIMILAR = 0.62


class Names(IntEnum):
    EQUAL = 0
    BUT_FOR_FILLERS = 1
    SLIP = 2
    ABBREVIATED = 3
    BRANCH = 4
    SHORTENED = 5
    SIMILAR = 6
    SHARE_A_WORD = 7
    DIFFERENT = 8


@cache
def _branch_words() -> str:
    places = [name for name in country_codes() if len(name) > 3 and name.isascii()] + word_list("regions")
    return rf"(?:^| )(?:{'|'.join(places)}|\d+)(?: |$)"


def relate(one: pl.Series, other: pl.Series, tfidf: TfIdf) -> pl.Series:
    """Of names in plain words, without legal forms or fillers."""
    is_shorter = (one.str.len_chars() < other.str.len_chars()) | (
        one.str.len_chars() == other.str.len_chars()
    ) & (one < other)
    asked = pl.DataFrame({"short": one.zip_with(is_shorter, other), "long": other.zip_with(is_shorter, one)})
    names = asked.unique()
    short, long = names["short"], names["long"]
    short_letters, long_letters = (name.str.replace_all(" ", "", literal=True) for name in (short, long))
    short_words, long_words = short.str.split(" "), long.str.split(" ")
    only_short, only_long = (
        short_words.list.set_difference(long_words),
        long_words.list.set_difference(short_words),
    )
    measured = pl.DataFrame(
        {
            "short": short_letters,
            "long": long_letters,
            "edits": edit_distance(short_letters, long_letters),
            "indels": likeness(short_letters, long_letters, Indel.distance),
            "cosine": tfidf.cosine(short, long),
            "only_short": only_short.list.join(" "),
            "only_long": only_long.list.join(" "),
            "shared_words": short_words.list.len() - only_short.list.len(),
            "same_start": short_words.list.first() == long_words.list.first(),
            "initials": long.str.replace_all(r"(\S)\S* ?", "$1"),
        }
    )
    related = names.with_columns(relation=measured.select(_relation()).to_series())
    return asked.join(related, on=["short", "long"], how="left", maintain_order="left")["relation"]


def _relation() -> pl.Expr:
    short, long, only_short, only_long = (
        pl.col(name) for name in ("short", "long", "only_short", "only_long")
    )
    length = short.str.len_chars()
    is_within = only_short == ""
    is_branch = only_long.str.contains(_branch_words()) | only_short.str.contains(_branch_words())
    # `Fund A` and `Fund B`, or `AB Labs` and `AC Labs`, are one letter apart on purpose.
    in_short_word = (only_long.str.len_chars() <= 3) & (only_short.str.len_chars() <= 3)
    is_slip = (pl.col("edits") == 1) & (length >= 5) & ~in_short_word & ~is_branch
    drops_letters = (pl.col("indels") == long.str.len_chars() - length) & (
        only_short.str.head(1) == only_long.str.head(1)
    )
    is_abbreviated = drops_letters & pl.col("same_start") & (only_short.str.len_chars() >= 3)
    by_initials = (length >= 2) & (pl.col("initials").str.head(length + 1).str.starts_with(short))
    # A one-word handle, such as a workspace's, runs the first words together.
    is_handle = (pl.col("shared_words") == 0) & long.str.starts_with(short) & (length >= 8)
    levels = [
        ((short == long) | is_within & (only_long == ""), Names.BUT_FOR_FILLERS),
        (is_slip, Names.SLIP),
        (is_branch & (is_within | pl.col("same_start")), Names.BRANCH),
        (is_abbreviated | by_initials, Names.ABBREVIATED),
        (is_within | is_handle, Names.SHORTENED),
        ((pl.col("cosine") >= SIMILAR) | (pl.col("edits") == 2) & (length >= 8), Names.SIMILAR),
        (pl.col("same_start") | (pl.col("cosine") >= SIMILAR / 2), Names.SHARE_A_WORD),
    ]
    relation = pl.lit(Names.DIFFERENT.value, pl.Int8)
    for when, level in reversed(levels):
        relation = pl.when(when).then(pl.lit(level.value, pl.Int8)).otherwise(relation)
    return relation
