"""Links into Neo4j Browser."""

from urllib.parse import quote, urlsplit

from ukg.project import Project

from .connection import address_of


def browser_link(project: Project, entity_type: str, rox_id: str) -> str | None:
    """Opens Browser with a query for the entity and its neighbours; None without a Neo4j."""
    if (address := address_of(project)) is None:
        return None
    label = entity_type.title().replace("_", "")
    query = f"MATCH path = (:{label} {{rox_id: '{rox_id}'}})-[*0..1]-() RETURN path LIMIT 300"
    return f"http://{urlsplit(address.uri).hostname}:7474/browser/?cmd=edit&arg={quote(query)}"
