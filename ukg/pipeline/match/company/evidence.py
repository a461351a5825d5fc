"""The evidence on two companies, with its shipped chances. `related` is two companies of one group."""

import polars as pl

from ..address import address_comparisons
from ..comparison import Comparison, Level, at_least, both, differ, equal, held_by, larger, left, smaller
from .names import Names

names = pl.col("names")
same_domain = pl.col("same_domain")
namesakes = larger("namesakes")
word_sharers = pl.col("sharers")
# A family of funds shares a domain and a phone among dozens of names, so a likeness of names says less.
family = (pl.max_horizontal(pl.when(same_domain).then(larger("domain_names")), pl.when("same_phone").then(larger("phone_names")), 4) / 4)  # fmt: skip


def _neighbours(length: pl.Expr) -> pl.Expr:
    """The chance that a stranger's name is one slip away, which short names often are."""
    return 0.002 / (length.cast(pl.Float32) - 3).clip(1) ** 3


NAME = Comparison(
    "name",
    names.is_not_null(),
    [
        Level("same name", names == Names.EQUAL, held_by(namesakes), 0.06, same=0.7),
        Level("same name but for words such as Group", names == Names.BUT_FOR_FILLERS, held_by(namesakes * 2), 0.35),
        Level(
            "names one slip apart",
            names == Names.SLIP,
            held_by(namesakes * 3) + _neighbours(smaller("name_length")),
            0.2,
        ),
        Level("one name abbreviates the other", names == Names.ABBREVIATED, held_by(namesakes * 4 + 0.3), 0.4),
        Level(
            "one name adds a place or a number",
            names == Names.BRANCH,
            held_by(0.05 + word_sharers * 0.05),
            0.25 * family,
            same=0.003,
            most=0.01,
        ),
        Level(
            "one name is part of the other",
            names == Names.SHORTENED,
            held_by(0.4 + word_sharers * 0.6),
            family,
            is_vague=True,
        ),
        Level(
            "similar names",
            names == Names.SIMILAR,
            held_by(0.2 + word_sharers * 0.1),
            0.06 * family,
            same=0.02,
            most=0.05,
        ),
        Level(
            "different names with a word in common",
            names == Names.SHARE_A_WORD,
            held_by(2 + word_sharers),
            0.3 * family,
            same=0.015,
            most=0.04,
        ),
        Level("different names", pl.lit(True), 1, 0.15 * family, same=0.01, most=0.025),
    ],
)

LEGAL_FORM = Comparison(
    "legal form",
    both("legal_form") & (names < Names.BRANCH),
    [
        Level("same legal form", equal("legal_form"), 0.7, 0.35),
        Level("different legal forms", pl.lit(True), 0.6, 0.7, same=0.05, most=0.3),
    ],
)

# A domain that a company's name does not spell is more often somebody else's.
unspelled = pl.when(pl.col("left_domain_is_odd") | pl.col("right_domain_is_odd")).then(4).otherwise(1)
nameless = ~both("name")
# A branch is on its group's domain, so a record with no name there is more likely the parent.
of_a_branch = pl.when(nameless & larger("is_branch")).then(4).otherwise(1)
DOMAIN = Comparison(
    "domain",
    both("domain"),
    [
        Level("same domain", same_domain, held_by(0.015 * unspelled), 0.45 * unspelled.sqrt() * of_a_branch, same=0.88),
        Level(
            "domains one slip apart",
            pl.col("domain_slip"),
            at_least(held_by(0.4) + _neighbours(left("brand").str.len_chars()), 0.03, ~nameless),
            0.8,
        ),
        Level(
            "same brand on two country domains",
            pl.col("same_brand") & pl.col("abroad"),
            at_least(held_by(0.1), 0.06, ~nameless),
            0.2,
            same=0.1,
        ),
        Level(
            "same brand on different domains",
            pl.col("same_brand"),
            at_least(held_by(0.1), 0.3, ~nameless),
            0.15,
            same=0.02,
        ),
        Level(
            "similar domains", pl.col("domain_cosine") >= 0.6, at_least(held_by(1), 0.3, ~nameless), 0.15, same=0.015
        ),
        Level("different domains", pl.lit(True), 0.8, 0.3, same=0.03, most=0.1),
    ],
)

shared, fewer = pl.col("shared_people"), smaller("people")
PEOPLE = Comparison(
    "staff",
    fewer > 0,
    [
        Level("most of their people are the same", (shared > 1) & (shared * 2 >= fewer), held_by(0.003), 0.01),
        Level("several people in common", shared > 1, held_by(0.05), 0.08),
        Level("one of their few people in common", (shared == 1) & (fewer <= 2), held_by(0.06), 0.06),
        Level("one person in common", shared == 1, held_by(0.4), 0.15),
        Level("no people in common", (fewer >= 3) & differ("rank"), 1, 0.9, same=0.3),
    ],
)


def _contact(name: str, word: str) -> Comparison:
    return Comparison(
        f"their {name}",
        both(name),
        [
            Level(
                f"same {word}", pl.col(f"same_{name}"), held_by(0.05 * larger(f"{name}_holders") ** 2), 0.22, same=0.6
            ),
            Level(f"different {word}", pl.lit(True), 1, 0.78, same=0.3),
        ],
    )


INDUSTRY = Comparison("their industry", both("industry"), [Level("same industry", equal("industry"), 0.4, 0.9)])

COMPARISONS = [
    NAME,
    LEGAL_FORM,
    DOMAIN,
    PEOPLE,
    _contact("phone", "phone"),
    _contact("email", "e-mail"),
    *address_comparisons(implied=pl.col("same_phone")),
    INDUSTRY,
]
DOUBTED = (
    (names >= Names.BRANCH)
    & (names != Names.SHORTENED)
    & both("name")
    & differ("domain")
    & ~same_domain
    & ~pl.col("domain_slip", "same_brand").pipe(pl.any_horizontal)
)
