"""The evidence on two people, with its shipped chances. `related` is two relatives at one place."""

import polars as pl

from ..address import address_comparisons
from ..comparison import Comparison, Level, at_least, both, differ, equal, held_by, larger, left, right
from .names import Part

first, last = pl.col("first"), pl.col("last")
same_email, same_workplace = pl.col("same_email"), pl.col("same_workplace")

first_chance = held_by(larger("first_count") + 10)
FIRST_NAME = Comparison(
    "first name",
    first.is_not_null(),
    [
        Level("same first name", first == Part.EQUAL, first_chance, 0.02, same=0.85),
        Level("a nickname or middle name", first == Part.NICKNAME, first_chance * 1.5, 0.03),
        Level("first names one slip apart", first == Part.SLIP, first_chance * 2, 0.04),
        Level("same first initial", first == Part.INITIAL, 0.08, 0.12, is_vague=True),
        Level("similar but different first names", first == Part.SIMILAR, 0.01, 0.04, same=0.003, most=0.03),
        Level("different first names", pl.lit(True), 0.97, 0.9, same=0.008, most=0.1),
    ],
)

# However rare its parts, a whole name has namesakes: first and last names are not independent.
namesakes = 0.25 + larger("name_places")
last_chance = at_least(held_by(larger("last_count") - 0.5), held_by(namesakes) / first_chance, first <= Part.SLIP)
LAST_NAME = Comparison(
    "last name",
    last.is_not_null(),
    [
        Level("same last name", last == Part.EQUAL, last_chance, 0.9, same=0.9),
        Level("part of a double last name", last == Part.NICKNAME, last_chance * 3, 1),
        Level("last names one slip apart", last == Part.SLIP, last_chance * 2, 1),
        Level("same last initial", last == Part.INITIAL, 0.08, 1, is_vague=True),
        Level(
            "similar but different last names",
            last == Part.SIMILAR,
            last_chance * 0.05 + 0.001,
            0.01,
            same=0.003,
            most=0.1,
        ),
        Level("different last names", pl.lit(True), 1, 0.1, same=0.01, most=0.1),
    ],
)

same_initial = left("middle").str.head(1) == right("middle").str.head(1)
MIDDLE_NAME = Comparison(
    "middle name",
    both("middle") & (first <= Part.INITIAL) & (last <= Part.SLIP),
    [
        Level("middle names agree", same_initial, 0.1, 0.2, same=0.9),
        Level("different middle names", pl.lit(True), 0.9, 0.8, same=0.05),
    ],
)

same_mailbox, numbered = pl.col("same_mailbox"), pl.col("numbered")
both_at_work = both("domain")
EMAIL = Comparison(
    "their email",
    both("email"),
    [
        Level("same e-mail address", same_email, held_by(0.001 * larger("email_holders") ** 3), 0.0007, same=0.7),
        Level("e-mail addresses one slip apart", pl.col("email_slip"), held_by(0.05), 0.02),
        Level("one employer numbered their addresses", numbered & equal("domain"), 0.05, 0.02, same=0.002, most=0.02),
        Level("same numbered mailbox at another provider", same_mailbox & pl.col("has_digits"), 0.05, 0.05),
        Level(
            "two spellings of one name at one employer",
            same_workplace & both_at_work & pl.col("spell_names"),
            0.35,
            0.7,
            same=0.1,
        ),
        Level("similar e-mail addresses", pl.col("email_cosine") >= 0.75, 0.3, 1),
        Level("different addresses at one employer", same_workplace & both_at_work, 0.7, 0.7, same=0.02),
        Level("addresses at different employers", both_at_work, 2, 2),
        Level(
            "a private and a work address", left("domain").is_null() != right("domain").is_null(), 0.3, 0.3, same=0.12
        ),
        Level("different private addresses", pl.lit(True), 0.15, 0.15, same=0.015),
    ],
)

WORKPLACE = Comparison(
    "workplace",
    pl.col("has_workplaces") & ~same_email & ~pl.col("email_slip"),
    [
        Level("same employer", same_workplace, held_by(pl.col("colleagues") + 2), 0.7, same=0.92),
        Level(
            "similar employers",
            pl.col("similar_workplace") & ~pl.col("have_domains"),
            held_by(larger("start_count") * 2 + 10),
            0.8,
        ),
        Level("similar employers with different domains", pl.col("similar_workplace"), 0.5, 1),
        Level("different employers", pl.lit(True), 1, 0.3, same=0.04, most=0.15),
    ],
)

holders = larger("phone_holders")
PHONE = Comparison(
    "their phone",
    both("phone"),
    [
        Level(
            "same phone",
            pl.col("same_phone"),
            at_least(held_by(0.1 * holders**3), 0.06 * holders**2, same_workplace),
            0.3,
            same=0.6,
        ),
        Level("phones one slip apart", pl.col("phone_slip"), at_least(held_by(5), 1, same_workplace), 1),
        Level("different phones", pl.lit(True), 1, 0.7, same=0.3),
    ],
)

birthdays, birth_edits = larger("born_count"), pl.col("born_edits")
BIRTH_DATE = Comparison(
    "birth date",
    both("born"),
    [
        Level("same birth date", birth_edits == 0, held_by(birthdays), 0.02, same=0.8),
        Level("birth dates one slip apart", birth_edits == 1, held_by(birthdays * 0.5) + 0.002, 0.005, same=0.08),
        Level(
            "birth dates close together",
            (birth_edits == 2) | (pl.col("days_apart") < 400),
            held_by(birthdays * 4) + 0.04,
            0.08,
            same=0.03,
        ),
        Level("different birth dates", pl.lit(True), 0.95, 0.9, same=0.01, most=0.1),
    ],
)

TITLE = Comparison(
    "their title",
    both("title"),
    [
        Level("same title", equal("title"), 0.15, 0.15, same=0.6),
        Level("different titles", pl.lit(True), 0.85, 0.85, same=0.4),
    ],
)

COMPARISONS = [
    FIRST_NAME,
    LAST_NAME,
    MIDDLE_NAME,
    EMAIL,
    WORKPLACE,
    PHONE,
    BIRTH_DATE,
    *address_comparisons(implied=same_workplace | pl.col("same_phone")),
    TITLE,
]
is_named = ~left("is_guessed") & ~right("is_guessed")
DOUBTED = (
    is_named
    & ((first >= Part.SIMILAR) | (last >= Part.SIMILAR))
    & differ("email")
    & ~same_email
    & ~pl.col("email_slip")
)
