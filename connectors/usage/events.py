"""Events in Segment's shape, as its warehouse tables hold them, or through the user's mapping."""

from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from ..layout import Layout, configure, first_filled, is_excluded
from ..request import Request
from ..rows import DELETED
from ..table import default_columns
from ..tables import FILE, LINE, Wanted, key
from ..values import check_ids, times

# Segment's warehouse tables, which have no `type` column and hold traits as plain columns.
EVENT_TABLES = {"identifies": "identify", "groups": "group", "aliases": "alias", "tracks": "track"}
DESCRIBING = {"users": "identify", "accounts": "group"}
ENVELOPE = {
    "type": ["type"],
    "message_id": ["messageId", "id"],
    "user_id": ["userId"],
    "anonymous_id": ["anonymousId"],
    "previous_id": ["previousId"],
    "group_id": ["groupId", "context.groupId", "accountId"],
    "event": ["event", "name"],
    "timestamp": ["timestamp", "originalTimestamp", "sentAt", "receivedAt"],
    "received_at": ["receivedAt"],
}
ID_COLUMNS = ["user_id", "anonymous_id", "previous_id", "group_id"]
# What a program sends for an ID that it does not have. Taken as one, it would tie strangers together.
NO_ID = ["null", "undefined", "none", "nil", "nan", "[object object]"]
EXCLUDING = "exclude:"  # starts the name of a trait that holds "yes" if it excludes its record


def layouts_for(request: Request) -> dict[str, Layout]:
    common = {"updated_at": ["updated_at", "received_at"], "deleted": list(DELETED)}
    accounts = default_columns("company", request) | common
    accounts |= {"source_id": ["id", "account_id", "group_id"], "parent_id": ["parent_id"]}
    users = default_columns("person", request) | common
    users |= {"source_id": ["id", "user_id"], "employer_ids": ["account_id", "account_ids", "group_id"]}
    layouts = [Layout("accounts", "company", accounts), Layout("users", "person", users)]
    configured = configure([*layouts, Layout("events", None, ENVELOPE)], request)
    # These name the traits of events too, so a table need not have them.
    return {name: replace(layout, required=()) for name, layout in configured.items()}


@dataclass(frozen=True)
class Events:
    """One batch. `traits` has, for users and accounts, the rows that describe one."""

    envelopes: pl.DataFrame  # the columns of ENVELOPE, and is_counted
    traits: dict[str, pl.DataFrame]


@dataclass(frozen=True)
class EventReader:
    layouts: dict[str, Layout]
    request: Request
    table: str | None = None  # one of EVENT_TABLES

    @cached_property
    def wanted(self) -> Wanted:
        envelope = self.layouts["events"]
        names = [name for names in envelope.columns.values() for name in names] + [*envelope.exclude]
        for layout in map(self.layouts.__getitem__, DESCRIBING):
            for target in [*self._targets(layout), *(EXCLUDING + name for name in layout.exclude)]:
                names += [name for group in self._trait_names(layout, target) for name in group]
        identifying = [name for column in ID_COLUMNS for name in envelope.columns[column]]
        return Wanted(tuple(names), tuple(identifying), note=self.request.note)

    def events(self, batch: pl.DataFrame) -> Events:
        envelopes = self._envelopes(batch)
        # An excluded track is not counted. Other calls are dropped only by the columns of their envelope.
        exclude = self.layouts["events"].exclude
        by_envelope = {name: values for name, values in exclude.items() if not self._may_be_trait(name)}
        is_dropped = pl.when(envelopes["is_counted"]).then(is_excluded(batch, exclude))
        kept = batch.with_columns(kept=~is_dropped.otherwise(is_excluded(batch, by_envelope)))["kept"]
        if not kept.all():
            batch, envelopes = batch.filter(kept), envelopes.filter(kept)
        return Events(envelopes, {name: self._traits(batch, envelopes, self.layouts[name]) for name in DESCRIBING})

    def _may_be_trait(self, name: str) -> bool:
        """A table holds traits as plain columns, beside those of the envelope."""
        envelope = {key(name) for names in self.layouts["events"].columns.values() for name in names}
        return key(name) not in envelope - {"name"}

    def _envelopes(self, batch: pl.DataFrame) -> pl.DataFrame:
        layout = self.layouts["events"]
        columns = {target: first_filled(batch, layout.columns[target]) for target in ENVELOPE}
        if "message_id" in layout.chosen and len(parts := layout.columns["message_id"]) > 1:
            joined = pl.concat_str([first_filled(batch, [part]).fill_null("") for part in parts], separator="\n")
            columns["message_id"] = joined
        rows = batch.select(FILE, LINE, **columns)
        for column in ID_COLUMNS:
            check_ids(rows, column, self.request)
        at, received = times(rows, "timestamp", self.request), times(rows, "received_at", self.request)
        call = pl.col("type").str.to_lowercase().fill_null(EVENT_TABLES.get(self.table or "", "track"))
        return rows.with_columns(
            *(pl.when(~pl.col(name).str.to_lowercase().is_in(NO_ID)).then(name) for name in ID_COLUMNS),
            type=call,
            is_counted=~call.is_in(["identify", "group", "alias"]),
            # A device whose clock runs ahead must not make its traits the latest for ever.
            timestamp=pl.min_horizontal(at, received),
        )

    def _targets(self, layout: Layout) -> list[str]:
        return layout.attributes(self.request) + [name for name in layout.columns if name.startswith("id:")]

    def _trait_names(self, layout: Layout, target: str) -> tuple[list[str], list[str]]:
        """Where a trait is in the call that describes its record, and where in any event."""
        if target.startswith(EXCLUDING):
            name = target.removeprefix(EXCLUDING)
            return [f"traits.{name}", *[name] * self._may_be_trait(name)], []
        names = list(layout.columns[target])
        if target not in layout.chosen:
            names += {"company": ["company.name"], "domain": ["url"]}.get(target, [])
            if target in ("street", "city", "region", "postcode", "country"):
                names += [f"address.{name}" for name in names]
        own = [f"traits.{name}" for name in names]
        own += [name for name in names if self._may_be_trait(name)]
        anywhere = [
            name for name in names if target in layout.chosen and "." in name and not key(name).startswith("traits")
        ]
        if layout.name == "users":
            anywhere += [f"context.traits.{name}" for name in names]
        return own, anywhere

    def _traits(self, batch: pl.DataFrame, envelopes: pl.DataFrame, layout: Layout) -> pl.DataFrame:
        is_own = envelopes["type"] == DESCRIBING[layout.name]
        traits = {}
        for target in self._targets(layout):
            own, anywhere = self._trait_names(layout, target)
            if any(key(name) in batch.columns for name in own + anywhere):
                masked = batch.select(
                    pl.when(is_own | (name in map(key, anywhere))).then(name)
                    for name in dict.fromkeys(map(key, own + anywhere))
                    if name in batch.columns
                )
                traits[target] = masked.select(first_filled(masked, own + anywhere, keep_lists=True)).to_series()
        for name, values in layout.exclude.items():
            if own := [n for n in self._trait_names(layout, EXCLUDING + name)[0] if key(n) in batch.columns]:
                verdict = pl.when(is_excluded(batch, dict.fromkeys(own, values))).then(pl.lit("yes"))
                is_given = is_own & first_filled(batch, own).is_not_null()
                verdicts = batch.select(pl.when(is_given).then(verdict.otherwise(pl.lit("no"))))
                traits[EXCLUDING + name] = verdicts.to_series()
        if layout.name == "users":
            who = {"id": pl.coalesce("user_id", "anonymous_id"), "is_anonymous": pl.col("user_id").is_null()}
        else:
            who = {"id": pl.col("group_id"), "is_anonymous": pl.lit(False)}
        described = envelopes.select(**who, at="timestamp").with_columns(**traits)
        has_traits = pl.any_horizontal(pl.lit(False), *(pl.col(name).is_not_null() for name in traits))
        return described.filter(has_traits, pl.col("id").is_not_null())
