"""Places in a line of JSON, and which of them are wanted."""

import re
from collections.abc import Iterable
from typing import Any

from .batch import Wanted, key

Path = tuple[str | None, ...]  # keys, with None for "each item of an array"
EACH_KEY = "*"  # in a path or a dotted name: each value of an object whose keys are data


def wanted_paths(shapes: Iterable[Any], wanted: Wanted) -> dict[Path, set[str]]:
    """Each with the types of its values."""
    keyed = {key(name.partition(f".{EACH_KEY}.")[0]) for name in wanted.names if f".{EACH_KEY}." in name}
    types: dict[Path, set[str]] = {}

    def visit(shape: Any, path: Path) -> None:
        name = key(dotted(path))
        if path and name in wanted.keys and not (name in wanted.containers and isinstance(shape, dict)):
            types.setdefault(path, set()).add(shape if isinstance(shape, str) else "JSON")
        if isinstance(shape, list):
            visit(shape[0], (*path, None))
        elif isinstance(shape, dict) and name in wanted.prefixes:
            for field, inner in shape.items():
                if name in keyed and path[-1:] != (EACH_KEY,) and isinstance(inner, dict):
                    visit(inner, (*path, EACH_KEY))
                elif field not in ("", EACH_KEY) and "\x00" not in field:
                    visit(inner, (*path, field))

    for shape in shapes:
        visit(shape, ())
    return types


def has_wildcard(path: Path) -> bool:
    return None in path or EACH_KEY in path


def dotted(path: Path) -> str:
    return ".".join(field for field in path if field is not None)


def literal(path: Path) -> str:
    """As DuckDB's functions take it."""
    wildcards: dict[str | None, str] = {None: "[*]", EACH_KEY: ".*"}
    steps = (wildcards.get(field) or '."' + re.sub(r'["\\]', r"\\\g<0>", str(field)) + '"' for field in path)
    return "'$" + "".join(steps).replace("'", "''") + "'"
