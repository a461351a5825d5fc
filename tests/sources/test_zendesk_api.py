import random

import pytest
from inspection import holders
from sources.fake_zendesk import DAY, FORBIDDEN, NO_SCOPE, FakeZendesk
from sources.loopback import Reply, cut
from sources.puller import content
from ukg.connectors.zendesk import exports


def pull(puller, clock, **options):
    clock.time += 61  # Zendesk withholds the latest minute.
    return puller.pull(**options)


@pytest.fixture(params=["exports", "lists", "lists without side-loads"])
def either_way(request, zendesk):
    zendesk.is_closed, zendesk.side_loads = request.param != "exports", "without" not in request.param


def organizations(zendesk, count):
    return [zendesk.insert("organizations", name=f"Company {number}") for number in range(count)]


def test_records_keep_64_bit_ids_identities_and_memberships(zendesk, puller, clock, either_way):
    first, second = organizations(zendesk, 2)
    user = zendesk.insert("users", name="Ines", email="ines@larkfen.example", organization_id=second)
    zendesk.insert("users", name="Our Agent", role="agent")
    ticket = zendesk.insert("tickets", subject="Help", requester_id=user, organization_id=second)
    zendesk.memberships = {(user, first), (user, second)}
    zendesk.identities = [
        {"user_id": user, "type": "email", "value": value, "verified": verified}
        for value, verified in [("ines@larkfen.example", True), ("i@home.example", True), ("ceo@ossery.example", False)]
    ]
    assert pull(puller, clock).records == {
        "9007199254740993": {"name": "Company 0"},
        "9007199254740994": {"name": "Company 1"},
        str(user): {
            "name": "Ines",
            "email": ["ines@larkfen.example", "i@home.example"],
            "employer_ids": [str(second), str(first)],
        },
    }
    assert puller.activities[str(ticket)]["person_id"] == str(user)
    version = puller.version
    assert pull(puller, clock).version == version
    zendesk.memberships.remove((user, first))
    assert pull(puller, clock).records[str(user)]["employer_ids"] == str(second)


def test_deletions_and_merges_are_followed(zendesk, puller, clock, either_way):
    winner, loser, deleted = organizations(zendesk, 3)
    kept, gone = zendesk.insert("users", name="Kept"), zendesk.insert("users", name="Gone")
    open_ticket, removed = zendesk.insert("tickets"), zendesk.insert("tickets")
    pull(puller, clock)
    zendesk.merge(loser, winner)
    zendesk.update("organizations", deleted, deleted_at="2027-01-15T08:00:00Z")
    zendesk.update("users", gone, active=False, name="Permanently Deleted User")
    zendesk.update("tickets", removed, status="deleted")
    assert sorted(pull(puller, clock).records) == [str(winner), str(kept)]
    assert list(puller.activities) == [str(open_ticket)]
    assert pull(puller, clock).successors == [(str(loser), str(winner), "merged")]


def test_a_change_in_the_withheld_minute_or_by_the_system_is_not_skipped(zendesk, puller, clock):
    ticket = zendesk.insert("tickets")
    pull(puller, clock)
    zendesk.update("tickets", ticket, by_system=True, status="closed")
    (recent,) = organizations(zendesk, 1)
    assert puller.pull().activities[str(ticket)]["is_open"]
    assert not pull(puller, clock).activities[str(ticket)]["is_open"]
    assert list(puller.records) == [str(recent)]


def test_a_long_export_ends_and_is_paced(zendesk, puller, clock, monkeypatch):
    monkeypatch.setattr(exports, "PAGE", zendesk.page_size)
    zendesk.exports_a_minute = 10
    ids = organizations(zendesk, 30)
    assert list(pull(puller, clock).records) == list(map(str, ids))
    assert zendesk.throttled == 0
    assert zendesk.count("organizations.json") == 15


def test_an_export_that_makes_no_progress_gives_way_to_the_list(zendesk, puller, clock):
    for id in organizations(zendesk, 5):
        zendesk.changed[id] = zendesk.changed[id][0], 1_700_000_000
    assert len(puller.pull().records) == 5
    assert "same page again" in puller.notes


@pytest.mark.parametrize(
    ("account", "cause"),
    [
        ({"is_closed": True}, "closed to this integration as a third party's"),
        ({"role": "agent"}, "not an admin"),
        ({"has_read_scope": False}, "lacks the `read` scope"),
    ],
)
def test_a_refused_export_is_explained_once_and_the_lists_are_read(zendesk, puller, clock, account, cause):
    organizations(zendesk, 4)
    vars(zendesk).update(account)
    assert len(pull(puller, clock).records) == 4
    (note,) = puller.notes.splitlines()
    assert cause in note and "list endpoints" in note


def test_nothing_is_dropped_when_the_lists_are_refused_or_partial(zendesk, puller, clock):
    organizations(zendesk, 1)
    pull(puller, clock)
    zendesk.role, zendesk.is_restricted = "agent", True
    assert "may not see every record" in puller.refused()
    zendesk.is_restricted = False
    zendesk.on("/deleted_tickets", FORBIDDEN)
    said = puller.refused()
    assert "not an admin" in said and "tickets were refused too (403 Forbidden You do not have access" in said
    zendesk.on("/api/v2", NO_SCOPE, times=3)
    said = puller.refused()
    assert "`read` scope" in said and "organizations were refused too" in said


def test_a_first_load_by_lists_has_archived_tickets_and_fresh_values(zendesk, puller, clock):
    archived = zendesk.insert("tickets", status="closed")
    clock.time += 200 * DAY
    stale, unindexed = zendesk.insert("tickets", status="solved"), zendesk.insert("tickets")
    zendesk.indexed = {stale: zendesk.rows["tickets"][stale] | {"status": "open"}, unindexed: None}
    exported = pull(puller, clock).extract
    zendesk.is_closed = True
    assert content(puller.afresh()) == content(exported)
    assert list(puller.activities) == [str(archived), str(stale), str(unindexed)]


def test_an_unlisted_ticket_goes_only_when_zendesk_says_that_it_is_gone(zendesk, puller, clock):
    zendesk.is_closed = True
    archived, deleted = (zendesk.insert("tickets", status="closed") for _ in range(2))
    purged = zendesk.insert("tickets")
    clock.time += 119 * DAY
    puller.pull()
    del zendesk.rows["tickets"][purged]
    clock.time += 2 * DAY
    assert list(puller.pull().activities) == [str(archived), str(deleted)]
    zendesk.update("tickets", deleted, status="deleted")
    zendesk.indexed[archived] = None
    clock.time += 40 * DAY  # longer than a deleted ticket is listed
    assert list(puller.pull().activities) == [str(archived)]


def test_lists_stop_below_the_watermark_and_catch_up_on_the_system_daily(zendesk, puller, clock):
    zendesk.is_closed = True
    first, *_, last = (zendesk.insert("tickets") for _ in range(12))
    clock.time += 2 * 3600
    puller.pull()
    zendesk.update("tickets", first, by_system=True, status="solved")
    zendesk.update("tickets", last, status="pending")
    zendesk.calls.clear()
    assert puller.pull().activities[str(last)]["status"] == "pending"
    assert (zendesk.count("v2/tickets"), zendesk.count("/search")) == (1, 0)
    clock.time += DAY
    assert not puller.pull().activities[str(first)]["is_open"]


def test_a_record_that_changes_while_it_is_listed_is_not_taken_for_deleted(zendesk, puller, clock):
    ids = organizations(zendesk, 9)
    pull(puller, clock)
    zendesk.is_closed = True
    zendesk.on("v2/organizations", lambda reply: zendesk.update("organizations", ids[4], name="Renamed") or reply)
    assert len(puller.pull().records) == 9


@pytest.mark.parametrize(("pause", "searches"), [(60, 2), (7200, 5)], ids=["soon", "after the cursor expired"])
def test_an_interrupted_load_by_lists_resumes(zendesk, puller, clock, pause, searches):
    zendesk.is_closed = True
    tickets = [zendesk.insert("tickets", status="closed") for _ in range(10)]
    clock.time += 200 * DAY
    zendesk.on("/search", Reply(b"", 500), after=2, times=6)
    puller.refused()
    clock.time += pause
    zendesk.update("tickets", tickets[0], status="deleted")
    tickets.append(zendesk.insert("tickets", status="closed"))
    zendesk.calls.clear()
    assert sorted(puller.pull().activities) == list(map(str, tickets[1:]))
    assert zendesk.count("/search") == searches


def test_retry_after_is_honoured_and_tokens_are_renewed(zendesk, puller, clock):
    ids = organizations(zendesk, 5)
    zendesk.on("/incremental", Reply({"error": "APIRateLimitExceeded"}, 429, {"Retry-After": 42}))
    zendesk.on("/incremental", zendesk.expire_tokens)
    assert len(pull(puller, clock).records) == len(ids)
    assert clock.sleeps == [42]
    assert len(zendesk.issued) == 2
    assert int(zendesk.calls[0].form["expires_in"]) >= 300


def test_a_failed_pull_moves_no_cursor(zendesk, puller, clock):
    organizations(zendesk, 1)
    pull(puller, clock)
    (added,) = organizations(zendesk, 1)
    clock.time += 61
    zendesk.on("/tickets", cut, times=6)
    assert "connection failed" in puller.refused()
    assert str(added) in puller.pull().records


def test_an_interrupted_first_load_resumes(zendesk, puller, clock):
    users = [zendesk.insert("users", name=str(number)) for number in range(10)]
    clock.time += 61
    zendesk.on("/users", Reply(b"", 500), after=2, times=6)
    puller.refused()
    zendesk.calls.clear()
    assert list(puller.pull().records) == list(map(str, users))
    assert zendesk.count("/users") == 2


def test_api_tokens_work_while_they_last(zendesk, puller, clock):
    organizations(zendesk, 1)
    puller.write({".env": f"CRM_EMAIL=ukg@larkfen.example\nCRM_API_TOKEN={zendesk.secret}\n"})
    assert len(pull(puller, clock).records) == 1
    assert "2027-04-30" in puller.notes
    assert "CRM_CLIENT_ID is not set" in puller.refused({".env": ""})


def test_another_account_is_refused(zendesk, puller, clock):
    organizations(zendesk, 1)
    pull(puller, clock)
    with FakeZendesk(clock) as other:
        assert "--confirm-org crm" in puller.configure(type="zendesk", url=other.url).refused()


@pytest.mark.parametrize("url", ["http://larkfen.invalid", "larkfen.invalid", "ftp://127.0.0.1"])
def test_an_address_without_https_is_refused_before_any_call(puller, url):
    assert "https://" in puller.configure(type="zendesk", url=url).refused()


# For each of five pulls: how many calls to the exports succeed before they close.
CLOSINGS = {
    "never": [None] * 5,
    "from the start": [0] * 5,
    "in the first load": [6, 0, 0, 0, 0],
    "between pulls": [None, None, 0, 0, 0],
    "in a later pull": [None, None, None, None, 2],
    "for a while": [None, 0, 0, None, None],
}


@pytest.mark.parametrize(("seed", "closings"), list(enumerate(CLOSINGS.values())), ids=list(CLOSINGS))
def test_incremental_pulls_equal_a_fresh_export(zendesk, puller, clock, seed, closings):
    dice = random.Random(seed)
    faults = [cut, zendesk.expire_tokens, Reply(b"", 429, {"Retry-After": 3}), Reply(b"{", 200)]
    live, users, merges = organizations(zendesk, 12), [], []
    for turn, closing in enumerate(closings):
        for _ in range(7):
            organization, other = dice.sample(live, 2)
            users.append(zendesk.insert("users", email=f"{dice.random()}@x.example", organization_id=organization))
            user = dice.choice(users)
            match dice.randrange(8):
                case 0:
                    zendesk.update(
                        "organizations", organization, domain_names=[f"{dice.random()}.example", "b.example"]
                    )
                case 1:
                    zendesk.merge(organization, other)
                    live.remove(organization)
                    merges += zendesk.merges[-1:] * bool(turn)  # a first load never knew the loser
                case 2:
                    zendesk.update("users", user, **dice.choice([{"active": False}, {"role": "agent"}]))
                case 3:
                    zendesk.memberships ^= {(user, other)}
                case 4:
                    zendesk.identities.append({"user_id": user, "type": "email", "value": f"{other}@y.example"})
                    zendesk.update("users", user)
                case 5 if zendesk.rows["tickets"]:
                    ticket = dice.choice(list(zendesk.rows["tickets"]))
                    zendesk.update("tickets", ticket, status=dice.choice(["deleted", "solved"]))
                case _:
                    zendesk.insert("tickets", requester_id=user, organization_id=organization)
        zendesk.on("/api", dice.choice(faults), after=dice.randrange(4))
        if closing is not None:
            zendesk.on("/incremental", FORBIDDEN, after=closing, times=9)
        clock.time += dice.choice([0, 7200])
        pull(puller, clock, allow_drop=("crm",))
        assert ("list endpoints" in puller.notes) == (closing is not None)
        zendesk.faults.clear()
    assert content(puller.extract) == content(puller.afresh())
    assert puller.successors == [(str(m["loser_id"]), str(m["winner_id"]), "merged") for m in sorted(merges, key=str)]


def test_an_organizations_field_is_not_looked_for_in_users(zendesk, puller, clock):
    firm = zendesk.insert("organizations", name="larkfen", organization_fields={"legal": "Larkfen Ltd"})
    user = zendesk.insert("users", name="Ines")
    puller.configure(type="zendesk", url=zendesk.url, fields={"name": "organization_fields.legal"})
    assert pull(puller, clock).records == {str(firm): {"name": "Larkfen Ltd"}, str(user): {"name": "Ines"}}


def test_the_waiting_pages_of_a_load_never_hold_an_erased_person(zendesk, puller, clock):
    maria = zendesk.insert("users", name="Maria Okafor", email="maria@larkfen.example")
    zendesk.insert("tickets", subject="Okafor here", requester_id=maria)
    others = [zendesk.insert("users", name=f"Person {number}") for number in range(10)]
    clock.time += 61
    puller.workspace.run()
    puller.workspace.ukg(f"erase crm:{maria} --yes")
    zendesk.on("/organization_memberships", Reply(b"", 500), times=6)
    puller.refused()
    assert list(puller.project.state.glob("extracts/crm/loading/users.*"))
    assert holders(puller.project.state, "okafor", "maria") == []
    assert list(puller.pull().records) == list(map(str, others))
    assert [row["name"] for row in puller.activities.values()] == ["[erased]"]
