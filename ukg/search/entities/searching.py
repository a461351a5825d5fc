"""From any text to the entities that hold it, or something like it."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from ukg.store import Graph
from ukg.system.database import sql_text

from .folded import fold, joined_values, values_with

NAMES = ("company_name", "person_name")
MOST_WORDS = 10
RECORDS_PER_ENTITY = 10  # how many records a search reads for each entity that it may list
# A person's name holds the first two, and the third would list a company's staff beside it.
UNSEARCHED = {"person": ("first_name", "last_name", "company")}
SHORTEST_WITH_TYPO = 4
PHONE = r"(?i)(?:tel:)?([+(\d][\d\s().\-–/]{5,}\d)(?:\W*(?:x|ext\w*|#)\W*\d+)?"


def search(graph: Graph, text: str, types: list[str], limit: int) -> list[int]:
    """The best entities first."""
    for records in filter(None, _attempts(graph, text, types, limit * RECORDS_PER_ENTITY)):
        if entities := entities_of(graph, records):
            return entities[:limit]
    return []


def _attempts(graph: Graph, text: str, types: list[str], limit: int) -> Iterator[list[int]]:
    """Records. The likeliest columns are read first, and the others only if that finds nothing."""
    needle = re.sub(r"^(https?://)?(www\.)?|/$", "", text.lower()) or text
    in_values = partial(_with_text, graph, needle, types, limit)
    with_id = partial(_with_id, graph, text, types, limit)
    if phone := re.fullmatch(PHONE, text):
        yield with_id() if text.isdigit() else []
        yield _with_phone(graph, phone[1], types, limit)
    if "@" in text and "/" not in text:
        yield in_values("email")
    elif " " in text:
        yield in_values(*NAMES)
    elif "." in needle:
        is_address = "/" in needle or "?" in needle or needle.count(".") > 1
        yield _with_text(graph, _domain_of(graph, text) or needle, types, limit, "domain") if is_address else []
        yield in_values("domain")
        yield in_values(*NAMES, "email")
    elif len(text) < 8:  # a short ID may be a name as well, such as "3M"
        yield with_id() + of_activity(graph, text, types) + in_values(*NAMES, "domain")
    else:
        yield with_id()
        yield in_values(*NAMES, "domain")
    yield of_activity(graph, text, types) if " " not in text else []
    yield _with_typo(graph, needle, types, limit)
    yield with_id() if re.search("[ .@]", text) else []
    yield _with_words(graph, needle, types, limit)


def _domain_of(graph: Graph, address: str) -> str | None:
    import polars as pl

    from ukg.model import kinds

    return kinds.clean("domain", pl.Series([address]), graph.settings.region).to_list()[0] or None


def spellings_of(source_id: str) -> list[str]:
    """The ID, and its long form if it could be a short Salesforce one."""
    if not re.fullmatch(r"[0-9]{2}[0-9A-Za-z]{13}", source_id):
        return [source_id]
    import polars as pl

    from ukg.connectors import long_ids

    return [source_id, pl.select(long_ids(pl.lit(source_id))).item()]


def _with_id(graph: Graph, text: str, types: list[str], limit: int) -> list[int]:
    spellings = spellings_of(text)
    rows = graph.fetch(sql_text("entities/with_id"), short=spellings[0], long=spellings[-1], types=types, limit=limit)
    return [row["record"] for row in rows]


def of_activity(graph: Graph, text: str, types: list[str], source: str | None = None) -> list[int]:
    """A record of the company, and one of the person, of each activity with this ID."""
    ids = spellings_of(text.removeprefix("#"))
    return [row["record"] for row in graph.fetch(sql_text("entities/of_activity"), ids=ids, source=source, types=types)]


def _attributes(graph: Graph, types: Iterable[str], *kinds: str) -> list[str]:
    return list(
        dict.fromkeys(
            attribute
            for name in types
            for attribute, kind in graph.settings.entities[name].attributes.items()
            if kind in kinds and attribute not in UNSEARCHED.get(name, ())
        )
    )


def _with_text(graph: Graph, text: str, types: list[str], limit: int, *kinds: str) -> list[int]:
    if not (attributes := _attributes(graph, types, *kinds)) or not (text := fold(graph, text)):
        return []
    stated = values_with(graph, attributes, _literally(text))
    found = graph.fetch(
        sql_text("entities/with_text"), stated=stated, text=text, attributes=attributes, types=types, limit=limit
    )
    return [row["record"] for row in found]


def _with_phone(graph: Graph, number: str, types: list[str], limit: int) -> list[int]:
    """By its last digits, which are the same with and without a prefix."""
    digits = re.sub(r"\D", "", number.replace("(0)", "")).lstrip("0")[-9:]
    return _with_text(graph, digits, types, limit, "phone") if len(digits) >= 7 else []


def _with_typo(graph: Graph, text: str, types: list[str], limit: int) -> list[int]:
    """One typo spoils at most one half of a text, so only the names that hold a half are measured."""
    if not SHORTEST_WITH_TYPO <= len(text) <= 100 or "@" in text or not (names := _attributes(graph, types, *NAMES)):
        return []
    text = fold(graph, text)
    middle = len(text) // 2
    start, rest = _literally(text[:middle]), _literally(text[middle + 1 :])
    near = values_with(graph, names, f"^(?:{start}|.{{{max(middle - 1, 0)},{middle + 3}}}{rest})")
    found = graph.fetch(
        sql_text("entities/with_typo"), near=near, text=text, attributes=names, types=types, limit=limit
    )
    return [row["record"] for row in found]


def _with_words(graph: Graph, text: str, types: list[str], limit: int) -> list[int]:
    """Each word in any telling value of a record, in any order. The shortest records come first."""
    import polars as pl

    rules = graph.settings.entities
    telling = [name for each in rules.values() for name in each.telling_attributes]
    if not (words := fold(graph, text).split()[:MOST_WORDS]):
        return []
    found = joined_values(graph, list(dict.fromkeys([*telling, *_attributes(graph, rules, "phone", "id")])))
    value = pl.col("value")
    for word in sorted(words, key=len, reverse=True):  # the longest leaves the fewest
        found = found.filter(value.str.contains(word, literal=True))
    found = found.filter(pl.col("entity_type").is_in(types))
    return found.sort(value.str.len_chars(), "record")["record"].head(limit).to_list()


def _literally(text: str) -> str:
    import polars as pl

    return pl.escape_regex(text)


def entities_of(graph: Graph, records: list[int]) -> list[int]:
    """In the order of the records."""
    # Not `is_among`, whose cost grows with the list, and which saves nothing on so narrow a table.
    sql = "select record, entity from state.members where record in (select unnest($records::bigint[]))"
    entity_of = {row["record"]: row["entity"] for row in graph.fetch(sql, records=records)}
    return list(dict.fromkeys(entity_of[record] for record in records if record in entity_of))
