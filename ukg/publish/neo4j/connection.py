"""Where a project's Neo4j is. Nothing here imports the driver."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from ukg.model.project import Project

SETTINGS = ("NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD")


@dataclass(frozen=True)
class Address:
    uri: str
    username: str
    password: str = field(repr=False)
    database: str | None = None  # None is the user's home database

    @property
    def is_bolt(self) -> bool:
        """The driver takes an http:// address too, and makes another port of one that is too large."""
        try:
            parts = urlsplit(self.uri)
            return parts.scheme.partition("+")[0] in ("bolt", "neo4j") and bool(parts.hostname) and parts.port != 0
        except ValueError:
            return False

    def __str__(self) -> str:
        """Without any password that was written into the URI."""
        scheme, separator, rest = self.uri.partition("://")
        return scheme + separator + rest.rpartition("@")[2] if separator else self.uri.rpartition("@")[2]


def address_of(project: Project) -> Address | None:
    environment = project.environment()
    if not all(name in environment for name in SETTINGS):
        return None
    uri, username, password = (environment[name] for name in SETTINGS)
    return Address(uri, username, password, environment.get("NEO4J_DATABASE"))


def is_configured(project: Project) -> bool:
    return address_of(project) is not None


@dataclass(frozen=True)
class LocalServer:
    """The server of `ukg neo4j start`, as it was last started."""

    bolt_port: int
    http_port: int
    password: str = field(repr=False)
    pid: int = 0

    @staticmethod
    def home(project: Project) -> Path:
        # Not in .ukg/: it is a copy that backups can do without.
        return project.folder.resolve() / ".ukg-neo4j"

    @classmethod
    def file(cls, project: Project) -> Path:
        return cls.home(project) / "server.json"

    @classmethod
    def of(cls, project: Project) -> "LocalServer | None":
        file = cls.file(project)
        return cls(**json.loads(file.read_text())) if file.exists() else None

    @property
    def address(self) -> Address:
        return Address(f"bolt://127.0.0.1:{self.bolt_port}", "neo4j", self.password)

    @property
    def browser_url(self) -> str:
        return f"http://127.0.0.1:{self.http_port}/browser/"
