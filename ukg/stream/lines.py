"""Lines in and out: reading them as they arrive, finding the bad ones, and adding the answer."""

import io
import json
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import polars as pl

from ukg.connectors import Request, streamed_subjects
from ukg.errors import UkgError
from ukg.pipeline.streamed.log import JSON_TEXT

MAX_LINE_BYTES = 1_000_000
BATCH_LINES = 20_000
BATCH_BYTES = 32_000_000
SETTLE_SECONDS = 0.02  # for the lines that were sent together with the first
IDLE_SECONDS = 0.5
ACCEPTED = pl.Schema(
    {"line": pl.Int64}
    | dict.fromkeys(["json", "entity_type", "source_id"], pl.String)
    | dict.fromkeys(["is_deleted", "is_anonymous"], pl.Boolean)
)


@dataclass(frozen=True)
class Line:
    number: int
    content: bytes


@dataclass(frozen=True, order=True)
class Refusal:
    line: int
    problem: str


def numbered_lines(file: IO[bytes]) -> Iterator[Line]:
    """All but the blank ones. Of an oversized line, only enough is kept to tell that it is."""
    for number, content in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES + 1), b""), 1):
        rest = content
        while len(rest) > MAX_LINE_BYTES and not rest.endswith(b"\n"):
            rest = file.readline(MAX_LINE_BYTES + 1)
        if rest is not content or content.strip():
            yield Line(number, content.removesuffix(b"\n"))


class Arrivals:
    """Reads a file in the background, and stops reading while a whole batch is waiting."""

    def __init__(self, file: IO[bytes]) -> None:
        self.is_exhausted = False  # the last batch has been given
        self._waiting: list[Line] = []
        self._bytes = 0
        self._has_ended = False
        self._error: OSError | None = None
        self._changed = threading.Condition()
        # Python cannot exit while a thread is blocked in the buffer of standard input.
        own = io.BufferedReader(file.raw) if isinstance(file, io.BufferedReader) else file
        threading.Thread(target=self._read, args=[own], name="read lines", daemon=True).start()

    def __iter__(self) -> Iterator[list[Line]]:
        """Whatever has arrived since the last batch, and an empty batch now and then while nothing does."""
        while not self.is_exhausted:
            with self._changed:
                if not self._waiting:
                    self._changed.wait_for(lambda: self._waiting or self._has_ended, IDLE_SECONDS)
                    self._changed.wait_for(lambda: self._is_full() or self._has_ended, SETTLE_SECONDS)
                batch, self._waiting, self._bytes = self._waiting, [], 0
                self.is_exhausted = self._has_ended
                self._changed.notify_all()
            yield batch
        if self._error:
            raise self._error

    def _is_full(self) -> bool:
        return len(self._waiting) >= BATCH_LINES or self._bytes >= BATCH_BYTES

    def _read(self, file: IO[bytes]) -> None:
        try:
            for line in numbered_lines(file):
                with self._changed:
                    self._changed.wait_for(lambda: not self._is_full())
                    self._waiting.append(line)
                    self._bytes += len(line.content)
                    if len(self._waiting) == 1:
                        self._changed.notify_all()
        except OSError as error:
            self._error = error
        finally:
            with self._changed:
                self._has_ended = True
                self._changed.notify_all()


def accept(lines: list[Line], request: Request) -> tuple[pl.DataFrame, list[Refusal]]:
    """The good lines (line, json, entity_type, source_id, is_deleted), and why the others are not."""
    refusals: list[Refusal] = []
    texts = []
    for line in lines:
        try:
            texts.append((line.number, _object_text(line.content)))
        except UkgError as error:
            refusals.append(Refusal(line.number, str(error)))
    parsed = pl.DataFrame(texts, {"line": pl.Int64, "json": pl.String}, orient="row")
    rows = pl.concat([ACCEPTED.to_frame(), *_readable(parsed, request, refusals)])

    is_nameless = pl.col("source_id").is_null() & (pl.col("is_deleted") | ~pl.col("is_anonymous"))
    needed = "`userId` or `groupId`" if request.source.type == "usage" else f"`{request.source.id}`"
    refusals += (Refusal(line, f"it has no {needed}.") for line in rows.filter(is_nameless)["line"])
    return rows.filter(~is_nameless), sorted(refusals)


def with_answer(text: str, **answer: str | None) -> str:
    """A JSON object with more keys. The rest stays as it was written, so no number loses a digit."""
    if "NaN" in text or "Infinity" in text:  # Python writes these, but they are not JSON.
        text = re.sub(rf"({JSON_TEXT})|NaN|-?Infinity", lambda found: found[1] or "null", text)
    members = [text[1:-1].rstrip()]
    if any(f'"{key}"' in text for key in answer):
        members = [member for member in parts_of(text) if json.JSONDecoder().raw_decode(member)[0] not in answer]
    answered = "{" + ", ".join([*members, json.dumps(answer)[1:]])
    return re.sub(r"[\x7f-\x9f\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", answered)


def parts_of(text: str) -> Iterator[str]:
    """The members of a valid JSON object, or the items of an array, as they are written."""
    depth = start = 0
    for token in re.finditer(rf"{JSON_TEXT}|[][{{}},]", text):
        if depth == 1 and token[0] in ",]}" and (part := text[start : token.start()].strip()):
            yield part
        if depth == 0 or (depth == 1 and token[0] == ","):
            start = token.end()
        depth += (token[0] in "[{") - (token[0] in "]}")


def _object_text(content: bytes) -> str:
    if len(content) > MAX_LINE_BYTES:
        raise UkgError(f"it is longer than {MAX_LINE_BYTES:,} bytes.")
    try:
        text = content.decode("utf-8-sig").strip()
        is_object = isinstance(json.loads(text), dict)
    except UnicodeError:
        raise UkgError("it is not UTF-8.") from None
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too deep, or a number is too long").removesuffix(" at")
        raise UkgError(f"it is not valid JSON ({cause}).") from None
    if not is_object:
        raise UkgError("expected a record, as a JSON object in braces.")
    return text.replace("\r", " ")  # here it can only be spacing, and some readers end a line at it


def _readable(rows: pl.DataFrame, request: Request, refusals: list[Refusal]) -> Iterator[pl.DataFrame]:
    """A connector refuses a batch as a whole, so halve it until each bad line stands alone."""
    if rows.is_empty():
        return
    try:
        yield rows.hstack(streamed_subjects(rows["json"].to_list(), request))
    except UkgError as error:
        if not (place := re.match(r"the stream, line \d+: ", str(error))):
            raise  # the settings are at fault
        if len(rows) == 1:
            refusals.append(Refusal(rows["line"].item(), str(error)[place.end() :]))
        else:
            for half in (rows[: len(rows) // 2], rows[len(rows) // 2 :]):
                yield from _readable(half, request, refusals)
