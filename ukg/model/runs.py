"""What a run is asked to do, how its steps are called, and what it reports."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeVar

Result = TypeVar("Result")
CHANGES = ("total", "new", "merged", "split", "dropped")  # what a summary counts of each entity type


class Runner(Protocol):
    """Calls one step: directly, behind a progress line, or as a Prefect task."""

    def __call__(self, name: str, work: Callable[[], Result]) -> Result: ...


def call_directly(name: str, work: Callable[[], Result]) -> Result:
    return work()


@dataclass(frozen=True)
class Options:
    full: bool = False
    dry_run: bool = False
    accept: bool = False
    allow_drop: tuple[str, ...] = ()
    confirm_org: tuple[str, ...] = ()
    engine: Literal["embedded", "spark"] = "embedded"
    master: str | None = None  # Spark's, in place of the one in the settings
    to: str | None = None  # the folder to which a dry run writes every change


@dataclass
class Summary:
    """What a run did. It is stored in `runs.counts`, so it holds nobody's name or address."""

    run: int = 0
    records: dict[str, int] = field(default_factory=dict)  # by source
    entities: dict[str, Counter[str]] = field(default_factory=dict)  # by type: total, new, merged, split, dropped
    questions: int = 0
    dangling_links: dict[str, int] = field(default_factory=dict)  # by source
    seconds: dict[str, float] = field(default_factory=dict)  # by step


@dataclass
class Report:
    """What a run tells the person who started it."""

    summary: Summary = field(default_factory=Summary)
    ignored: list[tuple[str, str, int]] = field(default_factory=list)  # value, reason, records
    preview: list[str] = field(default_factory=list)  # examples of what changes, for a dry or stopped run
    notes: list[str] = field(default_factory=list)
    read_at: dict[str, str] = field(default_factory=dict)  # when each source was pulled
    failures: list[str] = field(default_factory=list)  # the graph is stored, but the run exits non-zero
