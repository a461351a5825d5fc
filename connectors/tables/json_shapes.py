"""Which keys a batch of JSON lines has, and what types their values have."""

import itertools
import json
import re
from typing import Any

import polars as pl

from ukg.errors import UkgError
from ukg.store import select

from .batch import LINE, MAX_NESTING

TOO_DEEP = f"values are nested over {MAX_NESTING} deep, which no real export does."
SAMPLE = 1000
PATTERN_SIZE = 20_000  # characters
STRING = r'"(?:[^"\\]|\\.)*"'
SCALARS = {"VARCHAR": STRING, "BOOLEAN": "(?:true|false)", "UBIGINT": "[0-9]+", "DOUBLE": "[-+.0-9eE]+"}


def shapes_of(lines: pl.DataFrame, file: str) -> list[Any]:
    """Each distinct line with its values replaced by the names of their types."""
    if len(lines) < 4 * SAMPLE:
        return _parsed_shapes(lines, file)
    # Matching a line against the common shapes takes a quarter of the time that parsing it does.
    common = _parsed_shapes(lines.gather_every(len(lines) // SAMPLE), file)
    patterns = list(dict.fromkeys(map(_pattern, common)))
    sizes = itertools.accumulate(map(len, patterns))
    known = "|".join(pattern for pattern, size in zip(patterns, sizes, strict=True) if size < PATTERN_SIZE)
    try:
        others = lines.filter(~pl.col("json").str.contains(f"^(?:{known})$"))
    except pl.exceptions.ComputeError:  # too deep or large for a regular expression
        others = lines
    return common + _parsed_shapes(others, file)


def _parsed_shapes(lines: pl.DataFrame, file: str) -> list[Any]:
    """The most frequent first."""
    _check_nesting(lines, file)
    sql = "select json_structure(json) as shape from rows group by all order by count(*) desc"
    return [json.loads(shape) for shape in select(sql, lines.select("json"))["shape"]]


def _pattern(shape: Any) -> str:
    if isinstance(shape, dict):
        keys = (re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", json.dumps(key)) for key in shape)
        fields = (f"{key}: ?{_pattern(inner)}" for key, inner in zip(keys, shape.values(), strict=True))
        return r"\{" + ", ?".join(fields) + r"\}"
    if isinstance(shape, list):
        return rf"\[(?:{_pattern(shape[0])},? ?)*\]"
    return SCALARS.get(shape, "null")


def _check_nesting(lines: pl.DataFrame, file: str) -> None:
    text = pl.col("json")
    suspects = lines.filter(
        text.str.count_matches("{", literal=True) + text.str.count_matches("[", literal=True) > MAX_NESTING
    )
    brackets = text.str.replace_all(rf'{STRING}|[^\[\]{{}}"]+', "")
    for line, nesting in suspects.select(LINE, brackets).iter_rows():
        depths = itertools.accumulate((bracket in "[{") - (bracket in "]}") for bracket in nesting)
        if any(depth > MAX_NESTING for depth in depths):
            raise UkgError(f"{file}, line {line}: {TOO_DEEP}")
