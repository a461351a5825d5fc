"""The whole of `ukg.yaml`."""

from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from .base import Name, Section, nearest
from .entities import BUILT_IN, RESERVED_TYPES, EntityType
from .sources import Source


class Settings(Section):
    project: str | None = None
    region: str = "US"
    own_domains: list[str] = []
    sources: dict[Name, Source] = Field(min_length=1)
    entities: dict[Name, EntityType] = Field(default={}, validate_default=True)
    schedule: str | None = None

    def rank(self, source: str) -> int:
        """0 for the most trusted source."""
        return list(self.sources).index(source)

    @field_validator("entities", mode="before")
    @classmethod
    def add_built_in_types(cls, given: Any) -> Any:
        if not isinstance(given := given or {}, dict):
            return given
        # Companies come first, because matching people draws on their employers.
        entities = dict.fromkeys(BUILT_IN) | given
        for name, attributes in BUILT_IN.items():
            section = entities[name] or {}
            if isinstance(section, dict) and isinstance(added := section.get("attributes") or {}, dict):
                entities[name] = section | {"attributes": attributes | added}
        return entities

    @field_validator("region")
    @classmethod
    def check_region(cls, region: str) -> str:
        from phonenumbers import SUPPORTED_REGIONS

        if region.upper() not in SUPPORTED_REGIONS:
            raise ValueError(f"`{region}` is not a two-letter country code such as US, GB or DE.")
        return region.upper()

    @model_validator(mode="after")
    def check_references(self) -> Self:
        for name, entity_type in self.entities.items():
            if name in RESERVED_TYPES or name.endswith("_ids"):
                raise ValueError(f"entities.{name}: ukg uses this name itself. Call the type something else.")
            for attribute, rule in entity_type.survivorship.items():
                for source in rule if isinstance(rule, list) else ():
                    if source not in self.sources:
                        raise ValueError(
                            f"entities.{name}.survivorship.{attribute}: unknown source `{source}`. "
                            + nearest(source, self.sources)
                        )
        for name, settings in self.sources.items():
            if settings.entity and settings.entity not in self.entities:
                raise ValueError(
                    f"sources.{name}.entity: unknown entity type `{settings.entity}`. "
                    + nearest(settings.entity, self.entities)
                )
        return self
