"""Where a project's Neo4j is, and what was last sent to it. Nothing here imports the driver."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from ukg.project import Project

SETTINGS = ("NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD")


@dataclass(frozen=True)
class Address:
    uri: str
    username: str
    password: str = field(repr=False)
    database: str | None = None  # None is the user's home database


def address_of(project: Project) -> Address | None:
    environment = project.environment()
    if not all(name in environment for name in SETTINGS):
        return None
    uri, username, password = (environment[name] for name in SETTINGS)
    return Address(uri, username, password, environment.get("NEO4J_DATABASE"))


def is_configured(project: Project) -> bool:
    return address_of(project) is not None


def synced_run(project: Project) -> int | None:
    """The last run that this folder sent to the configured Neo4j in full."""
    address, receipt = address_of(project), _receipt_file(project)
    if address is None or not receipt.exists():
        return None
    uri, database, run = json.loads(receipt.read_text())
    return int(run) if (uri, database) == (address.uri, address.database) else None


def _receipt_file(project: Project) -> Path:
    return project.state / "neo4j-synced.json"
