"""The whole of `ukg.yaml`."""

from datetime import UTC, datetime
from typing import Annotated, Any, Self

from cronsim import CronSim, CronSimError
from pydantic import Field, ValidationInfo, field_validator, model_validator
from rapidfuzz.distance import OSA

from .activities import BUILT_IN_ACTIVITIES, COMMON, ActivityType
from .advisor import Advisor
from .alerts import Alerts
from .base import Currency, Name, Section, nearest
from .entities import ADDRESS, BUILT_IN, FROM_SALESFORCE, RESERVED_TYPES, EntityType
from .exports import SHARED_TABLES, YIELDING_TABLES, Export, check_schemas
from .memory import Memory
from .sources import LOOKED_UP, REFERENCES, Source
from .spark import Spark
from .write_back import WriteBack, check_write_back


class Settings(Section):
    project: str | None = None
    region: str = "US"
    currency: Currency | None = None  # of roll-ups
    rates: dict[Currency, Annotated[float, Field(gt=0, allow_inf_nan=False)]] = {}  # one unit's worth in `currency`
    own_domains: list[str] = []
    agencies: list[str] = []
    sources: dict[Name, Source] = Field(min_length=1)
    activities: dict[Name, ActivityType] = {}
    entities: dict[Name, EntityType] = Field(default={}, validate_default=True)
    schedule: str | None = None
    exports: list[Export] = []
    write_back: WriteBack = {}
    alerts: Alerts | None = None
    advisor: Advisor | None = None
    memory: Memory | None = None  # in bytes
    spark: Spark = Field(default_factory=Spark)

    def rank(self, source: str) -> int:
        """0 for the most trusted source."""
        return list(self.sources).index(source)

    def rule_for(self, entity_type: str, attribute: str) -> list[str] | str:
        """A survivorship rule. A part of a person's name, or of an address, that has none follows the whole."""
        rules = self.entities[entity_type].survivorship
        is_name_part = entity_type == "person" and attribute in ("first_name", "last_name")
        followed = ["name"] if is_name_part else ADDRESS if attribute in ADDRESS else []
        if rule := next(filter(None, map(rules.get, [attribute, *followed])), None):
            return rule
        is_flag = self.entities[entity_type].attributes.get(attribute) == "flag"
        return "any" if is_flag and attribute in FROM_SALESFORCE["person"] else []

    def rule_name(self, entity_type: str, attribute: str) -> str:
        """The rule as lineage shows it."""
        rule = self.rule_for(entity_type, attribute) or "source_order"
        return rule if isinstance(rule, str) else f"sources: {', '.join(rule)}"

    @property
    def activity_types(self) -> dict[str, dict[str, str]]:
        """Each with its own attributes' kinds. A built-in one gives way to an entity type of its name."""
        types = {name: dict(kinds) for name, kinds in BUILT_IN_ACTIVITIES.items() if name not in self.entities}
        for name, declared in self.activities.items():
            own = {attribute: kind for attribute, kind in declared.attributes.items() if attribute not in COMMON}
            types[name] = types.get(name, {}) | own
        return types

    def holds(self, source: str, entity_type: str) -> bool:
        """Whether a source can have records of a type."""
        described = self.sources[source]
        return described.entity == entity_type if described.is_one_table else entity_type in BUILT_IN

    def looks_up(self, entity_type: str) -> bool:
        """Whether activities find entities of this type by something other than an ID."""
        if entity_type == "company" and any(source.type == "stripe" for source in self.sources.values()):
            return True
        named = (
            name.split(":") for source in self.sources.values() for each in source.parts for name in each.references
        )
        return any(key != "works_at" and REFERENCES[key] == entity_type and by not in self.sources for key, by in named)

    @property
    def tables(self) -> list[str]:
        """The names of the public tables. A built-in one gives way to an entity type of its name."""
        ids = (f"{name}_ids" for name in self.entities)
        return list(dict.fromkeys([*self.entities, *ids, *self.activity_types, *SHARED_TABLES, *YIELDING_TABLES]))

    @property
    def namespaces(self) -> set[str]:
        """The names of sources and of shared IDs."""
        return set(self.sources).union(*(source.namespaces for source in self.sources.values()))

    @field_validator("schedule")
    @classmethod
    def check_schedule(cls, schedule: str | None) -> str | None:
        if schedule is not None:
            try:
                if len(schedule.split()) != 5:
                    raise CronSimError("Wrong number of fields")
                CronSim(schedule, datetime.now(UTC))
            except CronSimError as error:
                raise ValueError(
                    f"`{schedule}` is not a cron schedule ({str(error).lower()}). Give minute, hour, "
                    'day, month and weekday in quotes, such as "0 * * * *" for every hour.'
                ) from None
        return schedule

    @model_validator(mode="after")
    def check_namespaces(self) -> Self:
        """A misspelt source would silently make a shared ID that links nothing."""
        for name, source in self.sources.items():
            for namespace in source.namespaces:
                for other in self.sources if namespace not in self.sources else ():
                    if len(other) > 5 and (other + namespace).isalpha() and OSA.distance(namespace, other) == 1:
                        raise ValueError(
                            f"sources.{name}.ids: there is no source `{namespace}`. Did you mean `{other}`? "
                            "Give a shared ID a name less like a source's."
                        )
        return self

    @model_validator(mode="after")
    def check_activities(self) -> Self:
        types = self.activity_types
        for name in self.activities:
            is_taken = name in self.entities or name in RESERVED_TYPES or name in YIELDING_TABLES
            if (is_taken and name not in ("ticket", "opportunity")) or name.endswith("_ids"):
                raise ValueError(f"activities.{name}: there is a table of this name. Call the type something else.")
        for name, source in self.sources.items():
            for part, columns in zip(["", *(f".objects.{each}" for each in source.objects)], source.parts, strict=True):
                if columns.activity and columns.activity not in types:
                    raise ValueError(
                        f"sources.{name}{part}.activity: unknown type `{columns.activity}`. "
                        f"{nearest(columns.activity, types)} Declare a type of your own under `activities`."
                    )
                for key, _, by in (reference.partition(":") for reference in columns.references):
                    known = [each for each in self.sources if self.holds(each, REFERENCES[key])]
                    known += [word for word in LOOKED_UP[REFERENCES[key]] if word not in self.sources]
                    if by not in known:
                        raise ValueError(
                            f"sources.{name}{part}.{key}: a {REFERENCES[key]} cannot be found by `{by}`. "
                            + nearest(by, known)
                        )
        for name, entity_type in self.entities.items():
            if entity_type.roll_ups and name not in BUILT_IN:
                raise ValueError(f"entities.{name}.roll_ups: only companies and people have activities.")
            for figure, roll_up in entity_type.roll_ups.items():
                roll_up.check_against(types, f"entities.{name}.roll_ups.{figure}")
        return self

    @model_validator(mode="after")
    def check_rates(self) -> Self:
        if self.rates and not self.currency:
            raise ValueError("`rates` needs `currency`, the one that they are stated in, such as `currency: USD`.")
        return self

    @model_validator(mode="after")
    def check_destinations(self) -> Self:
        check_write_back(self)
        check_schemas(self.exports)
        for export in self.exports:
            for table in export.tables:
                if table not in self.tables:
                    raise ValueError(f"exports: unknown table `{table}`. {nearest(table, self.tables)}")
            source = self.sources.get(export.data_loader or "")
            if export.data_loader and not (source and source.type == "salesforce"):
                raise ValueError(f"exports: `{export.data_loader}` is not a source of type salesforce.")
        return self

    @field_validator("entities", mode="before")
    @classmethod
    def add_built_in_types(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given := given or {}, dict):
            return given
        # Companies come first, because matching people draws on their employers.
        entities = dict.fromkeys(BUILT_IN) | given
        # Stored settings have them already, or belong to a graph that was built without them.
        supplies = info.context == "file" and any(
            source.type in ("salesforce", "hubspot") for source in info.data.get("sources", {}).values()
        )
        for name, attributes in BUILT_IN.items():
            section = entities[name] or {}
            if isinstance(section, dict) and isinstance(added := section.get("attributes") or {}, dict):
                supplied = {key: kind for key, kind in FROM_SALESFORCE[name].items() if supplies and key not in added}
                marked = {"supplied": list(supplied)} if supplied else {}
                entities[name] = section | marked | {"attributes": attributes | added | supplied}
        return entities

    @field_validator("agencies")
    @classmethod
    def check_agencies(cls, agencies: list[str]) -> list[str]:
        for agency in agencies:
            if "." not in agency or " " in agency:
                raise ValueError(f"`{agency}` is not a domain. List each agency by its domain, such as example.com.")
        return agencies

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
            entity_type.check_rules(f"entities.{name}")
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
