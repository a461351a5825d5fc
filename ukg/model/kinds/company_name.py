import re
from functools import cache

import polars as pl
from cleanco.termdata import terms_by_country, terms_by_type

from ukg.model.words import (
    blank_to_null,
    changed_where,
    fold,
    lower_plain,
    null_where,
    split_words,
    swap_words,
    word_list,
    word_map,
)

from ._kind import Kind, is_listed
from .country import country_codes

ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx xxi xxii xxiii xxiv xxv".split()


@cache
def _legal_forms() -> str:
    terms = [term for table in (terms_by_type, terms_by_country) for terms in table.values() for term in terms]
    folded = _words(pl.Series(terms + word_list("more_legal_forms"))).drop_nulls()
    forms = set(folded) - set(word_list("regions")) - {""}
    return "|".join(sorted(forms, key=lambda form: (-len(form), form)))


@cache
def place_names() -> list[str]:
    """Countries and regions, by which the companies of one group are told apart."""
    return [name for name in country_codes() if len(name) > 3 and name.isascii()] + word_list("regions")


def _words(text: pl.Series) -> pl.Series:
    """Initials are run together, so that `S.A.`, `S. A.` and `SA` are one word."""
    words = split_words(lower_plain(text))
    letter = r"(?: ([a-zа-я])\b)?"
    return changed_where(
        words,
        words.str.contains(r"\b[a-zа-я] [a-zа-я]\b"),
        lambda spaced: spaced.str.replace_all(rf"\b([a-zа-я]){letter * 4}", "$1$2$3$4$5"),
    )


def clean(values: pl.Series, region: str) -> pl.Series:
    return null_where(values, is_listed(values, "placeholder_companies"))


def parse(names: pl.Series) -> pl.DataFrame:
    """Each name's `words`, its `legal_form`, and the `aside` that it has in brackets."""
    attached = "|".join(map(re.escape, word_list("attached_legal_forms")))
    text = lower_plain(names).str.replace_all(attached, " ")
    aside = fold(text.str.extract(r".\((.*?)\)"))
    # Asides, a registry's `/DE/`, and the ends of a name that is written as a domain.
    text = text.str.replace_all(r"(.)(?:\(.*?\)|\[.*?\])", "$1 ")
    text = text.str.replace(r"(\w{3}\.?) ?[/\\] ?(?:[a-z]{2}|new|adr|[a-z]{2,3}[/\\])$", "$1")
    words = _words(text.str.replace_all(r"^www\.|\.(?:com|net|org|io|ai|co\.uk)\b", ""))
    words = words.str.replace(rf"^(?:{'|'.join(word_list('leading_legal_forms'))}) ", "")

    # A series number may follow the legal form: `Greystone Corp II`.
    ending = rf"((?: (?:{_legal_forms()}))+)( (?:{'|'.join(ROMAN)}|\d+))?(?: the)?$"
    tail = words.str.extract(ending, 0).fill_null("")
    numbered = tail.str.extract(rf"( (?:{'|'.join(ROMAN)}|\d+))$").fill_null("")
    families = swap_words(tail.str.strip_suffix(numbered).str.strip_chars(), word_map("legal_form_families"))

    # `Halden (UK)` is not `Halden`, though `Halden (old)` is.
    place = null_where(" " + aside, ~aside.is_in(place_names())).fill_null("")
    stem = words.str.strip_suffix(tail) + numbered + place
    numerals = {numeral: str(number) for number, numeral in enumerate(ROMAN, 1) if len(numeral) > 1}
    stem = stem.str.replace(" i$", " 1").str.replace(" v$", " 5")
    standard = blank_to_null(swap_words(stem, word_map("company_abbreviations") | numerals))
    return pl.DataFrame(
        {
            "words": standard.fill_null(blank_to_null(stem)),
            "legal_form": families.str.extract(r"^(\S+)"),
            "aside": aside,
        }
    )


def without_fillers(words: pl.Series) -> pl.Series:
    """`halden group` gives `halden`. They count only at the end: `global payments` stays."""
    return words.str.replace(rf"(?: (?:{'|'.join(word_list('company_fillers'))}))+$", "")


def series_number(words: pl.Series) -> pl.Series:
    """The 2 of `greystone fund 2`. A number that starts a name is part of the brand."""
    return words.str.extract(r" 0*(\d+)(?: \D*)?$")


def form(values: pl.Series) -> pl.Series:
    return parse(values)["words"].str.replace_all(" ", "", literal=True)


KIND = Kind(clean=clean, form=form, other_holders=0.05, is_typed=True)
