"""zentity's URL parameters."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from ukg.settings.base import nearest

from .refusals import BadRequest

SECONDS = {"nanos": 1e-9, "micros": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600, "d": 86400}
PARTIAL_RESULTS = "search.allow_partial_search_results"
# They tune a cluster's shards and caches, so here they are checked and change nothing.
CLUSTER_SETTINGS: dict[str, object] = {
    "search.batched_reduce_size": 0,
    "search.max_concurrent_shard_requests": 0,
    "search.pre_filter_shard_size": 0,
    "search.preference": "",
    "search.request_cache": True,
}
MAX_DOCS = 10_000


@dataclass(frozen=True)
class Switches:
    _attributes: bool = True
    _explanation: bool = False
    _score: bool = False
    _seq_no_primary_term: bool = False
    _source: bool = True
    _version: bool = False
    error_trace: bool = True
    hits: bool = True
    pretty: bool = False
    profile: bool = False
    queries: bool = False
    max_hops: int = 100  # negative: no limit
    max_docs_per_query: int = 1000
    max_time_per_query: float = 10.0
    allow_partial_results: bool = True
    entities: bool = True
    wait: bool = False  # for the index of the latest graph

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Switches":
        """From text, as in a URL, or from JSON's own types."""
        defaults = {field.name: field.default for field in fields(cls)} | CLUSTER_SETTINGS
        defaults[PARTIAL_RESULTS] = defaults.pop("allow_partial_results")
        values = {}
        for name, value in given.items():
            if name not in defaults:
                raise BadRequest(f"There is no parameter `{name[:80]}`. {nearest(name[:80], defaults)}")
            values[name] = _parse(name, value, defaults[name])
        values["allow_partial_results"] = values.pop(PARTIAL_RESULTS, True)
        switches = cls(**{name: value for name, value in values.items() if name not in CLUSTER_SETTINGS})
        if not 0 <= switches.max_docs_per_query <= MAX_DOCS:
            raise BadRequest(f"`max_docs_per_query` must be from 0 to {MAX_DOCS}.")
        return switches


def _parse(name: str, value: object, default: object) -> Any:
    text = str(value).lower() if isinstance(value, bool | int | str) else "?"
    if isinstance(default, bool):
        if text not in ("", "true", "false"):
            raise BadRequest(f"`{name}` must be true or false.")
        return text != "false"
    if isinstance(default, int):
        if not re.fullmatch(r"-?[0-9]{1,10}", text):
            raise BadRequest(f"`{name}` must be a whole number.")
        return int(text)
    if isinstance(default, float):
        if not (time := re.fullmatch(rf"([0-9]{{1,12}})({'|'.join(SECONDS)})", text)):
            raise BadRequest(f"`{name}` must be a whole number with a unit, such as 500ms or 10s.")
        return int(time[1]) * SECONDS[time[2]]
    return text
