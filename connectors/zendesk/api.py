"""Pulling Zendesk's incremental exports."""

import base64
from collections import deque
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from ukg.errors import UkgError

from ..extract import SUCCESSORS, Extract
from ..http import Api, Clock, Refused
from ..layout import Layout
from ..live import Progress, continues, keys_of, updated
from ..request import Request, Snapshot
from ..tables import read_objects
from .objects import EXPORTED, IDENTITIES, details_of, from_rows, layouts_for, rows_for, with_memberships

PAGE = 1000
EXPORTS_A_MINUTE = 10  # whatever the plan
WITHHELD = 65  # seconds: Zendesk refuses a start within the latest minute


def pull_api(request: Request) -> Snapshot:
    with Api(request, _sign_in) as api:
        org = api.url.netloc.decode()
        is_incremental = continues(request, org)
        progress = Progress(request, org, request.cursor["positions"] if is_incremental else None)
        layouts, exports = layouts_for(request), Exports(api, progress)
        for name in EXPORTED:
            exports.read(layouts[name])
        rows = {name: rows_for(progress.table(name), layouts[name], request) for name in EXPORTED}
        previous = _without_memberships(request.previous()) if is_incremental else Extract()
        changed = {name: table["source_id"] for name, table in rows.items()}
        extract = updated(previous, changed, from_rows(rows, request))
        merges = _merges(api, previous, rows["organizations"].drop_nulls("deleted_at")["source_id"])
        memberships = _memberships(api, layouts["organization_memberships"])
    progress.finish()
    employers = extract.records.filter(object="users").select("object", "source_id", "employer_ids")
    return Snapshot(
        Extract(
            with_memberships(extract.records, memberships), pl.concat([extract.successors, merges]), extract.activities
        ),
        {"org": org, "positions": progress.positions},
        {"default_organizations": employers},
    )


def _sign_in(api: Api) -> str:
    request = api.request
    if request.has_credential("API_TOKEN") and not request.has_credential("CLIENT_ID"):
        request.note("Zendesk ends API tokens on 2027-04-30. Move to OAuth client credentials before then.")
        pair = f"{request.credential('EMAIL')}/token:{api.secret('API_TOKEN')}"
        return f"Basic {base64.b64encode(pair.encode()).decode()}"
    grant = {
        "grant_type": "client_credentials",
        "client_id": request.credential("CLIENT_ID"),
        "client_secret": api.secret("CLIENT_SECRET"),
        "scope": "read",
        "expires_in": 3600,
    }
    return f"Bearer {api.token('/oauth/tokens', data=grant)['access_token']}"


@dataclass
class Exports:
    api: Api
    progress: Progress
    calls: deque[float] = field(default_factory=lambda: deque(maxlen=EXPORTS_A_MINUTE))
    is_long: bool = False

    def read(self, layout: Layout) -> None:
        """To the end of the stream. The position is Zendesk's own, never the clock's."""
        name, wanted = layout.name, layout.wanted(self.api.request)
        while True:
            position = self.progress.positions.get(name)
            page = self._page(name, position)
            following = page.get("end_time" if name == "organizations" else "after_cursor") or position
            if not page["end_of_stream"] and following == position:
                raise UkgError(
                    f"{self.api.request.name}: Zendesk's export of {name} gives the same page again and again, as "
                    "when over 1,000 changed in one second. Nothing was changed. Touch some of them so that "
                    "their times differ, or read an export with `path`."
                )
            self.progress.advance(name, following, read_objects(_with_identities(page, name), name, wanted))
            if page["end_of_stream"]:
                return

    def _page(self, name: str, position: Any) -> dict[str, Any]:
        # A few short pages stay within the limit by themselves, and would only be slowed.
        if self.is_long and len(self.calls) == EXPORTS_A_MINUTE:
            Clock.sleep(max(self.calls[0] + 61 - Clock.now(), 0))
        if name == "organizations":
            start = min(position or 0, int(self.api.now()) - WITHHELD)
            page = self.api.get("/api/v2/incremental/organizations.json", start_time=start, per_page=PAGE)
        else:
            parameters = {"cursor": position} if position else {"start_time": 0}
            parameters |= {"include": "identities"} if name == "users" else {}
            page = self.api.get(f"/api/v2/incremental/{name}/cursor.json", per_page=PAGE, **parameters)
        self.calls.append(Clock.now())
        self.is_long |= len(page[name]) >= PAGE / 2
        return page


def _with_identities(page: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """Each user with the other addresses that were theirs at the time of this page."""
    records = {record["id"]: record for record in page[name]}
    for identity in sorted(page.get("identities") or (), key=lambda identity: str(identity["value"])):
        attribute = IDENTITIES.get(identity["type"])
        if attribute and identity["user_id"] in records and identity.get("verified") is not False:
            records[identity["user_id"]].setdefault(f"other_{attribute}s", []).append(identity["value"])
    return list(records.values())


def _memberships(api: Api, layout: Layout) -> pl.DataFrame:
    """All of them, because they have no incremental export."""
    memberships: list[Any] = []
    links, link = set(), "/api/v2/organization_memberships?page[size]=100"
    while link:
        if link in links:
            raise UkgError(f"{api.request.name}: Zendesk's list of memberships goes in a circle. Run again later.")
        links.add(link)
        page = api.get(link)
        memberships += [{name: row[name] for name in ("user_id", "organization_id")} for row in page[layout.name]]
        link = page["links"]["next"] if page["meta"]["has_more"] else ""
    return details_of(read_objects(memberships, layout.name, layout.wanted(api.request)), layout, api.request)


def _without_memberships(previous: Snapshot) -> Extract:
    records = previous.extract.records.drop("employer_ids").join(
        previous.memory["default_organizations"], on=["object", "source_id"], how="left"
    )
    return replace(previous.extract, records=records)


def _merges(api: Api, previous: Extract, deleted: pl.Series) -> pl.DataFrame:
    """The winners, for those newly deleted organizations that lost a merge."""
    merges = set()
    for loser in deleted.filter(deleted.is_in(keys_of(previous, "organizations").implode())):
        try:
            listed = api.get(f"/api/v2/organizations/{int(loser)}/merges").get("organization_merges", ())
        except Refused as refusal:
            if refusal.status not in (403, 404):
                raise
            continue
        merges |= {
            ("company", loser, str(merge["winner_id"]), "merged")
            for merge in listed
            if str(merge["loser_id"]) == loser and merge.get("status", "complete") == "complete"
        }
    return pl.DataFrame(sorted(merges), schema=SUCCESSORS, orient="row")
