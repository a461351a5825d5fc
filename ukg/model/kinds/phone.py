from traceback import clear_frames

import phonenumbers
import polars as pl

from ukg.model.words import changed_where, null_where

from ._kind import Kind, unchanged

COUNTRY_CODES = set(map(str, phonenumbers.COUNTRY_CODE_TO_REGION_CODE))
FILLER = "|".join(f"{digit}{{7}}$" for digit in range(10)) + r"|^\+?1?0?123456789|^\+?1?9876543210$|^\+?1?000"


def clean(values: pl.Series, region: str) -> pl.Series:
    """E.164, or the bare digits of a number that is not possible in the region."""
    first = values.str.extract(r"(\+?[\d(][\d\s().\-–/]{5,24}\d)").str.replace("(0)", "", literal=True)
    digits = first.str.replace_all(r"[^\d+]", "")
    numbers = _plainly_written(digits, region)
    numbers = changed_where(
        numbers.fill_null(digits),
        numbers.is_null() & digits.is_not_null(),
        lambda unusual: pl.Series([_parse(number, region) for number in unusual]),
    )
    return null_where(numbers, (numbers.str.len_bytes() < 7) | numbers.str.contains(FILLER))


def _plainly_written(digits: pl.Series, region: str) -> pl.Series:
    """Most numbers need only a prefix changed, which is far quicker than parsing each."""
    plan = phonenumbers.PhoneMetadata.metadata_for_region(region)
    assert plan is not None
    number = pl.col("digits")
    is_final = _needs_no_parsing(digits)
    if plan.country_code == 1:
        national = number.str.extract(r"^1?([2-9]\d{9})$")
        is_final |= digits.str.contains(r"^0([2-9]|1[^1])")  # another country's, written as it is dialled there
    elif plan.national_prefix_for_parsing == "0":
        national = number.str.extract(r"^0([1-9]\d{7,10})$")
    else:
        national = pl.lit(None, pl.String)
    plain = pl.when(is_final).then(number).otherwise(f"+{plan.country_code}" + national)
    return digits.to_frame("digits").select(plain).to_series()


def _needs_no_parsing(digits: pl.Series) -> pl.Series:
    """Whether each has a country code, and after it no national prefix, as `+44 020` has."""
    starts = digits.filter(digits.str.starts_with("+")).str.head(4).unique()
    codes = {start[1:end] for start in starts for end in (2, 3, 4)} & COUNTRY_CODES
    prefixed = [rf"\+{code}(?:{prefix})" for code in codes - {"1"} if (prefix := _national_prefix(int(code)))]
    return digits.str.starts_with("+") & ~digits.str.contains(f"^(?:{'|'.join([r'[+]0', *sorted(prefixed)])})")


def _national_prefix(code: int) -> str | None:
    plan = phonenumbers.PhoneMetadata.metadata_for_region_or_calling_code(
        code, phonenumbers.region_code_for_country_code(code)
    )
    return plan.national_prefix_for_parsing if plan else None


def _parse(digits: str, region: str) -> str:
    try:
        number = phonenumbers.parse("+" + digits[2:] if digits.startswith("00") else digits, region)
    except phonenumbers.NumberParseException as error:
        clear_frames(error.__traceback__)  # it refers to itself, and would keep every caller's columns in memory
        return digits
    if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
        return digits
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def form(values: pl.Series) -> pl.Series:
    """The last nine digits, which are the same with and without a country code.

    Brazil put a 9 before its mobile numbers, which older records lack.
    """
    return values.str.replace(r"^(\+55\d\d)9(\d{8})$", "$1$2").str.tail(9)


def extension(raw_values: pl.Series) -> pl.Series:
    return raw_values.str.extract(r"(?i)\d[\s,;(]*(?:x|ext\w*|#|dw|poste|ramal)[\s.:=]*(\d{1,6})\)?\s*$")


KIND = Kind("E.164", clean, form, unchanged, other_holders=0.1, has_typos=True, is_identifier=True)
