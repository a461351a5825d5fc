"""`decisions.sqlite`. It is apart from the graph, so that deciding never waits for a run."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from datetime import datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

from ukg.model.project import Project
from ukg.model.records import RecordKey
from ukg.store.sqlite import Database

from .model import Decision, Mark, as_acts
from .sides import Sides, sides_of

MIGRATIONS = ("alter table decisions add rox_id text; alter table decisions add sides text",)
SCHEMA = files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
COLUMNS = [field.name for field in fields(Decision)]
DECIDED_COLUMNS = COLUMNS[: COLUMNS.index("undone_by")]


def log_file(project: Project) -> Path:
    return project.state / "decisions.sqlite"


class Log:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def mark(self) -> Mark:
        last = dict(self.connection.execute("select name, seq from sqlite_sequence"))
        [(revision,)] = self.connection.execute("select revision from revision")
        return Mark(last.get("decisions", 0), last.get("undoings", 0), revision)

    def select(self, condition: str = "true", *values: object) -> list[Decision]:
        sql = f"select {', '.join(COLUMNS)} from history where {condition} order by decision"
        return [_decision(row) for row in self.connection.execute(sql, values)]

    def about(self, records: Iterable[RecordKey]) -> list[Decision]:
        """Every decision that names one of the records, in force or not."""
        wanted = set(records)
        found = self.select(
            "left_id in (select value from json_each(?1)) or right_id in (select value from json_each(?1))",
            json.dumps([record.source_id for record in wanted]),
        )
        return [decision for decision in found if wanted.intersection(decision.records)]

    def since(self, mark: Mark) -> list[Decision]:
        """What was decided or undone after the mark."""
        return self.select(
            "decision in (select decision from decisions where decision > ?"
            " union all select decision from undoings where undoing > ?)",
            mark.decision,
            mark.undoing,
        )

    def change_sides(self, change: Callable[[str, Sides], Sides]) -> None:
        """`change` is given each decision's entity type and sides."""
        for decision in self.select("sides is not null"):
            if (sides := sides_of(decision)) and (changed := change(decision.entity_type, sides)) != sides:
                sql = "update decisions set sides = ? where decision = ?"
                self.connection.execute(sql, (str(changed), decision.decision))

    def ended_at(self, time: datetime) -> list[Decision]:
        return self.select("undone_at = ?", _stored(time))

    def replaced_pins(self, pin: Decision) -> list[Decision]:
        """Those whose place a pin took. One that was brought back is known by its time."""
        acts = "select act from decisions where (decided_at, left_id, attribute) = (?, ?, ?)"
        return self.select(f"replaced_by in ({acts})", _stored(pin.decided_at), pin.left_id, pin.attribute)

    def acts(self, limit: int, condition: str = "true", *values: object) -> list[list[Decision]]:
        """The latest acts that have a decision which meets the condition, the newest first."""
        chosen = f"select distinct act from history where {condition} order by act desc limit {limit:d}"
        return as_acts(self.select(f"act in ({chosen})", *values))

    def count(self, condition: str, *values: object) -> int:
        [(count,)] = self.connection.execute(f"select count(*) from history where {condition}", values)
        return int(count)

    def append(self, decision: Decision) -> Decision:
        """Store it under the next number. With no `act`, it begins one."""
        number = self.mark().decision + 1
        return self.insert(replace(decision, decision=number, act=decision.act or number))

    def insert(self, decision: Decision) -> Decision:
        self.connection.execute(
            f"insert into decisions ({', '.join(DECIDED_COLUMNS)}) values ({', '.join('?' * len(DECIDED_COLUMNS))})",
            [_stored(getattr(decision, column)) for column in DECIDED_COLUMNS],
        )
        return decision

    def end(self, decision: Decision, by: str, at: datetime, note: str | None, replaced_by: int | None) -> None:
        self.connection.execute(
            "insert into undoings (decision, undone_by, undone_at, undo_note, replaced_by) values (?, ?, ?, ?, ?)",
            (decision.decision, by, _stored(at), note, replaced_by),
        )


@contextmanager
def open_log(project: Project, *, write: bool = False) -> Iterator[Log]:
    """The log, in one transaction. Writers take turns, and what they write is on disk when the block ends."""
    if write:
        project.create_state()
    with Database(log_file(project), SCHEMA, MIGRATIONS).transaction(write=write) as connection:
        yield Log(connection)
        if connection.total_changes and write:
            connection.execute("update revision set revision = hex(randomblob(8))")


def rewrite_log(project: Project, decisions: list[Decision], mark: Mark) -> None:
    """Put a log of these decisions, which has come as far as the mark, in the place of whatever is there."""
    file, draft = log_file(project), project.state / "decisions.next"
    draft.unlink(missing_ok=True)
    undone = sorted((each.undone_at, each.decision, each) for each in decisions if each.undone_at)
    with Database(draft, SCHEMA, MIGRATIONS).transaction(write=True) as connection:
        numbers = [("decisions", mark.decision), ("undoings", max(0, mark.undoing - len(undone)))]
        connection.executemany("insert into sqlite_sequence values (?, ?)", numbers)
        log = Log(connection)
        for decision in decisions:
            log.insert(decision)
        for at, _, decision in undone:
            log.end(decision, decision.undone_by or "", at, decision.undo_note, decision.replaced_by)
        connection.execute("update revision set revision = ?", (mark.revision,))
    for suffix in "-wal", "-shm":
        file.with_name(file.name + suffix).unlink(missing_ok=True)
    if file.exists():
        (project.state / "replaced").mkdir(exist_ok=True)
        file.replace(project.state / "replaced" / file.name)
    draft.replace(file)


def _stored(value: object) -> object:
    return value.isoformat(timespec="microseconds") if isinstance(value, datetime) else value


def _decision(row: tuple[Any, ...]) -> Decision:
    values = dict(zip(COLUMNS, row, strict=True))
    for time in ("decided_at", "undone_at"):
        values[time] = values[time] and datetime.fromisoformat(values[time])
    return Decision(**values)
