"""Each source as it is now: in the graph, in ukg.yaml and on the disk."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from ukg.admin.health import Health
from ukg.admin.source_files import missing_files
from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.settings import Source, load_settings
from ukg.store import Graph


@dataclass(frozen=True)
class Freshness:
    source: str
    records: int | None  # None if the graph does not hold it yet
    read_at: datetime | None
    changed_at: datetime | None
    is_streamed: bool
    trouble: str | None  # why the graph may not show what the source holds


def freshness_of(project: Project, graph: Graph | None, health: Health) -> list[Freshness]:
    """The most trusted first."""
    built = graph.settings.sources if graph else {}
    stored = {row["source"]: row for row in graph.fetch("from sources")} if graph else {}
    sources = built  # if ukg.yaml is broken, which `health` reports
    with suppress(UkgError, OSError):
        sources = load_settings(project.settings_file).sources
    pulled, last = project.last_attempt().get("pulled", {}), health.last_attempt
    stopped_at = last.started_at if last and (last.step or "").startswith("extract ") else None
    listed = []
    for name, source in {**sources, **{name: each for name, each in built.items() if name not in sources}}.items():
        row = stored.get(name, {})
        if name not in sources:
            trouble: str | None = "It is no longer in ukg.yaml."
        else:
            is_same_place = name in built and built[name].paths == source.paths
            trouble = _of_files(project, name, source, row.get("version") if is_same_place else None)
        read_at = datetime.fromisoformat(pulled[name]) if name in pulled else row.get("changed_at")
        if not trouble and stopped_at and (read_at or datetime.min) < stopped_at:
            trouble = "The last run did not read it."
        listed.append(Freshness(name, row.get("records"), read_at, row.get("changed_at"), source.is_streamed, trouble))
    return listed


def _of_files(project: Project, name: str, source: Source, version: str | None) -> str | None:
    try:
        missing = missing_files(project, name, source, version)
    except (UkgError, OSError) as error:
        return str(error)
    places = ", ".join(f"`{path}`" for path in missing)
    return f"There is no file at {places}. Put it back, or correct `path` in ukg.yaml." if missing else None
