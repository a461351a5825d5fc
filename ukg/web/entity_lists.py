"""The lists on an entity's page. It shows the start of each, and each has pages of its own."""

from typing import Any

from fastapi import HTTPException

from ukg.search.entities import Entity
from ukg.search.entities.changed import changes_of
from ukg.search.entities.listing import ROLES, activities_of, contacts_of, part_of, roles_of, timeline_of
from ukg.search.entities.model import Listing
from ukg.store import Graph
from ukg.store.decisions import Decision

ACTIVITIES = "activity."  # and then the type, which a user may have named like another list
AT_A_GLANCE = 6
RECORDS_AT_A_GLANCE = 10


class Lists:
    def __init__(self, graph: Graph, entity: Entity, acts: list[list[Decision]]) -> None:
        """`entity` has all its members."""
        self._graph, self._entity, self._acts = graph, entity, acts

    def starts(self) -> dict[str, Listing[Any]]:
        """Of those that are not empty."""
        entity = self._entity
        names = [
            *(ACTIVITIES + name for name in self._graph.settings.activity_types if name in entity.activity_counts),
            *roles_of(self._graph, entity.summary.entity),
            *["timeline"] * bool(entity.activity_counts),
            *("records", "changes", "decisions"),
        ]
        lists = {name: self.part(name, RECORDS_AT_A_GLANCE if name == "records" else AT_A_GLANCE) for name in names}
        return {name: listing for name, listing in lists.items() if listing.total}

    def part(self, name: str, limit: int, offset: int = 0) -> Listing[Any]:
        graph, entity, number = self._graph, self._entity, self._entity.summary.entity
        if name.startswith(ACTIVITIES) and (kind := name.removeprefix(ACTIVITIES)) in graph.settings.activity_types:
            count = entity.activity_counts.get(kind)
            return Listing(activities_of(graph, number, limit, offset, kind), count.total if count else 0)
        if name in ROLES.values() or (name == "family" and graph.is_current):
            return contacts_of(graph, number, name, limit, offset)
        match name:
            case "timeline":
                return timeline_of(graph, number, limit, offset)
            case "records":
                return part_of(entity.members, limit, offset)
            case "changes":
                return part_of(changes_of(graph, entity), limit, offset)
            case "decisions":
                return part_of(self._acts, limit, offset)
        raise HTTPException(404, "An entity has no such list. Its page links to those that it has.")
