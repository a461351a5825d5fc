"""Which keys a batch of JSON lines has, and what types their values have."""

import itertools
import json
import re
from typing import Any

import polars as pl

from ukg.errors import UkgError
from ukg.system.database import select

from .batch import LINE, MAX_NESTING

TOO_DEEP = f"values are nested over {MAX_NESTING} deep, which no real export does."
SAMPLE = 1000
PATTERN_SIZE = 20_000  # characters
STRING = r'"(?:[^"\\]|\\.)*"'
SCALARS = {"VARCHAR": STRING, "BOOLEAN": "(?:true|false)", "UBIGINT": "[0-9]+", "DOUBLE": "[-+.0-9eE]+"}


def shapes_of(lines: pl.DataFrame, file: str) -> tuple[list[Any], pl.DataFrame]:
    """Each distinct line with its values replaced by the names of their types, and the lines that may repeat a key."""
    if len(lines) < 4 * SAMPLE:
        return _parsed_shapes(lines, file)
    # Matching a line against the common shapes takes a quarter of the time that parsing it does.
    common, _ = _parsed_shapes(lines.gather_every(len(lines) // SAMPLE), file)
    patterns = list(dict.fromkeys(map(_pattern, common)))
    sizes = itertools.accumulate(map(len, patterns))
    known = "|".join(pattern for pattern, size in zip(patterns, sizes, strict=True) if size < PATTERN_SIZE)
    try:
        others = lines.filter(~pl.col("json").str.contains(f"^(?:{known})$"))
    except pl.exceptions.ComputeError:  # too deep or large for a regular expression
        others = lines
    rare, suspects = _parsed_shapes(others, file)
    return common + rare, suspects


def _parsed_shapes(lines: pl.DataFrame, file: str) -> tuple[list[Any], pl.DataFrame]:
    """The most frequent first. A shape has each key once, so only a line with more keys can repeat one."""
    _check_nesting(lines, file)
    counted = lines.select("json", keys=_count_keys(pl.col("json")))
    shapes = select(
        "select json_structure(json) as shape, keys from rows group by all order by count(*) desc", rows=counted
    )
    doubtful = shapes.filter(pl.col("keys") != _count_keys(pl.col("shape")))["keys"]
    suspects = lines.filter(counted["keys"].is_in(doubtful.implode()))
    return [json.loads(shape) for shape in shapes["shape"].unique(maintain_order=True)], suspects


def _count_keys(text: pl.Expr) -> pl.Expr:
    """Too many if a value looks like one, and never too few."""
    spaced = pl.when(text.str.contains(r'"\s+:')).then(text).str.count_matches(r'"\s+:').fill_null(0)
    return text.str.count_matches('":', literal=True) + spaced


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
