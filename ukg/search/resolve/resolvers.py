"""The sets of attributes by which a look-up finds records. Only the user's own also link records."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from ukg.model.kinds import KINDS
from ukg.settings import Settings
from ukg.settings.entities import BUILT_IN

WEAK = -1  # the weight of a resolver that many entities may meet
BESIDE_A_NAME = ("phone", "postcode", "street", "date")


class Field(NamedTuple):
    """An attribute, in one of the forms in which it is compared."""

    attribute: str
    kind: str
    is_strict: bool = False  # compared as the user's resolvers compare it in a run
    is_part: bool = False  # of a user's resolver with others beside it, so that many may hold one value

    @property
    def is_fuzzy(self) -> bool:
        return self.kind.endswith("_name") and not self.is_strict


IDS = Field("ids", "id")  # a record's own ID, and its external and shared ones
COMPANY_DOMAIN = Field("domain", "domain")
ROX_ID = Field("rox_id", "id")
WORK_DOMAIN = Field("work_domain", "work_domain")  # of a person's address, or those of a company's people


@dataclass(frozen=True)
class Resolver:
    name: str
    fields: tuple[Field, ...]
    weight: int = 0
    first_hop_only: bool = False  # on learnt values it would wander from namesake to namesake

    @property
    def attributes(self) -> list[str]:
        return [field.attribute for field in self.fields]


BY_ID = Resolver("id", (IDS,))
BY_ENTITY = Resolver("rox_id", (ROX_ID,))


def fields_of(settings: Settings, entity_type: str) -> dict[str, Field]:
    """What a request may name."""
    fields = {name: Field(name, kind) for name, kind in settings.entities[entity_type].attributes.items()}
    return fields | ({"work_domain": WORK_DOMAIN} if entity_type in BUILT_IN else {})


def resolvers_of(settings: Settings, entity_type: str) -> list[Resolver]:
    """The user's, which replace built-in ones of the same name."""
    described, fields = settings.entities[entity_type], fields_of(settings, entity_type)
    own = [
        Resolver(name, tuple(_strict(fields[each], len(set(attributes)) > 1) for each in dict.fromkeys(attributes)))
        for name, attributes in described.resolvers.items()
    ]
    built_in = _built_in(fields) if described.fuzzy or entity_type in BUILT_IN else []
    if entity_type == "company":
        built_in.append(Resolver("work_domain", (WORK_DOMAIN,), WEAK, first_hop_only=True))
    taken = {resolver.name for resolver in own}
    return [*own, *(resolver for resolver in built_in if resolver.name not in taken), BY_ID, BY_ENTITY]


def _strict(field: Field, is_part: bool) -> Field:
    """The same field where that makes no difference, so that it is indexed once."""
    kind = KINDS[field.kind]
    return field._replace(is_strict=field.is_fuzzy or bool(kind.exact_form), is_part=is_part and kind.is_identifier)


def _built_in(fields: dict[str, Field]) -> list[Resolver]:
    names = [field for field in fields.values() if field.is_fuzzy]
    resolvers = []
    for attribute, field in fields.items():
        if field.kind in ("email", "domain"):
            resolvers.append(Resolver(attribute, (field,)))
        elif field.kind in ("phone", "id") or field in names[:1]:
            resolvers.append(Resolver(attribute, (field,), WEAK, first_hop_only=True))
        if names and field != names[0] and field.kind in (*BESIDE_A_NAME, "company_name", "work_domain"):
            name = f"{names[0].attribute}_{attribute}"
            resolvers.append(Resolver(name, (names[0], field), first_hop_only=field == WORK_DOMAIN))
    return resolvers


def describe(resolvers: list[Resolver]) -> dict[str, dict[str, list[str]]]:
    return {resolver.name: {"attributes": resolver.attributes} for resolver in resolvers}


def attribute_tree(resolvers: list[Resolver]) -> dict[str, Any]:
    """By weight, the resolvers' attributes nested with the most shared outermost: siblings OR, children AND."""
    tree: dict[str, Any] = {}
    for resolver in sorted(resolvers, key=lambda resolver: -resolver.weight):
        uses = Counter(name for other in resolvers if other.weight == resolver.weight for name in other.attributes)
        branch = tree.setdefault(str(resolver.weight), {})
        for _, attribute in sorted((-uses[name], name) for name in resolver.attributes):
            branch = branch.setdefault(attribute, {})
    return tree
