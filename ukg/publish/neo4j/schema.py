"""Constraints and indexes. They bind only ukg's nodes: others with the same labels have no `ukg_key`."""

from ukg.settings import Settings
from ukg.settings.entities import BUILT_IN

from .names import label_of
from .writer import MARKER, Writer

CONSTRAINT_PREFIX = "ukg_key_"
SEARCH_INDEX = "ukg_search"


def create_constraints(writer: Writer, labels: list[str]) -> list[str]:
    """Gives the other labels that any project has used here: entity types may since have been removed."""
    known = dict(writer.read("SHOW CONSTRAINTS YIELD name, labelsOrTypes RETURN name, labelsOrTypes[0]"))
    for label in [*labels, MARKER]:
        if (name := CONSTRAINT_PREFIX + label) not in known:
            key = "it.ukg_project" if label == MARKER else "(it.ukg_project, it.ukg_key)"
            writer.read(f"CREATE CONSTRAINT `{name}` IF NOT EXISTS FOR (it:`{label}`) REQUIRE {key} IS UNIQUE")
    used = {label for name, label in known.items() if name == CONSTRAINT_PREFIX + label and label.isidentifier()}
    return sorted(used - {*labels, MARKER})


def create_indexes(writer: Writer, settings: Settings) -> None:
    """For people's queries. Built after a first load, which is much quicker than during it."""
    shown = writer.read("SHOW INDEXES YIELD name, labelsOrTypes, properties")
    known = {name: (set(labels or ()), set(properties or ())) for name, labels, properties in shown}
    labels = set(map(label_of, settings.entities))
    for label, key in [("Record", "source_id"), *((label, "rox_id") for label in sorted(labels))]:
        if (name := f"ukg_{key}_{label}") not in known:
            writer.read(f"CREATE INDEX `{name}` IF NOT EXISTS FOR (it:`{label}`) ON (it.{key})")

    searched = {"name", "domain", "email"} | {
        attribute
        for name, entity_type in settings.entities.items()
        for attribute, kind in entity_type.attributes.items()
        if name not in BUILT_IN and kind in ("company_name", "person_name", "domain", "email", "street")
    }
    old_labels, old_searched = known.get(SEARCH_INDEX, (set(), set()))
    if not (labels <= old_labels and searched <= old_searched):  # it serves other projects too, so it only grows
        on_labels = "|".join(map(_quoted, sorted(labels | old_labels)))
        on_properties = ", ".join(f"it.{_quoted(name)}" for name in sorted(searched | old_searched))
        writer.read(f"DROP INDEX {SEARCH_INDEX} IF EXISTS")
        writer.read(
            f"CREATE FULLTEXT INDEX {SEARCH_INDEX} IF NOT EXISTS FOR (it:{on_labels}) ON EACH [{on_properties}]"
        )


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"
