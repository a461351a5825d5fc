import random

import pytest
from sources.fake_zendesk import FakeZendesk
from sources.loopback import Reply, cut
from sources.puller import content
from ukg.connectors.zendesk import api


def pull(puller, clock, **options):
    clock.time += 61  # Zendesk withholds the latest minute.
    return puller.pull(**options)


def organizations(zendesk, count):
    return [zendesk.insert("organizations", name=f"Company {number}") for number in range(count)]


def test_records_keep_64_bit_ids_identities_and_memberships(zendesk, puller, clock):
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


def test_deletions_and_merges_are_followed(zendesk, puller, clock):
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
    monkeypatch.setattr(api, "PAGE", zendesk.page_size)
    zendesk.exports_a_minute = 10
    ids = organizations(zendesk, 30)
    assert list(pull(puller, clock).records) == list(map(str, ids))
    assert zendesk.throttled == 0
    assert zendesk.count("organizations.json") == 15


def test_an_export_that_makes_no_progress_fails_loudly(zendesk, puller, clock):
    for id in organizations(zendesk, 5):
        zendesk.changed[id] = zendesk.changed[id][0], 1_700_000_000
    assert "same page again" in puller.refused()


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


@pytest.mark.parametrize("seed", range(2))
def test_incremental_pulls_equal_a_fresh_one(zendesk, puller, clock, seed):
    dice = random.Random(seed)
    faults = [cut, zendesk.expire_tokens, Reply(b"", 429, {"Retry-After": 3}), Reply(b"{", 200)]
    live, users = organizations(zendesk, 12), []
    for _ in range(5):
        for _ in range(7):
            organization, other = dice.sample(live, 2)
            users.append(zendesk.insert("users", email=f"{dice.random()}@x.example", organization_id=organization))
            user = dice.choice(users)
            match dice.randrange(7):
                case 0:
                    zendesk.update(
                        "organizations", organization, domain_names=[f"{dice.random()}.example", "b.example"]
                    )
                case 1:
                    zendesk.merge(organization, other)
                    live.remove(organization)
                case 2:
                    zendesk.update("users", user, **dice.choice([{"active": False}, {"role": "agent"}]))
                case 3:
                    zendesk.memberships ^= {(user, other)}
                case 4:
                    zendesk.identities.append({"user_id": user, "type": "email", "value": f"{other}@y.example"})
                    zendesk.update("users", user)
                case _:
                    zendesk.insert("tickets", requester_id=user, organization_id=organization)
        zendesk.on("/api", dice.choice(faults), after=dice.randrange(4))
        pull(puller, clock)
    assert content(puller.extract) == content(puller.afresh())
