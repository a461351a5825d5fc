"""What each vendor's writer does: it describes fields, reads some records by ID, and updates them.

Values are text here, with one spelling for each kind of field, and None for a blank.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from ukg.errors import UkgError

from .request import Request

if TYPE_CHECKING:
    from .http import Api

Kind = Literal["text", "number", "flag", "date", "time"]
Values = dict[str, str | None]  # by field
MOST_REJECTIONS = 2000  # calls in one run, spent on finding the rows for which whole batches are rejected
NUMBER = r"-?\d{1,30}(\.\d+)?"
SPELLINGS = {
    "number": NUMBER,
    "flag": "true|false",
    "date": r"\d{4}-\d\d-\d\d",
    "time": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z",
}
WORDING = {"number": "a number", "flag": "true or false", "date": "a date", "time": "a time"}


@dataclass(frozen=True)
class Field:
    kind: Kind = "text"
    decimals: int | None = None  # that a number keeps
    in_records_currency: bool = False  # the source reads a number as so much of each record's own currency

    def spelled(self, value: Any) -> str | None:
        """A value of the source's. What is not of this kind stays as it is."""
        if value is None or value == "":
            return None
        text = str(value).lower() if isinstance(value, bool) else str(value)
        with suppress(ValueError, ArithmeticError):
            if self.kind == "number" and re.fullmatch(rf"{NUMBER}([eE][-+]?\d\d?)?", text):
                return f"{Decimal(text).normalize() + 0:f}"
            if self.kind == "date":
                return datetime.fromisoformat(text).date().isoformat()
            if self.kind == "time":
                return utc(text).isoformat().replace("+00:00", "Z")
        return text

    def fitted(self, text: str | None) -> str | None:
        """A value of the graph's, as the field would hold it."""
        if text and self.kind == "number":
            text = text.replace(",", "") if re.fullmatch(r"-?\d{1,3}(,\d{3})+(\.\d+)?", text) else text
            with suppress(ArithmeticError):
                if self.decimals is not None:
                    text = str(Decimal(text).quantize(Decimal(10) ** -self.decimals, ROUND_HALF_UP))
        return self.spelled(text)

    def takes(self, text: str | None) -> bool:
        return text is None or self.kind == "text" or bool(re.fullmatch(SPELLINGS[self.kind], text, re.ASCII))

    def as_json(self, text: str | None) -> Any:
        if self.kind == "flag":  # a checkbox has no blank
            return text == "true"
        if self.kind == "number" and text is not None:
            return float(text) if "." in text else int(text)
        return text


@dataclass(frozen=True)
class Held:
    """What a record holds now."""

    updated_at: datetime
    values: Values


class Writer(ABC):
    """One source. It never creates, merges or deletes a record."""

    BATCH: ClassVar[int]  # records in one call

    def __init__(self, request: Request, *, is_dry: bool) -> None:
        from .http import Api  # httpx is slow to import

        self.request, self.is_dry = request, is_dry
        self.api = Api(request, self.sign_in, is_writing=True)
        self._rejections = 0

    @abstractmethod
    def sign_in(self, api: "Api") -> str: ...

    @abstractmethod
    def org(self) -> str:
        """As a pull's cursor has it."""

    @abstractmethod
    def describe(self, object: str) -> dict[str, Field]:
        """The fields that may be written."""

    @abstractmethod
    def read(self, object: str, fields: Mapping[str, Field], ids: Sequence[str]) -> dict[str, Held]:
        """By ID. A record that is gone is left out."""

    @abstractmethod
    def send(self, object: str, fields: Mapping[str, Field], rows: Mapping[str, Values]) -> dict[str, str]:
        """One batch. Gives why each refused row was refused, by ID."""

    def write(self, object: str, fields: Mapping[str, Field], rows: Mapping[str, Values]) -> dict[str, str]:
        """`send`, where one bad row does not keep the others of its batch out."""
        from .http import Refused

        try:
            return self.send(object, fields, rows) if rows else {}
        except Refused as refusal:
            if refusal.status not in (400, 409, 422):
                raise
            self._rejections += 1
            if self._rejections > MOST_REJECTIONS:
                raise UkgError(
                    f"{self.request.name}: so many rows of {object} are rejected that ukg stopped, to spare the API "
                    f"allowance. The next run goes on with the others. The last answer was {refusal.detail}."
                ) from None
            if len(rows) == 1:
                return dict.fromkeys(rows, refusal.detail)
        items, middle = list(rows.items()), len(rows) // 2
        return self.write(object, fields, dict(items[:middle])) | self.write(object, fields, dict(items[middle:]))


def utc(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
