"""The comparisons of two companies. `weights.yaml` has the chances of each level."""

from functools import partial

import polars as pl

from ukg.model.weights import shipped_number

from ..address import address_comparisons
from ..comparison import Comparison, both, differ, equal, larger, left, right, shipped_level, smaller
from .names import Names

WIDESPREAD = 3  # a domain among the people of this many other companies is an agency's or a provider's

level = partial(shipped_level, "company")
names = pl.col("names")
same_domain = pl.col("same_domain")
namesakes = larger("namesakes")
word_sharers = pl.col("sharers")
# A family of funds shares a domain and a phone among dozens of names, so a likeness of names says less.
family = (pl.max_horizontal(pl.when(same_domain).then(larger("domain_names")), pl.when("same_phone").then(larger("phone_names")), 4) / 4)  # fmt: skip


def _shortness(length: pl.Expr) -> pl.Expr:
    """A stranger's short name is often one typo away."""
    return 1 / (length.cast(pl.Float32) - 3).clip(1) ** 3


# The sites of a chain share a name, and each has its own address and phone.
elsewhere = differ("city") & ~equal("postcode") & ~pl.col("same_street") | differ("street") & differ("postcode")
is_one_place = pl.col("same_street") | equal("postcode") | pl.col("same_phone") | equal("site")
is_apart = differ("phone") & elsewhere
chain = (
    pl.when(is_one_place)
    .then(1)
    .otherwise(
        pl.when(elsewhere | (larger("premises") > 1)).then(larger("homes") ** 2).otherwise(1) * (1 + 2 * is_apart)
    )
)
premises = pl.when(is_one_place).then(1).otherwise(larger("premises") ** 2)
# A domain that only a company's people use, and that its name does not spell, may be their agency's or provider's.
strangers = larger("strangers_on_domain")
unspelled_loans = [side("domain_is_lent") & (side("domain_is_odd") | side("name").is_null()) for side in (left, right)]
is_borrowed = pl.any_horizontal(side("domain_is_lent") & side("domain_is_odd") for side in (left, right)).fill_null(
    False
)
agency = pl.when(is_borrowed).then(shipped_number("unseen", "agency")).otherwise(1)
is_guests = (same_domain & pl.any_horizontal(unspelled_loans) & (strangers >= WIDESPREAD)).fill_null(False)

alike = partial(level, count=word_sharers, related_scale=family)
NAME = Comparison(
    "name",
    names.is_not_null(),
    [
        level("same name", names == Names.EQUAL, count=namesakes, related_scale=chain),
        level("same name but for words such as Group", names == Names.BUT_FOR_FILLERS, count=namesakes),
        level("one name adds the other's city", names == Names.ADDS_CITY),
        level("names one typo apart", names == Names.TYPO, count=namesakes, scale=_shortness(smaller("name_length"))),
        level("one name abbreviates the other", names == Names.ABBREVIATED, count=namesakes),
        level("one holds the other as a second name", names == Names.SECOND_NAME, count=namesakes),
        alike("one name adds a place or a number", names == Names.BRANCH),
        alike("one name is part of the other", names == Names.SHORTENED),
        alike("similar names", names == Names.SIMILAR),
        alike("different names with a word in common", names == Names.SHARE_A_WORD),
        level("different names", related_scale=family * agency),
    ],
)

LEGAL_FORM = Comparison(
    "legal form",
    both("legal_form") & (names < Names.BRANCH),
    [level("same legal form", equal("legal_form")), level("different legal forms")],
)

# A domain that a company's name does not spell is more often somebody else's.
is_odd = left("domain_is_odd"), right("domain_is_odd")
# Initials spell nothing, so there the full name counts.
unspelled = (
    pl.when(pl.when(names == Names.ABBREVIATED).then(is_odd[0] & is_odd[1]).otherwise(is_odd[0] | is_odd[1]))
    .then(4)
    .otherwise(1)
)
nameless = ~both("name")
# A branch is on its group's domain, so a record with no name there is more likely the parent.
of_a_branch = pl.when(nameless & larger("is_branch")).then(4).otherwise(1)
kin = pl.when(larger("kin") > 1).then(1).otherwise(shipped_number("unseen", "group"))
may_be_provider = (larger("people") <= 1) & pl.all_horizontal(unspelled_loans)
brand_length = left("brand").str.len_chars()
# The more domains share a brand, the likelier it is that any two are namesakes'.
more_domains = (larger("brand_domains") - 2).clip(0)
branded = partial(level, count=more_domains, implied=~nameless)
is_abroad = pl.col("same_brand") & pl.col("abroad")
DOMAIN = Comparison(
    "domain",
    both("domain"),
    [
        level("different sites on one domain", same_domain & differ("site")),
        level("their people use a domain that many companies' people use", is_guests, count=strangers),
        level("one person of each has the same domain", same_domain & may_be_provider),
        level(
            "same domain", same_domain, count=unspelled, related_scale=unspelled.sqrt() * of_a_branch * premises * kin
        ),
        level("domains one typo apart", pl.col("domain_typo"), scale=_shortness(brand_length), implied=~nameless),
        branded("same brand on two country domains", is_abroad, implied=~nameless * (1 + more_domains).clip(1, 5)),
        branded("same brand on different domains", pl.col("same_brand")),
        level("similar domains", pl.col("domain_cosine") >= 0.6, implied=~nameless),
        level("its people use another domain", is_borrowed),
        level("different domains"),
    ],
)

shared, fewer = pl.col("shared_people"), smaller("people")
PEOPLE = Comparison(
    "staff",
    (fewer > 0) & ~is_guests,
    [
        level("most of their people are the same", (shared > 1) & (shared * 2 >= fewer)),
        level("several people in common", shared > 1),
        level("one of their few people in common", (shared == 1) & (fewer <= 2)),
        level("one person in common", shared == 1),
        level("no people in common", (fewer >= 3) & differ("rank")),
    ],
)


def _contact(name: str, word: str) -> Comparison:
    same = level(f"same {word}", pl.col(f"same_{name}"), count=larger(f"{name}_holders") ** 2)
    return Comparison(f"their {name}", both(name), [same, level(f"different {word}")])


INDUSTRY = Comparison("their industry", both("industry"), [level("same industry", equal("industry"))])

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
    & ~pl.col("domain_typo", "same_brand").pipe(pl.any_horizontal)
)
