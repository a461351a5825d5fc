"""A project folder, and where things are kept in it."""

import os
from dataclasses import dataclass
from pathlib import Path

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

    def create_state(self) -> None:
        """Make the state folder, private to the user and ignored by git."""
        self.state.mkdir(mode=0o700, exist_ok=True)
        if not (ignore := self.state / ".gitignore").exists():
            ignore.write_text("*\n")

    def environment(self) -> dict[str, str]:
        """The process's environment, over the project's `.env`."""
        saved = dotenv_values(self.env_file, interpolate=False)
        return {name: value for name, value in {**saved, **os.environ}.items() if value}
