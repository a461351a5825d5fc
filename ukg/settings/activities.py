"""Types of activity: what happens with a company or a person, and is attached to them without being matched."""

from dataclasses import dataclass

# Each relationship that an activity can have, with the entity type at its end.
ACTIVITY_RELATIONSHIPS = {"CONCERNS": "company", "RAISED_BY": "person"}


@dataclass(frozen=True)
class ActivityType:
    relationships: tuple[str, ...]
    roll_up: str | None = None  # open ones are counted in `open_tickets`, or their amounts summed in `open_pipeline`


ACTIVITY_TYPES = {
    "ticket": ActivityType(("RAISED_BY", "CONCERNS"), "open_tickets"),
    "opportunity": ActivityType(("CONCERNS",), "open_pipeline"),
}


# For SQL: the types that have each relationship, as a list.
TYPES_WITH = {
    relationship: str([name for name, declared in ACTIVITY_TYPES.items() if relationship in declared.relationships])
    for relationship in ACTIVITY_RELATIONSHIPS
}
