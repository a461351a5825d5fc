"""An attribute's kind says how it is cleaned and compared. Each public module here is one kind."""

from importlib import import_module

import polars as pl

from ukg.model.frames import on_distinct
from ukg.settings import KIND_NAMES

from ._kind import Kind, usable_text

KINDS: dict[str, Kind] = {name: import_module(f"{__name__}.{name}").KIND for name in KIND_NAMES}
TRANSFORMS = {name: kind.transform for name, kind in KINDS.items()}

__all__ = ["KINDS", "TRANSFORMS", "Kind", "clean", "form"]


def clean(kind: str, values: pl.Series, region: str) -> pl.Series:
    """The values as ukg shows them; null where one is blank or a placeholder."""
    return on_distinct(values, lambda distinct: KINDS[kind].clean(usable_text(distinct), region))


def form(kind: str, values: pl.Series) -> pl.Series:
    """Cleaned values in the form in which they are compared."""
    return on_distinct(values, KINDS[kind].form) if values.count() else values
