"""The body of a request, checked against an entity type."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from math import isfinite
from typing import Any

from ukg.settings.base import nearest

from .index import Index
from .likeness import MAX_EDITS
from .refusals import BadRequest

MAX_VALUES = 1000
MAX_LENGTH = 2000
DATE_LETTERS = {
    "yyyy": "%Y", "uuuu": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d",
    "HH": "%H", "mm": "%M", "ss": "%S", "SSS": "%f", "Z": "%z", "ZZ": "%z", "X": "%z", "XXX": "%z",
}  # fmt: skip


@dataclass(frozen=True)
class Given:
    values: list[str]
    params: dict[str, Any]

    @property
    def fuzziness(self) -> int | None:
        """None leaves it to the name's length."""
        fuzziness = str(self.params.get("fuzziness", "auto"))
        return int(fuzziness) if fuzziness.isdigit() else None


@dataclass(frozen=True)
class Scope:
    attributes: dict[str, Given]
    indices: list[str]
    resolvers: list[str]


@dataclass(frozen=True)
class Request:
    attributes: dict[str, Given]
    terms: list[str]
    ids: dict[str, list[str]]
    include: Scope
    exclude: Scope


def parse_json(text: str | bytes) -> Any:
    if not text.strip():
        raise BadRequest("The request has no body. Send JSON with `attributes`, `terms` or `ids`.")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise BadRequest(f"The request is not JSON: {error}.") from None
    except (ValueError, RecursionError):
        raise BadRequest("The request is not UTF-8 JSON of a reasonable depth and size.") from None


def parse_request(body: object, index: Index) -> Request:
    if isinstance(body, Mapping) and "model" in body:
        raise BadRequest("A request takes no `model`. Entity types and their resolvers are set in ukg.yaml.")
    parts = _object(body, "the request", ("attributes", "terms", "ids", "scope"))
    scope = _object(parts.get("scope"), "scope", ("include", "exclude"))
    ids = _object(parts.get("ids"), "ids", [*index.namespaces, "rox_id"])
    request = Request(
        _attributes(parts.get("attributes"), "attributes", index),
        [term for term in _texts(parts.get("terms"), "terms") if term.strip()],
        {name: _texts(values, f"ids.{name}") for name, values in ids.items()},
        *(_scope(scope.get(side), f"scope.{side}", index) for side in ("include", "exclude")),
    )
    for name, values in request.ids.items():
        if not all(value.strip() for value in values):
            raise BadRequest(f"`ids.{name}` holds a blank ID.")
    asked = [request.terms, *request.ids.values(), *(given.values for given in request.attributes.values())]
    if not any(asked):
        raise BadRequest("The request holds nothing to look up. Give `attributes`, `terms` or `ids`.")
    return request


def _object(given: object, place: str, keys: Collection[str] | None = None) -> Mapping[str, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise BadRequest(f"Expected an object as `{place}`.")
    _require_known(given, place, keys if keys is not None else given)
    return given


def _require_known(names: Collection[Any], place: str, known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise BadRequest(f"Unknown name `{str(name)[:80]}` in `{place}`. {nearest(str(name)[:80], known)}")


def _texts(given: object, place: str) -> list[str]:
    """One value, or an array of them."""
    values = given if isinstance(given, list | tuple) else [given]
    if len(values) > MAX_VALUES:
        raise BadRequest(f"`{place}` holds over {MAX_VALUES} values. Look separate entities up in bulk.")
    return list(dict.fromkeys(_text(value, place) for value in values if value is not None))


def _text(value: object, place: str) -> str:
    if not isinstance(value, str | int | float | date) or isinstance(value, float) and not isfinite(value):
        raise BadRequest(f"`{place}` must hold text, numbers or booleans.")
    text = json.dumps(value) if isinstance(value, bool) else str(value)
    if len(text) > MAX_LENGTH:
        raise BadRequest(f"`{place}` holds a value of over {MAX_LENGTH} characters.")
    if re.search("[\ud800-\udfff]", text):
        raise BadRequest(f"`{place}` holds text that is not valid Unicode.")
    return text


def _attributes(given: object, place: str, index: Index) -> dict[str, Given]:
    attributes = {}
    for name, values in _object(given, place, index.fields).items():
        here = f"{place}.{name}"
        parts = _object(values, here, ("values", "params")) if isinstance(values, Mapping) else {"values": values}
        params = dict(_object(parts.get("params"), f"{here}.params", ("format", "fuzziness")))
        params = {key: _text(value, f"{here}.params.{key}") for key, value in params.items()}
        if params.get("fuzziness", "auto").lower() not in ("auto", *map(str, range(MAX_EDITS + 1))):
            raise BadRequest(f"`{here}.params.fuzziness` must be auto, or from 0 to {MAX_EDITS}.")
        texts = _texts(parts.get("values"), here)
        if "format" in params and index.fields[name].kind == "date":
            texts = [_date(text, params["format"], here) for text in texts]
        attributes[name] = Given(texts, params)
    return attributes


def _date(text: str, pattern: str, place: str) -> str:
    """`pattern` is written as for Elasticsearch: dd/MM/yyyy."""

    def translate(part: re.Match[str]) -> str:
        return DATE_LETTERS[part[0]] if part[2] else (part[1] or part[0]).replace("%", "%%")

    try:
        if pattern in ("epoch_second", "epoch_millis"):
            seconds = float(text) / (1000 if pattern == "epoch_millis" else 1)
            return datetime.fromtimestamp(seconds, UTC).date().isoformat()
        return datetime.strptime(text, re.sub(r"'([^']*)'|([A-Za-z])\2*|%", translate, pattern)).date().isoformat()
    except (KeyError, ValueError, OverflowError, OSError, re.error):
        raise BadRequest(
            f"`{place}` holds `{text[:80]}`, which is no date in the format `{pattern[:80]}`. "
            "Give a format such as dd/MM/yyyy, or an ISO date without one."
        ) from None


def _scope(given: object, place: str, index: Index) -> Scope:
    parts = _object(given, place, ("attributes", "indices", "resolvers"))
    indices, resolvers = (_texts(parts.get(name), f"{place}.{name}") for name in ("indices", "resolvers"))
    _require_known(indices, f"{place}.indices", index.settings.sources)
    _require_known(resolvers, f"{place}.resolvers", [resolver.name for resolver in index.resolvers])
    return Scope(_attributes(parts.get("attributes"), f"{place}.attributes", index), indices, resolvers)
