import phonenumbers
import polars as pl
import pytest

from ukg.model.kinds import KINDS, clean, form
from ukg.model.kinds.phone import _parse


def cleaned(kind, value, region="US"):
    return clean(kind, pl.Series([value], dtype=pl.String), region).item()


def compared(kind, value):
    return form(kind, clean(kind, pl.Series([value]), "US")).item()


@pytest.mark.parametrize(
    ("kind", "stored", "expected"),
    [
        ("domain", "HTTPS://www.Ossery.co.uk/about?x=1", "ossery.co.uk"),
        ("company_name", "\u00a0Ossery\u00a0Marine", "Ossery Marine"),
        ("domain", "shop.eu.ossery.com:8443", "ossery.com"),
        ("domain", "xn--bcher-kva.de", "bücher.de"),
        ("domain", "ida@ossery.com", "ossery.com"),
        ("domain", "otter.business.site", "otter.business.site"),
        ("domain", "otter.github.io", "otter.github.io"),
        ("domain", "https://www.linkedin.com/company/otter/about", "linkedin.com/otter"),
        ("domain", "m.facebook.com/profile.php?id=41", "facebook.com/41"),
        ("email", " Ida.Roe+x@Ossery.com ", "ida.roe+x@ossery.com"),
        ("email", "Ida Roe <ida@ossery.com>", "ida@ossery.com"),
        ("phone", "(415) 555-0142 x12", "+14155550142"),
        ("phone", "212-555-0134 and 212-555-0191", "+12125550134"),
        ("phone", "+44 (0)20 7946 0958", "+442079460958"),
        ("phone", "+44 020 7946 0958", "+442079460958"),
        ("phone", "0044 20 7946 0958", "+442079460958"),
        ("phone", "+442079460958", "+442079460958"),
        ("phone", "+4402079460958", "+442079460958"),
        ("phone", "+7 8 916 123 45 67", "+79161234567"),
        ("phone", "+54111512345678", "+5491112345678"),
        ("phone", "011 44 20 7946 0958", "+442079460958"),
        ("phone", "01 46 44 97 76", "0146449776"),
        ("company_name", "  Søren & Müller A/S ", "Søren & Müller A/S"),
        ("company_name", "NA", "NA"),
        ("date", "3 March 1980", "1980-03-03"),
        ("date", "1980-03-03T00:00:00Z", "1980-03-03"),
        ("id", "007", "007"),
    ],
)
def test_values_are_cleaned(kind, stored, expected):
    assert cleaned(kind, stored) == expected


def test_international_numbers_are_cleaned_as_the_parser_would():
    written = [
        f"+{number.country_code}{prefix}{phonenumbers.national_significant_number(number)}"
        for region in sorted(phonenumbers.SUPPORTED_REGIONS)
        if (number := phonenumbers.example_number(region)).country_code != 1
        for prefix in ("", phonenumbers.ndd_prefix_for_region(region, True) or "")
    ]
    numbers = zip(written, clean("phone", pl.Series(written), "US"), strict=True)
    compared = [(value, _parse(number, "US")) for number, value in numbers if value]
    assert len(compared) > 300
    assert [pair for pair in compared if pair[0] != pair[1]] == []


def test_a_national_number_is_read_in_the_region():
    assert cleaned("phone", "020 7946 0958", "GB") == "+442079460958"
    assert cleaned("phone", "02 1234 5678", "IT") == "+390212345678"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("stored", [None, "", " ", "N/A", "null", "-", "Unknown"])
def test_blanks_and_placeholders_are_no_value_of_any_kind(kind, stored):
    assert cleaned(kind, stored) is None


@pytest.mark.parametrize(
    ("kind", "stored"),
    [
        ("domain", "http://"),
        ("domain", "facebook.com"),
        ("domain", "business.site"),
        ("domain", "co.uk"),
        ("email", "test@test.com"),
        ("email", "not an address"),
        ("phone", "000-000-0000"),
        ("phone", "123-456-7890"),
        ("id", "0"),
        ("id", "000000000000000AAA"),
        ("company_name", "My Workspace"),
        ("person_name", "Permanently Deleted User"),
        ("date", "1900-01-01"),
    ],
)
def test_each_kind_knows_its_own_placeholders(kind, stored):
    assert cleaned(kind, stored) is None


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        ("company_name", "The Ossery Co., Ltd.", "OSSERY"),
        ("company_name", "Ossery S.A.B. de C.V.", "Ossery GmbH & Co. KG"),
        ("company_name", "OSSERY CORP /DE/", "Ossery (old)"),
        ("company_name", "Ossery Intl Svcs", "Ossery International Services"),
        ("company_name", "O. S. Sery, Inc.", "OS Sery"),
        ("company_name", "Ossery&#8217;s", "Ossery's"),
        ("company_name", "Ossery Fund II, L.P.", "Ossery Fund 2"),
        ("company_name", "株式会社白川", "白川"),
        ("company_name", "ООО «Берёзка»", "Березка"),
        ("person_name", "Roe, Dr. Ida", "IDA ROE"),
        ("person_name", "Søren O'Neil Jr.", "soren oneil"),
        ("email", "i.da+trial@googlemail.com", "ida@gmail.com"),
        ("street", "185 Berry Street, Suite 500", "185 berry st."),
        ("postcode", "02451-1234", "2451"),
        ("country", "United States of America", "usa"),
        ("number", "1,200.50", "1200.5"),
    ],
)
def test_spellings_of_one_value_compare_equal(kind, one, other):
    assert compared(kind, one) == compared(kind, other) is not None


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        ("company_name", "Ossery (UK)", "Ossery"),
        ("company_name", "青葉 Trading", "白川 Trading"),
        ("email", "i.da@ossery.com", "ida@ossery.com"),
        ("id", "007", "7"),
    ],
)
def test_different_values_stay_different(kind, one, other):
    assert compared(kind, one) != compared(kind, other)
