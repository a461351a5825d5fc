"""A key that an object has twice. Parsers differ on which value counts, so ukg takes neither."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from ukg.errors import UkgError
from ukg.system.database import select

from .batch import LINE
from .json_paths import EACH_KEY, Path, dotted, has_wildcard, literal


class _Repeating(dict[str, Any]):
    """An object that `json.dumps` writes with all its pairs again."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self._pairs = pairs

    def items(self) -> Any:
        return self._pairs


def _as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    plain = dict(pairs)
    return plain if len(plain) == len(pairs) else _Repeating(pairs)


DECODER = json.JSONDecoder(object_pairs_hook=_as_object)  # loses no repeated key


def check_repeats(lines: pl.DataFrame, paths: Iterable[Path], file: str) -> None:
    """Refuse two different values for one of these paths, or for an object on the way to one."""
    read = {path[:length] for path in paths for length in range(1, len(path) + 1)}
    if not read or lines.is_empty():
        return
    for line, text in _with_repeats(lines, {path[:-1] for path in read if path[-1]}).select(LINE, "json").iter_rows():
        try:
            record = DECODER.decode(text)
        except ValueError:  # DuckDB reads a little more than JSON, such as a comma before a brace.
            raise UkgError(f"{file}, line {line}: this is not valid JSON. Mend it, or export it again.") from None
        for path in _repeated(record, (), read):
            raise UkgError(
                f"{file}, line {line}: the key `{dotted(path)}` is given twice, with different values. Remove one."
            )


def _with_repeats(lines: pl.DataFrame, objects: set[Path]) -> pl.DataFrame:
    """The lines in which one of these objects has any key twice."""
    # One call parses a line once for all its paths. Those with a wildcard need a call each.
    plain = ", ".join(literal(path) for path in objects if not has_wildcard(path))
    calls = (f"json_keys(json, {paths})" for paths in [f"[{plain}]", *map(literal, filter(has_wildcard, objects))])
    counts = (f"list_max([len(keys) - list_unique(keys) for keys in {call}])" for call in calls)
    return lines.filter(
        select(f"select greatest({', '.join(counts)}) > 0 from rows", rows=lines.select("json")).to_series()
    )


def _repeated(value: Any, path: Path, read: set[Path]) -> Iterator[Path]:
    if isinstance(value, list) and (*path, None) in read:
        for item in value:
            yield from _repeated(item, (*path, None), read)
    elif isinstance(value, dict):
        first: dict[str, Any] = {}
        for field, inner in value.items():
            for step in read & {(*path, field), (*path, EACH_KEY)}:
                if json.dumps(inner) != json.dumps(first.setdefault(field, inner)):
                    yield step
                yield from _repeated(inner, step, read)
