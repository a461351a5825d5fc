"""Names that are a typo or two of the keyboard apart."""

import re

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA

from .table import Numbers, numbers

MAX_EDITS = 2


def allowed_edits(form: str) -> int:
    return min(len(form.replace(" ", "")) // 5, MAX_EDITS)


def edits_between(one: str, other: str, allowed: int) -> int | None:
    """None if they are further apart than allowed. A different number is never a typo."""
    edits = OSA.distance(one, other, score_cutoff=allowed)
    return edits if edits <= allowed and re.findall(r"\d+", one) == re.findall(r"\d+", other) else None


class Letters:
    """Each name's length and set of letters. They rule out nearly all names, and never a near one."""

    def __init__(self, forms: pl.Series) -> None:
        self._lengths = forms.str.len_chars().cast(pl.Int32).to_numpy()
        bits = _bits(forms.str.join("").item())
        starts = self._lengths.cumsum() - self._lengths
        self._sets = np.bitwise_or.reduceat(bits, starts) if len(forms) else bits

    def possible(self, form: str, allowed: int, places: Numbers | None) -> Numbers:
        """One edit adds at most one letter to the set, and takes at most one away."""
        own = np.bitwise_or.reduce(_bits(form))
        sets = self._sets if places is None else self._sets[places]
        near = np.flatnonzero(np.bitwise_count(sets ^ own) <= 2 * allowed)
        near = near if places is None else places[near]
        sets = self._sets[near]
        changed = np.maximum(np.bitwise_count(sets & ~own), np.bitwise_count(own & ~sets))
        return numbers(near[(changed <= allowed) & (abs(self._lengths[near] - len(form)) <= allowed)])


def _bits(text: str) -> np.typing.NDArray[np.uint32]:
    return np.uint32(1) << (np.frombuffer(text.encode("utf-32-le"), np.uint32) & np.uint32(31))
