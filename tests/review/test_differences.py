import pytest

from ukg.review.differences import differences, rows_of
from ukg.settings.entities import BUILT_IN


@pytest.mark.parametrize(
    ("text", "other", "marked"),
    [
        ("dan.lee@larkfen.com", "don.lee@larkfen.com", ["a"]),
        ("gregory@larkfen.com", "gmerward@larkfen.com", ["gregory"]),
        ("Tarnwick LLC", "TARNWICK", [" LLC"]),
        ("İzmir Gıda", "İzmir Gida", ["ı"]),
        ("TX", "CA", ["TX"]),
    ],
)
def test_typos_are_marked_by_letter_and_the_rest_by_word(text, other, marked):
    pieces = differences(text, other)
    assert "".join(piece for piece, _ in pieces) == text
    assert [piece for piece, differs in pieces if differs] == marked


def test_two_spellings_of_one_value_agree_and_an_address_is_one_row():
    blank = {attribute: [] for attribute in BUILT_IN["company"]}
    left = blank | {"name": ["Tarnwick Inc"], "city": ["Austin"], "country": ["US"]}
    right = blank | {"name": ["Tarnwick LLC"], "country": ["United States"]}
    rows = rows_of("company", BUILT_IN["company"], [left, right])
    assert {name: row[0].standing for name, row in rows.items()} == {"name": "differs", "address": "same"}
    assert "".join(piece for piece, _ in rows["address"][0].main) == "Austin, US"
