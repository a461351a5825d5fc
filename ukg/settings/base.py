import difflib
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, model_validator

# These names become tables, columns, labels and folders, so they are kept plain.
NAME = r"^[a-z][a-z0-9_]{0,39}$"
Name = Annotated[str, StringConstraints(pattern=NAME)]


def _currency_code(code: str) -> str:
    if not (len(code) == 3 and code.isascii() and code.isalpha()):
        raise ValueError(f"`{code}` is not a currency's three-letter code, such as USD or EUR.")
    return code.upper()


Currency = Annotated[str, AfterValidator(_currency_code)]


def nearest(word: str, choices: Iterable[str]) -> str:
    """A sentence that suggests what was meant by `word`."""
    choices = sorted(choices)
    close = difflib.get_close_matches(word, choices, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Choose from: {', '.join(choices)}."


class Section(BaseModel):
    """A part of the settings that refuses keys it does not know."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key `{key}`. {nearest(str(key), cls.model_fields)}")
        return {} if given is None else given
