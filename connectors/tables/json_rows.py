"""JSON lines, arrays and saved API pages. No value passes through a float or a guessed type."""

import io
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from typing import IO, Any

import duckdb
import polars as pl

from ukg.errors import UkgError
from ukg.system.batches import in_threads
from ukg.system.database import select

from .batch import FILE, LINE, MAX_LINE, Wanted, as_list, clean_batch, key, stack
from .json_paths import Path, dotted, has_wildcard, literal, wanted_paths
from .json_repeats import DECODER, check_repeats
from .json_shapes import TOO_DEEP, shapes_of

BLOCK = 1_000_000  # characters
BLOCKS_IN_BATCH = 16

# An object or array, as DuckDB writes one where text was expected.
CONTAINER = r'(?s)^(\{(".*)?\}|\[(["{\[].*|(null|true|false|[-+.0-9eE]+)(,.*)?)?\])$'
SPACE = re.compile(r"\s*")


def read_json(text: IO[str], file: str, wanted: Wanted) -> Iterator[pl.DataFrame]:
    block = _next_block(text, file)
    if _is_one_record_a_line(block, wanted):
        blocks = _line_blocks(block, text, file)
    else:
        blocks = _dumped(_records_of_documents(block + text.read(), file, wanted))
    found: set[str] = set()
    first = None
    for line, batch in in_threads(lambda lines: (lines["json"].first(), _to_batch(lines, file, wanted)), blocks):
        first = first or line
        found.update(batch.columns)
        yield batch
    if first:
        wanted.check_identified(found, re.findall(r'"([^"]*)"\s*:', str(first)), file)
        for name in wanted.required:
            if key(name) not in found:
                wanted.note(f"no record of {file} has `{name}`, which ukg.yaml names.")


def read_objects(objects: Sequence[Any], place: str, wanted: Wanted) -> pl.DataFrame:
    """Parsed JSON as one batch, in which LINE counts the objects."""
    return read_lines([_dump(item) for item in objects], place, wanted)


def read_lines(texts: Sequence[str], place: str, wanted: Wanted, first_line: int = 1) -> pl.DataFrame:
    lines = pl.Series("json", texts, pl.String).to_frame().with_row_index(LINE, first_line)
    return _to_batch(lines, place, wanted)


def _dump(item: Any) -> str:
    # Half a surrogate pair, left by a cut in the middle of an emoji, becomes a question mark.
    return json.dumps(item, ensure_ascii=False, default=str).encode(errors="replace").decode()


def _next_block(text: IO[str], file: str) -> str:
    block, rest = text.read(BLOCK), text.readline(MAX_LINE)
    if len(rest) == MAX_LINE:
        raise UkgError(f"{file} has a line of over {MAX_LINE:,} characters. Save it with one record a line.")
    # Files that were joined keep their byte-order marks.
    return (block + rest).replace("\ufeff", "")


def _is_one_record_a_line(block: str, wanted: Wanted) -> bool:
    first = re.match(r"\s*(\{.*)", block)
    try:
        return first is not None and _page_records(json.loads(first[1]), wanted) is None
    except (ValueError, RecursionError):
        return False


def _page_records(document: Any, wanted: Wanted) -> list[Any] | None:
    """The records of an array, or of an API page: an object with no ID that holds one array of objects."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else None
    if any(key(name).startswith(key(field)) for name in wanted.identifying for field in document):
        return None
    arrays = [v for _, v in document.items() if isinstance(v, list) and all(isinstance(i, dict) for i in v)]
    arrays = [array for array in arrays if array] or arrays[:1]
    return arrays[0] if len(arrays) == 1 else None


def _line_blocks(block: str, text: IO[str], file: str) -> Iterator[pl.DataFrame]:
    line = 1
    while block:
        parts: list[pl.DataFrame] = []
        while block and len(parts) < BLOCKS_IN_BATCH:
            parts.append(pl.read_lines(io.BytesIO(block.encode()), name="json"))
            block = _next_block(text, file)
        lines = pl.concat(parts).with_row_index(LINE, line).with_columns(pl.col("json").str.strip_chars())
        yield lines.filter(pl.col("json") != "")
        line += len(lines)


def _records_of_documents(text: str, file: str, wanted: Wanted) -> Iterator[tuple[int, Any]]:
    """Each record with the line on which its document starts, counting on from there."""
    position, line, counted = 0, 1, 0
    while (position := SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, position), position
        try:
            document, position = DECODER.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise _not_json(file, getattr(error, "lineno", line), error) from None
        records = _page_records(document, wanted)
        yield from [(line, document)] if records is None else enumerate(records, line)


def _dumped(records: Iterator[tuple[int, Any]]) -> Iterator[pl.DataFrame]:
    while rows := [(line, _dump(record)) for line, record in itertools.islice(records, 100_000)]:
        yield pl.DataFrame(rows, schema={LINE: pl.Int64, "json": pl.String}, orient="row")


def _not_json(file: str, line: int, error: Exception) -> UkgError:
    if isinstance(error, RecursionError):
        return UkgError(f"{file}, line {line}: {TOO_DEEP}")
    cause = getattr(error, "msg", "a number is too long").removesuffix(" at").removesuffix(" starting")
    return UkgError(f"{file}, line {line}: this is not valid JSON ({cause}). Mend it, or export it again.")


def _to_batch(lines: pl.DataFrame, file: str, wanted: Wanted) -> pl.DataFrame:
    return unpacked(_parsed(lines, file, wanted), file, wanted)


def unpacked(batch: pl.DataFrame, file: str, wanted: Wanted) -> pl.DataFrame:
    """With what is wanted of the columns that hold JSON as text."""
    for name in sorted(wanted.containers):
        if batch.schema.get(name) != pl.String:
            continue
        is_object = pl.col(name).str.starts_with("{")
        if batch.select(is_object.any()).item():
            text = pl.when(is_object).then(name).otherwise(pl.lit("null"))
            lines = batch.select(LINE, json=pl.lit(f'{{"{name}":') + text + pl.lit("}"))
            inner = _parsed(lines, file, wanted).drop(FILE, LINE, name, strict=False)
            both = stack([batch, inner])  # makes a column's type the same in the two
            batch, inner = both.head(len(batch)), both.tail(len(batch)).select(inner.columns)
            batch = batch.with_columns(pl.coalesce(column.name, column) for column in inner)
    return wanted.unwrapped(batch.drop(wanted.containers - set(map(key, wanted.names)), strict=False))


def _parsed(lines: pl.DataFrame, file: str, wanted: Wanted) -> pl.DataFrame:
    try:
        return clean_batch(_extract(lines, file, wanted), file)
    except duckdb.InvalidInputException:
        return clean_batch(_extract(_reparsed(lines, file), file, wanted), file)


def _reparsed(lines: pl.DataFrame, file: str) -> pl.DataFrame:
    """Python's parser names the faulty line, and accepts half a surrogate pair."""
    dumped = []
    for line, text in lines.select(LINE, "json").iter_rows():
        try:
            dumped.append(_dump(DECODER.decode(text)))
        except (ValueError, RecursionError) as error:
            raise _not_json(file, line, error) from None
    return lines.with_columns(json=pl.Series(dumped))


def _extract(lines: pl.DataFrame, file: str, wanted: Wanted) -> pl.DataFrame:
    if len(invalid := lines.filter(~pl.col("json").str.starts_with("{"))):
        raise UkgError(f"{file}, line {invalid[LINE][0]}: expected a record, as a JSON object in braces.")
    shapes, suspects = shapes_of(lines, file)
    types = wanted_paths(shapes, wanted)
    if not wanted.allows_repeats:
        check_repeats(suspects, types, file)
    # Where two keys are one name, the spelling that was asked for comes first.
    paths = sorted(types, key=lambda path: (dotted(path) not in wanted.names, str(path)))
    if not paths:
        return lines.select(LINE)
    values = _at_paths("json_extract_string", paths, lines)
    has_nul = lines["json"].str.contains(r"\u0000", literal=True).any()
    columns: dict[str, list[pl.Expr]] = {}
    listed = {key(dotted(path)) for path in paths if has_wildcard(path)}
    for path, column in zip(paths, map(pl.col, values.columns), strict=True):
        name = key(dotted(path))
        value: pl.Expr
        if has_wildcard(path):
            value = pl.when(column.list.len() > 0).then(column.list.eval(_scalar(pl.element(), types[path], has_nul)))
        else:
            value = _scalar(column, types[path], has_nul)
            value = as_list(value) if name in listed else value
        columns.setdefault(name, []).append(value)
    merged = values.select(pl.coalesce(spellings).alias(name) for name, spellings in columns.items())
    return merged.with_columns(lines[LINE], **_nulls(lines, types, wanted))


def _at_paths(function: str, paths: list[Path], lines: pl.DataFrame) -> pl.DataFrame:
    """A column for each path. One call parses a line once for all of them, but a wildcard needs its own."""
    single = [path for path in paths if not has_wildcard(path)]
    together = f"{function}(json, [{', '.join(map(literal, single))}])"
    selected = (
        f"{function}(json, {literal(path)})" if has_wildcard(path) else f"{together}[{single.index(path) + 1}]"
        for path in paths
    )
    return select(f"select {', '.join(f'{sql} as v{at}' for at, sql in enumerate(selected))} from rows", rows=lines)


def _nulls(lines: pl.DataFrame, types: dict[Path, set[str]], wanted: Wanted) -> dict[str, pl.Series]:
    """A null at the top level is left out: that is how a table's blank cell is saved as JSON."""
    nested = (path for path in types if len(path) > 1 and not has_wildcard(path) and types[path] & {"NULL", "JSON"})
    paths = [path for path in nested if key(dotted(path)) in wanted.nullable]
    nulls: dict[str, pl.Series] = {}
    for path, kinds in zip(paths, _at_paths("json_type", paths, lines) if paths else (), strict=True):
        name = null_column(dotted(path))
        nulls[name] = kinds.eq_missing("NULL") | nulls.get(name, False)
    return nulls


def null_column(name: str) -> str:
    """A batch's column that is true where one of `Wanted.nullable` was sent as null. It may be absent."""
    return f"@null:{key(name)}"


def _scalar(text: pl.Expr, types: set[str], has_nul: bool) -> pl.Expr:
    if has_nul:
        text = text.str.replace_all("\x00", "", literal=True)
    if "DOUBLE" in types:  # A tool that held whole numbers as floats wrote 7 as 7.0.
        text = text.str.replace(r"^(-?\d{1,15})\.0$", "${1}").replace(["NaN", "Infinity", "-Infinity"], None)
    return pl.when(~text.str.contains(CONTAINER)).then(text) if "JSON" in types else text
