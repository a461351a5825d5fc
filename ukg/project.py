"""A project folder, and where things are kept in it."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dotenv import dotenv_values

from ukg.errors import UkgError


@dataclass(frozen=True)
class Project:
    folder: Path

    @classmethod
    def at(cls, folder: Path | str) -> "Project":
        project = cls(Path(folder).resolve())
        if not project.settings_file.is_file():
            raise UkgError(
                f"There is no ukg.yaml in {project.folder}. "
                "Run `ukg init` to write one, or name a project folder with -C."
            )
        return project

    @property
    def settings_file(self) -> Path:
        return self.folder / "ukg.yaml"

    @property
    def env_file(self) -> Path:
        return self.folder / ".env"

    @property
    def state(self) -> Path:
        return self.folder / ".ukg"

    @property
    def graph_file(self) -> Path:
        return self.state / "graph.duckdb"

    @property
    def previous_graph_file(self) -> Path:
        """The graph as it was before the last run."""
        return self.state / "previous.duckdb"

    def require_state(self, project_id: str | None) -> None:
        """Call this before anything creates the state folder, on a path that may lead to a run."""
        if project_id and not self.state.exists():
            raise UkgError(
                "ukg.yaml names a project, but its state (the .ukg folder) is missing, and a run would give "
                "every entity a new rox_id. Bring the state back with `ukg restore`, "
                "or start afresh with `ukg init --fresh`."
            )

    def create_state(self) -> None:
        """Make the state folder, private to the user and ignored by git."""
        self.state.mkdir(mode=0o700, exist_ok=True)
        if not (ignore := self.state / ".gitignore").exists():
            ignore.write_text("*\n")

    def last_attempt(self) -> dict[str, Any]:
        """A run that fails, or finds nothing changed, leaves its trace here and not in the graph."""
        try:
            return dict(json.loads((self.state / "last_run.json").read_bytes()))
        except (FileNotFoundError, ValueError):
            return {}

    def ignore_env_in_git(self) -> None:
        file = self.folder / ".gitignore"
        lines = file.read_bytes().splitlines(keepends=True) if file.exists() else []
        if not {b".env", b"/.env"} & {line.strip() for line in lines}:
            with file.open("ab") as end:
                end.write(b".env\n" if not lines or lines[-1].endswith(b"\n") else b"\n.env\n")

    def environment(self) -> dict[str, str]:
        """The process's environment, over the project's `.env`."""
        saved = dotenv_values(self.env_file, interpolate=False)
        return {name: value for name, value in {**saved, **os.environ}.items() if value}
