"""The comparisons of two people. `weights.yaml` has the chances of each level."""

from functools import partial

import polars as pl

from ukg.model.weights import shipped_number

from ..address import address_comparisons
from ..comparison import POPULATION, Comparison, both, differ, equal, larger, left, right, shipped_level
from .names import Part

level, unseen = partial(shipped_level, "person"), partial(shipped_number, "unseen")
first, last = pl.col("first"), pl.col("last")
same_email, same_workplace = pl.col("same_email"), pl.col("same_workplace")

first_names = larger("first_count") + unseen("first_name")
# A `Jr` has a father of that name.
heirs = pl.when(left("series").is_null() != right("series").is_null()).then(20).otherwise(1)
FIRST_NAME = Comparison(
    "first name",
    first.is_not_null(),
    [
        level("same first name", first == Part.EQUAL, count=first_names, related_scale=heirs),
        level("a nickname or middle name", first == Part.NICKNAME, count=first_names),
        level("first names one typo apart", first == Part.TYPO, count=first_names),
        level("same first initial", first == Part.INITIAL),
        level("similar but different first names", first == Part.SIMILAR),
        level("different first names"),
    ],
)

# However rare its parts, a whole name has namesakes: first and last names are not independent.
counted = larger("last_count") + unseen("last_name")
expected = (unseen("rarest_name") + unseen("clustering") * first_names * counted / POPULATION).clip(
    0, unseen("whole_name")
)
namesakes = (larger("name_places") + expected) * POPULATION / first_names
last_names = pl.when(first <= Part.TYPO).then(pl.max_horizontal(counted, namesakes)).otherwise(counted)
LAST_NAME = Comparison(
    "last name",
    last.is_not_null(),
    [
        level("same last name", last == Part.EQUAL, count=last_names),
        level("part of a double last name", last == Part.NICKNAME, count=last_names),
        level("last names one typo apart", last == Part.TYPO, count=last_names),
        level("same last initial", last == Part.INITIAL),
        level("similar but different last names", last == Part.SIMILAR, count=last_names),
        level("different last names too", first == Part.DIFFERENT),
        level("different last names"),
    ],
)

same_initial = left("middle").str.head(1) == right("middle").str.head(1)
MIDDLE_NAME = Comparison(
    "middle name",
    both("middle") & (first <= Part.INITIAL) & (last <= Part.TYPO),
    [level("middle names agree", same_initial), level("different middle names")],
)

# Two first names in one family are two people, who can be expected to share a home, its phone and its mailbox.
is_family = ((first >= Part.SIMILAR) & (last <= Part.TYPO)).fill_null(False)
household = pl.when(is_family).then(2).otherwise(1)

both_at_work = both("domain")
# An employer gives `maria@` to the next Maria.
is_reissued = both_at_work & (last == Part.DIFFERENT) & (left("handle") == left("first"))
reissued = pl.when(is_reissued).then(unseen("reissued")).otherwise(1)
EMAIL = Comparison(
    "their email",
    both("email") | pl.col("same_user"),
    [
        level(
            "same e-mail address", same_email, count=larger("email_holders") ** 3, related_scale=household**4 * reissued
        ),
        level("same user name", pl.col("same_user") & (first.is_null() | last.is_null()), count=larger("user_count")),
        level("a relay address or the same user name", pl.col("same_user") | left("is_relayed") | right("is_relayed")),
        level("e-mail addresses one typo apart", pl.col("email_typo")),
        level("one employer numbered their addresses", pl.col("numbered") & equal("domain")),
        level("same numbered mailbox at another provider", pl.col("same_mailbox") & pl.col("has_digits")),
        level("two spellings of one name at one employer", same_workplace & both_at_work & pl.col("spell_names")),
        level("similar e-mail addresses", pl.col("email_cosine") >= 0.75),
        level("different addresses at one employer", same_workplace & both_at_work),
        level("addresses at different employers", both_at_work),
        level("a private and a work address", left("domain").is_null() != right("domain").is_null()),
        level("different private addresses"),
    ],
)

similar_workplace = pl.col("similar_workplace")
WORKPLACE = Comparison(
    "workplace",
    pl.col("has_workplaces") & ~same_email & ~pl.col("email_typo"),
    [
        level("same employer", same_workplace, count=pl.col("colleagues")),
        level("similar employers", similar_workplace & ~pl.col("have_domains"), count=larger("start_count")),
        level("similar employers with different domains", similar_workplace),
        level("different employers"),
    ],
)

holders = larger("phone_holders")
PHONE = Comparison(
    "their phone",
    both("phone"),
    [
        level(
            "different extensions of one phone",
            pl.col("same_phone") & differ("extension"),
            count=holders**3,
            implied=same_workplace,
        ),
        level(
            "same phone",
            pl.col("same_phone"),
            count=holders**3,
            implied=pl.when(same_workplace).then(holders**2 * (4 / pl.col("colleagues")).clip(0, 1)),
            related_scale=household,
        ),
        level("phones one typo apart", pl.col("phone_typo"), implied=same_workplace),
        level("different phones"),
    ],
)

birthdays, birth_edits = larger("born_count"), pl.col("born_edits")
twins = pl.when(is_family & same_email).then(40).when(is_family & (first == Part.SIMILAR)).then(4).otherwise(1)
BIRTH_DATE = Comparison(
    "birth date",
    both("born"),
    [
        level("same birth date", birth_edits == 0, count=birthdays, related_scale=twins),
        level("birth dates one typo apart", birth_edits == 1, count=birthdays),
        level("birth dates close together", (birth_edits == 2) | (pl.col("days_apart") < 400), count=birthdays),
        level("different birth dates"),
    ],
)

TITLE = Comparison("their title", both("title"), [level("same title", equal("title")), level("different titles")])

DETAILS = [
    EMAIL,
    WORKPLACE,
    PHONE,
    BIRTH_DATE,
    *address_comparisons(implied=same_workplace | pl.col("same_phone"), related_scale=household),
    TITLE,
]
# However rare a name seems, nothing here could show that it is a namesake's.
has_details = pl.any_horizontal(comparison.present.fill_null(False) for comparison in DETAILS)
SUPPORT = Comparison(
    "support",
    first.is_not_null() | last.is_not_null(),
    [level("more than a name", has_details), level("only a name to go by")],
)

COMPARISONS = [FIRST_NAME, LAST_NAME, MIDDLE_NAME, *DETAILS, SUPPORT]
is_named = ~left("is_guessed") & ~right("is_guessed")
DOUBTED = (
    is_named
    & ((first >= Part.SIMILAR) | (last >= Part.SIMILAR))
    & differ("email")
    & ~same_email
    & ~pl.col("email_typo")
)
