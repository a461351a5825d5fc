"""Reading and writing one object's records, so that the log is true wherever a kill comes.

A batch is read, logged, sent, and read again. Only what is then seen in the source counts as written.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import polars as pl

from ukg.connectors import WORDING, Field, Held, Request, Values, Writer, writer_for
from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.pipeline.erasures import ERASED_TEXT, Erasures, holds_address
from ukg.settings import Settings
from ukg.store.writes import Cell, Log, Record, open_log

SECOND = 10**6
LANDING = 900 * SECOND  # until a write is confirmed, a change this soon after it is taken for it
NOT_KEPT = "The source took the value, but does not hold it"
Choice = Callable[[Log, Record], Values]  # what to send to a record, just after it was read


@contextmanager
def connected(project: Project, settings: Settings, source: str, org: str | None, *, is_dry: bool) -> Iterator[Writer]:
    request = Request(source, settings, project.folder, environment=project.environment())
    writer = writer_for(request, is_dry=is_dry)
    with writer.api:
        if (found := writer.org()) != org:
            raise UkgError(
                f"{source}: this is the org {found}, but the records came from {org}. Nothing was written. "
                "Check `url` and the credentials."
            )
        yield writer


@dataclass
class Sender:
    project: Project
    writer: Writer
    object: str
    fields: dict[str, Field]
    run: int
    erasures: Erasures
    written: Counter[str] = field(default_factory=Counter)  # by field
    refusals: list[tuple[str, str, str]] = field(default_factory=list)  # ID, field and reason
    gone: set[str] = field(default_factory=set)  # IDs that the source no longer shows

    @property
    def source(self) -> str:
        return self.writer.request.name

    def look(self, records: Sequence[Record]) -> None:
        """Learn what they hold now."""
        for batch in self._batches(records):
            held = self._read(batch)
            with self.saving(batch) as log:
                self._observe(log, batch, held)

    def write(self, records: Sequence[Record], choose: Choice) -> None:
        # Those that were refused come last, so that they cannot hold the others up for ever.
        ordered = sorted(records, key=lambda record: max(cell.open_write or 0 for cell in record.cells.values()))
        for batch in self._batches(ordered):
            held = self._read(batch)
            with self.saving(batch) as log:
                assert log  # a dry run does not write
                seen = self._observe(log, batch, held)
                rows = {each.source_id: row for each in seen if (row := self._open(log, each, choose(log, each)))}
            if sent := [record for record in seen if record.source_id in rows]:
                refusals = self.writer.write(self.object, self.fields, rows)
                held = self._read(sent)
                with self.saving(sent) as log:
                    assert log
                    for record in sent:
                        id = record.source_id
                        self._close(log, record, rows[id], held.get(id), refusals.get(id))

    def _batches(self, records: Sequence[Record]) -> Iterator[Sequence[Record]]:
        size = self.writer.BATCH
        return (records[start : start + size] for start in range(0, len(records), size))

    @contextmanager
    def saving(self, records: Sequence[Record]) -> Iterator[Log | None]:
        if self.writer.is_dry:
            yield None
            return
        with open_log(self.project, write=True) as log:
            yield log
            log.save_records(self.source, self.object, [each for each in records if each.source_id not in self.gone])

    def _read(self, records: Sequence[Record]) -> dict[str, Held]:
        held = self.writer.read(self.object, self.fields, [record.source_id for record in records])
        for name in self.fields if self.erasures.addresses else ():
            texts = self._screened([each.values[name] for each in held.values()])
            for each, text in zip(held.values(), texts, strict=True):
                each.values[name] = text
        return held

    def _screened(self, texts: list[str | None]) -> list[str | None]:
        """Another's record may hold an erased person's address, which must not come back through the log."""
        if not self.erasures.addresses:
            return texts
        found = holds_address(self.erasures, pl.Series(texts, dtype=pl.String))
        return [ERASED_TEXT if is_found else text for text, is_found in zip(texts, found, strict=True)]

    def _observe(self, log: Log | None, records: Sequence[Record], held: dict[str, Held]) -> list[Record]:
        """Gives those that are still there."""
        self.gone.update(record.source_id for record in records if record.source_id not in held)
        seen = [record for record in records if record.source_id in held]
        for record in seen:
            now = held[record.source_id]
            is_untouched = _stamp(record, now)
            for cell in (cell for cell in record.cells.values() if cell.field in self.fields):
                value = ERASED_TEXT if is_untouched and cell.value == ERASED_TEXT else now.values[cell.field]
                if cell.may_land and now.values[cell.field] == self._stored(cell):
                    self._land(log, cell, now.values[cell.field])
                elif value != cell.value:
                    if cell.may_land:  # whose value this is cannot be told, so the write stays in the log as `sent`
                        cell.open_write, cell.may_land = None, False
                    cell.value = cell.original = value
                    cell.first_write, cell.is_accepted, cell.is_due = None, False, True
        return seen

    def _stored(self, cell: Cell) -> str | None:
        return "false" if cell.sent is None and self.fields[cell.field].kind == "flag" else cell.sent

    def _open(self, log: Log, record: Record, values: Values) -> Values:
        """Log what is about to be sent. Gives it, without the values that their fields cannot take."""
        for name, value in list(values.items()):
            cell = record.cells[name]
            if cell.open_write:
                log.remove(cell.open_write)
            cell.sent, cell.may_land, cell.is_due = value, True, True
            cell.open_write = log.add_write(self.run, self.source, self.object, record, cell)
            if not self.fields[name].takes(value):
                self._refuse(log, record, cell, f"The field takes {WORDING[self.fields[name].kind]}")
                del values[name]
        if values:
            record.own_until = int(self.writer.api.now() * SECOND) + LANDING
        return values

    def _close(self, log: Log, record: Record, sent: Values, now: Held | None, refusal: str | None) -> None:
        if now:
            _stamp(record, now)
        for cell in (record.cells[name] for name in sent):
            value = now.values[cell.field] if now else cell.value
            if value == self._stored(cell) or (value != cell.value and not refusal):
                self._land(log, cell, value)
                self.written[cell.field] += 1
            else:
                self._refuse(log, record, cell, refusal or NOT_KEPT)
                cell.may_land = not refusal

    def _land(self, log: Log | None, cell: Cell, value: str | None) -> None:
        if log:
            log.settle(cell.open_write, "written")
        if log and cell.undoes:
            log.mark_undone(cell.undoes)
        if cell.undoes and cell.undoes == cell.first_write:
            cell.first_write, cell.is_accepted = None, False
        else:
            cell.first_write = cell.first_write or cell.open_write
        cell.is_due = bool(cell.undoes) or self.fields[cell.field].fitted(cell.wanted) != cell.sent
        cell.value, cell.as_sent = value, cell.sent
        cell.open_write, cell.may_land, cell.sent, cell.undoes = None, False, None, None

    def _refuse(self, log: Log, record: Record, cell: Cell, reason: str) -> None:
        reason = self._screened([self.writer.api.quoted(reason)])[0] or ""
        log.settle(cell.open_write, "refused", reason)
        cell.may_land = False
        self.refusals.append((record.source_id, cell.field, reason))

    def refusal_lines(self, most: int = 3) -> Iterator[str]:
        """The commonest reasons, each with an example."""
        examples = {(name, reason): id for id, name, reason in reversed(self.refusals)}
        for (name, reason), count in Counter(refusal[1:] for refusal in self.refusals).most_common(most):
            more = f" and {count - 1:,} more" * (count > 1)
            yield f"  {self.object}.{name} of {examples[name, reason]}{more}: {reason}"


def _stamp(record: Record, now: Held) -> bool:
    """Whether nobody else has changed the record since ukg last looked."""
    stamp = round(now.updated_at.timestamp() * SECOND)
    is_untouched = record.own_until is not None and stamp <= record.own_until
    record.changed_at, record.own_until = record.changed_at if is_untouched else stamp, stamp
    return is_untouched


def values(count: int) -> str:
    return f"{count:,} value{'s' * (count != 1)}"
