"""What the steps of one build share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ukg.model.project import Project
from ukg.model.runs import Options, Report
from ukg.settings import Settings
from ukg.store import Draft

from .delta.scope import EVERYTHING, NOTHING, Scope
from .identify import History

if TYPE_CHECKING:
    from .spark import Spark


@dataclass(frozen=True)
class Plan:
    kind: str  # as in the `runs` table
    settings: Settings
    versions: Mapping[str, str]  # each source's extract
    options: Options = Options()
    keep_model: bool = False  # even in a full run, or after drift
    reverts_to: History | None = None  # in a rollback, the IDs to return to


@dataclass(frozen=True)
class Run:
    project: Project
    plan: Plan
    graph: Draft
    number: int
    is_full: bool  # derived tables are made afresh
    trains: bool
    report: Report
    spark: "Spark | None" = None

    @property
    def settings(self) -> Settings:
        return self.plan.settings

    @property
    def options(self) -> Options:
        return self.plan.options

    @property
    def scope(self) -> Scope:
        """What is worked out again whatever has changed."""
        return EVERYTHING if self.is_full else NOTHING
