"""Putting a Neo4j's settings into a project's `.env`."""

import io

from dotenv.parser import parse_stream

from ukg.model.project import Project
from ukg.system.local import write_private

from .connection import SETTINGS, Address


def save_address(project: Project, address: Address) -> bool:
    """Other lines stay as they are. True if another server's settings were there: they become comments."""
    wanted = dict(zip(SETTINGS, (address.uri, address.username, address.password), strict=True))
    text = project.env_file.read_bytes().decode() if project.env_file.exists() else ""
    bindings = list(parse_stream(io.StringIO(text, newline="")))
    replaces_another = any(
        binding.key == "NEO4J_PASSWORD" and binding.value and binding.value != address.password for binding in bindings
    )
    kept = ""
    for binding in bindings:
        if binding.key not in (*SETTINGS, "NEO4J_DATABASE", "NEO4J_BROWSER_URL"):
            kept += binding.original.string
        elif replaces_another or binding.key not in SETTINGS:
            lines = binding.original.string.splitlines(keepends=True)
            kept += "".join(f"# {line}" if line.strip() else line for line in lines)
    added = "".join(f"{name}={value}\n" for name, value in wanted.items())
    project.ignore_env_in_git()
    write_private(project.env_file, _whole_lines(kept) + added)
    return replaces_another


def _whole_lines(text: str) -> str:
    return text if not text or text.endswith("\n") else f"{text}\n"
