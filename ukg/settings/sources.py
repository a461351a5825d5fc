"""Sources: where records come from, and which columns hold what."""

from typing import Literal

from .base import Name, Section


class Columns(Section):
    fields: dict[str, str] = {}
    ids: dict[Name, str] = {}
    exclude: dict[str, list[str]] = {}


class Source(Columns):
    type: Literal["salesforce", "zendesk", "usage", "file"]
    path: str | None = None
    encoding: str | None = None
    objects: dict[str, Columns] = {}
    entity: str | None = None
    id: str = "id"
    unique: bool = False
    reference: bool = False

    @property
    def is_unique(self) -> bool:
        return self.unique or self.reference
