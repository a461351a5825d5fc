"""The rules of docs/identity.md, one ID and one record at a time. It shares no code with ukg."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from math import inf


@dataclass
class Period:
    id: int
    start: int
    end: float = inf


class Oracle:
    def __init__(self, sources):
        self.sources = sources
        self.run = 0
        self.issued = {}  # ID: the run
        self.leads_to = {}  # retired ID: ID
        self.periods = defaultdict(list)  # by record
        self.id_of = {}

    def redirects(self):
        live = set(self.id_of.values())
        return {old: new for old, new in self.leads_to.items() if new in live}

    def apply(self, groups, masters):
        """`groups` are frozensets of records; `masters` maps a record that was merged away to its master."""
        self.run += 1
        group_of = {record: group for group in groups for record in group}
        speaks_for = {loser: group_of[master] for loser, master in masters.items() if master in group_of}
        speaks_for |= group_of

        holders = defaultdict(dict)  # ID: record: period
        for record in speaks_for:
            for period in self.periods[record]:
                if self.end_of(period.id) == self.end_of(self.periods[record][-1].id):
                    holders[period.id][record] = period
        for id, periods in holders.items():
            last = max(period.end for period in periods.values())
            holders[id] = {record: period for record, period in periods.items() if period.end == last}

        won = defaultdict(list)
        for id in holders:
            best = min(holders[id], key=lambda r, id=id: self.split_order(r, id, holders, speaks_for, group_of))
            won[speaks_for[best]].append(id)

        id_of, retired = {}, {}
        for group in groups:
            if won[group]:
                kept = min(won[group], key=lambda id: self.merge_order(id, group, won, holders, speaks_for, masters))
            else:
                kept = len(self.issued) + 1
                self.issued[kept] = self.run
            id_of |= dict.fromkeys(group, kept)
            retired |= {id: kept for id in won[group] if id != kept}
        self.leads_to = {old: retired.get(new, new) for old, new in self.leads_to.items() if old not in holders}
        self.leads_to |= retired
        for record in {*self.id_of, *id_of}:
            if self.id_of.get(record) != id_of.get(record):
                if record in self.id_of:
                    self.periods[record][-1].end = self.run
                if record in id_of:
                    self.periods[record].append(Period(id_of[record], self.run))
        self.id_of = id_of

    def end_of(self, id):
        return self.leads_to.get(id, id)

    def came_by_merge(self, id, group, holders, speaks_for):
        first = {r: min(period.start for period in self.periods[r] if period.id == id) for r in holders[id]}
        parts = {speaks_for[record] for record in first}
        owners = {speaks_for[record] for record in first if first[record] == min(first.values())}
        if owners != parts and all(self.entered_by_merge(id, part, holders, speaks_for) for part in parts):
            return group not in owners
        return self.entered_by_merge(id, group, holders, speaks_for)

    def entered_by_merge(self, id, group, holders, speaks_for):
        part = {record: period for record, period in holders[id].items() if speaks_for[record] == group}
        start = min(period.start for period in part.values())
        claimed = {each for each in holders if group in map(speaks_for.get, holders[each])} - {id}
        return any(
            (record in holders.get(earlier.id, ()) and holders[earlier.id][record].end <= start)
            or (following is period and earlier.id in claimed)
            for record, period in part.items()
            if period.start == start
            for earlier, following in pairwise([*self.periods[record], None])
        )

    def split_order(self, record, id, holders, speaks_for, group_of):
        return (
            record not in group_of,
            self.came_by_merge(id, speaks_for[record], holders, speaks_for),
            self.sources.index(record.source),
            self.periods[record][0].start,
            record.source_id,
        )

    def merge_order(self, id, group, won, holders, speaks_for, masters):
        def part(id):
            return [record for record in holders[id] if speaks_for[record] == group]

        def is_whole(id):
            return len(part(id)) == len(holders[id])

        def was_last(id):
            return any(self.periods[record][-1].id == id for record in part(id))

        end = holders[id][part(id)[0]].end
        ends = {max((each.end for each in self.periods[record] if each.id == id), default=None) for record in group}
        has_own = any(is_whole(other) and not was_last(other) for other in won[group])
        lost_in_source = any(
            self.id_of.get(loser) == id != self.id_of.get(master) and self.id_of.get(master) in won[group]
            for loser, master in masters.items()
        )
        return (
            not is_whole(id) and has_own and self.came_by_merge(id, group, holders, speaks_for),
            lost_in_source or None in ends or (inf not in ends and len(ends) > 1),
            end != inf,
            -inf if was_last(id) else -len(part(id)),
            -inf if was_last(id) else -end,
            lost_in_source,
            self.issued[id],
            min((self.sources.index(record.source), record.source_id) for record in part(id)),
        )
