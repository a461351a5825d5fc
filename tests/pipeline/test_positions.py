import random

import polars as pl
import pytest

from ukg.system.positions import Positions


@pytest.mark.parametrize("size", [0, 1, 2, 300, 20_000])
@pytest.mark.parametrize("step", [1, 2**32, 2**48, None], ids=["dense", "high", "highest", "hashes"])
def test_positions_agree_with_a_dictionary(size, step):
    dice = random.Random(size)
    numbers = [(number - size) * step % 2**64 - 2**63 if step else dice.getrandbits(63) for number in range(2 * size)]
    keys = dice.sample(numbers, size)
    values = [None, 0, -1, *dice.choices(numbers, k=2 * size)]
    places = {key: place for place, key in enumerate(keys)}
    found = Positions(pl.Series(keys, dtype=pl.Int64)).of(pl.Series(values, dtype=pl.Int64))
    assert found.to_list() == [places.get(value) for value in values]


def test_a_null_is_not_the_key_zero():
    assert Positions(pl.Series([5, 0])).of(pl.Series([None, 0])).to_list() == [None, 1]
