"""What the steps of one build share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ukg.model.project import Project
from ukg.model.runs import Options, Report
from ukg.settings import Settings
from ukg.store import Draft

if TYPE_CHECKING:
    from .identify import History


@dataclass(frozen=True)
class Run:
    project: Project
    settings: Settings
    options: Options
    graph: Draft
    number: int
    is_full: bool  # derived tables are made afresh, and steps are given None in place of a set of records
    report: Report


@dataclass(frozen=True)
class Plan:
    kind: str  # as in the `runs` table
    settings: Settings
    versions: Mapping[str, str]  # each source's extract
    options: Options = Options()
    keep_model: bool = False  # even in a full run, or after drift
    reverts_to: "History | None" = None  # in a rollback, the IDs to return to
