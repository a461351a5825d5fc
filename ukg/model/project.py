"""A project folder, and where things are kept in it."""

import json
import os
from contextlib import suppress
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

    @property
    def published_file(self) -> Path:
        """An empty file, which says that there has been a graph."""
        return self.state / "published"

    @property
    def begun_file(self) -> Path:
        """An empty file, which says that `ukg init` let this folder mint IDs."""
        return self.state / "begun"

    @property
    def has_state(self) -> bool:
        """The state folder alone proves nothing: a token, a lock or a mounted volume makes one too."""
        return any(map(Path.exists, (self.begun_file, self.published_file, self.graph_file)))

    @property
    def pending_file(self) -> Path:
        """It exists while an erasure, a renaming or a restore is unfinished."""
        return self.state / "pending.json"

    @property
    def attempt_file(self) -> Path:
        return self.state / "last_run.json"

    def require_graph(self) -> None:
        """A first run is fine. One after the graph was deleted would give every entity a new ID."""
        if not self.graph_file.exists() and self.published_file.exists():
            raise UkgError(
                f"{self.graph_file} is missing, and a run would give every entity a new rox_id. Bring it back "
                "with `ukg restore`, or delete the .ukg folder and start afresh with `ukg init --fresh`."
            )

    def keep_private(self) -> None:
        """A folder that was copied, or a `.env` that was written by hand, may be open to everybody."""
        with suppress(OSError):  # it may be another user's, or mounted read-only
            for path in filter(Path.exists, (self.state, self.env_file)):
                if (mode := path.stat().st_mode) & 0o007:
                    path.chmod(mode & 0o700)
            if self.env_file.exists():
                self.ignore_env_in_git()

    def require_state(self, project_id: str | None) -> None:
        """Call this on every path that may lead to a run."""
        if project_id and not self.has_state:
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

    def begin(self) -> None:
        """Let the first run mint IDs, although ukg.yaml names a project."""
        self.create_state()
        self.begun_file.touch()
        self.ignore_env_in_git()

    def last_attempt(self) -> dict[str, Any]:
        """When each source was last read, and the last attempt's own message, which may quote a record."""
        try:
            return dict(json.loads(self.attempt_file.read_bytes()))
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
        try:
            saved = dotenv_values(self.env_file, interpolate=False, encoding="utf-8-sig")
        except UnicodeError:
            raise UkgError(f"{self.env_file} is not UTF-8 text. Save it as UTF-8.") from None
        return {name: value for name, value in {**saved, **os.environ}.items() if value}
