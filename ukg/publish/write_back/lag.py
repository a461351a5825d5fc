"""How far write-back is behind. It reads a few rows, asks no source, and gives nothing of any record."""

from dataclasses import dataclass
from datetime import datetime
from typing import get_args

from ukg.model.project import Project
from ukg.publish.lag import behind_since
from ukg.settings import Settings
from ukg.store import Graph
from ukg.store.writes import State, Target, open_log

WORST_LAST = get_args(State)


@dataclass(frozen=True)
class Lag:
    source: str
    state: State  # `stopped` waits for --accept, and `failing` met an error
    run: int | None  # the last whose values were all tried
    behind_since: datetime | None  # the end of the first run after that one
    waiting: int  # values that are known to differ
    refused: int  # those of them that the source refused

    def __str__(self) -> str:
        counts = f", with {self.waiting:,} value{'s' * (self.waiting != 1)} to write" * bool(self.waiting)
        return self.state + counts + f", of which it refused {self.refused:,}" * bool(self.refused)

    @property
    def remedy(self) -> str:
        if self.state == "stopped":
            return "`ukg run --dry-run` lists the writes, and `ukg run --accept` makes them."
        return "The table `writes` has each reason." if self.refused else "`ukg run` goes on with it."


def write_back_lags(project: Project, settings: Settings, graph: Graph) -> list[Lag]:
    """One for each source under `write_back`. Decisions and streamed records reach it with the next run."""
    if not settings.write_back:
        return []
    with open_log(project) as log:
        known = {(target.source, target.object, target.field): target for target in log.targets()}
    lags = []
    for source, objects in settings.write_back.items():
        keys = [(source, object, field) for object, fields in objects.items() for field in fields]
        if not (targets := [known.get(key) or Target(*key) for key in keys]):
            continue
        runs = [_run(graph, run_id) for run_id in {target.run_id for target in targets}]
        since = behind_since(graph, min(runs), "decision", "stream", "rename")
        states: list[State] = [target.state for target in targets]
        state = max([*states, "behind"] if since else states, key=WORST_LAST.index)
        waiting, refused = (sum(getattr(target, name) for target in targets) for name in ("waiting", "refused"))
        lags.append(Lag(source, state, min(runs) or None, since, waiting, refused))
    return lags


def _run(graph: Graph, run_id: str | None) -> int:
    return next((row["run"] for row in graph.fetch("select run from runs where run_id = $id", id=run_id)), 0)
