"""What this folder last sent to Neo4j, kept here so that an unchanged run need write nothing there."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from ukg.model.project import Project
from ukg.system.local import write_private

from .connection import Address, address_of


@dataclass(frozen=True)
class Receipt:
    server: str
    run: int  # Neo4j held the graph of this run,
    run_id: str
    stamp: str  # for as long as its marker bears this stamp
    foreign: dict[str, int]  # by label and relationship type: how many belong to somebody else

    @classmethod
    def load(cls, project: Project, address: Address) -> "Receipt | None":
        try:
            receipt = cls(**json.loads(_file(project).read_text()))
        except (FileNotFoundError, ValueError):  # without one, the next sync compares everything
            return None
        return receipt if receipt.server == server_name(address) else None

    def save(self, project: Project) -> None:
        write_private(_file(project), json.dumps(asdict(self)))


def server_name(address: Address) -> str:
    return f"{address}/{address.database or ''}"


def synced_run(project: Project) -> int | None:
    """The last run that reached the configured Neo4j whole."""
    address = address_of(project)
    receipt = Receipt.load(project, address) if address else None
    return receipt.run if receipt else None


def _file(project: Project) -> Path:
    return project.state / "neo4j-synced.json"
