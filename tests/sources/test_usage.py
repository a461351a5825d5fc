import gzip
import random
from collections import Counter

import pytest
from sources.puller import content, ndjson
from ukg.connectors.tables import json_rows

from ukg.connectors import usage


@pytest.fixture
def puller(puller):
    return puller.configure(type="usage", path="crm")


def call(type, user=None, day=1, **more):
    return {"type": type, "userId": user, "timestamp": f"2026-03-{day:02}T09:00:00Z", **more}


def counts(puller):
    totals = Counter()
    for company, person, events in puller.extract.usage.select("company_id", "person_id", "events").rows():
        totals[company, person] += events
    return dict(totals)


def test_the_latest_of_each_trait_wins_and_groups_are_employers(puller):
    events = ndjson(
        call("identify", "u1", 3, traits={"email": "new@larkfen.example", "company": {"name": "Larkfen"}}),
        call("identify", "u1", 2, traits={"email": "old@larkfen.example", "firstName": "Ines"}),
        call("group", "u1", 1, groupId="w1", traits={"name": "First", "website": "larkfen.example"}),
        call("group", "u1", 2, groupId="w2"),
        call("track", "u1", 4, context={"groupId": "w3"}, name="not a trait"),
        call("track", "undefined", 4, context={"groupId": "w3"}),
    )
    assert puller.pull({"crm/events.ndjson": events}).records == {
        "w1": {"name": "First", "domain": "larkfen.example"},
        "w2": {},
        "w3": {},
        "u1": {
            "email": "new@larkfen.example",
            "first_name": "Ines",
            "company": "Larkfen",
            "employer_ids": ["w2", "w1", "w3"],
        },
    }
    assert counts(puller) == {("w3", "u1"): 1, ("w3", None): 1}


def test_events_accumulate_and_count_once(puller):
    first = ndjson(call("track", "u1", messageId="m1"), call("track", "u1", messageId="m1"), *[call("page", "u2")] * 2)
    assert counts(puller.pull({"crm/1.ndjson": first})) == {(None, "u1"): 1, (None, "u2"): 2}
    grown = first + ndjson(call("page", "u2"))
    later = gzip.compress(ndjson(call("track", "u1", messageId="m1"), call("track", "u1", messageId="m2")).encode())
    expected = {(None, "u1"): 2, (None, "u2"): 3}
    assert counts(puller.pull({"crm/1.ndjson": grown, "crm/2026/03/1772442900.gz": later})) == expected
    assert counts(puller.pull({"crm/1.ndjson": None})) == expected
    assert counts(puller.pull(full=True)) == expected
    assert counts(puller.pull({"crm/renamed.ndjson": grown})) == expected


def test_a_new_setting_applies_to_events_whose_files_remain(puller):
    events = ndjson(
        call("identify", "staff", traits={"plan": "Internal"}),
        call("track", "staff", event="Opened"),
        call("track", "u1", event="Ping"),
        call("track", "u1", event="Opened"),
        call("group", "u1", groupId="w1", traits={"crm_id": "001x"}),
    )
    puller.pull({"crm/events.ndjson": events})
    puller.configure(type="usage", path="crm", exclude={"plan": "internal", "event": "Ping"}, ids={"sf": "crm_id"})
    assert puller.pull().records == {"w1": {"id:sf": "001x"}, "u1": {"employer_ids": "w1"}}
    assert counts(puller) == {("w1", "u1"): 1}


def test_anonymous_ids_and_aliases(puller):
    events = ndjson(
        call("track", anonymousId="a1"),
        call("identify", anonymousId="a1", traits={"email": "ines@larkfen.example"}),
        call("identify", anonymousId="shared", traits={"email": "whose@larkfen.example"}),
        call("track", anonymousId="shared"),
        call("identify", "u2", anonymousId="shared"),
        call("identify", "u3", anonymousId="shared"),
    )
    assert puller.pull({"crm/1.ndjson": events}).records == {"u2": {}, "u3": {}}
    puller.pull({"crm/2.ndjson": ndjson(call("alias", "u1", previousId="a1"), call("alias", "u3", previousId="u2"))})
    assert puller.records == {"u1": {"email": "ines@larkfen.example"}, "u2": {}, "u3": {}}
    assert counts(puller) == {(None, "u1"): 1}
    assert puller.successors == [("u2", "u3", "alias")]


def test_warehouse_tables(puller):
    files = {
        "crm/identifies.csv": "id,user_id,email,name,timestamp\nm1,u1,old@larkfen.example,Ines,2026-03-01 09:00:00\n",
        "crm/groups.csv": "id,user_id,group_id,name,website\nm2,u1,w1,Larkfen,larkfen.example\n",
        "crm/tracks.csv": "id,user_id,event,context_group_id\nm3,u1,board_shared,w1\nm4,u1,opened,\n",
        "crm/board_shared.csv": "id,user_id,name,context_group_id\nm3,u1,Q3 plan,w1\n",
        "crm/users.csv": "id,email,account_id\nu1,ines@larkfen.example,\nu2,,w9\n",
    }
    assert puller.pull(files).records == {
        "w1": {"name": "Larkfen", "domain": "larkfen.example"},
        "u1": {"name": "Ines", "email": "ines@larkfen.example", "employer_ids": "w1"},
        "u2": {"employer_ids": "w9"},
    }
    assert counts(puller) == {("w1", "u1"): 2}
    assert "u2" not in puller.pull({"crm/users.csv": "id\nu1\n"}).records
    assert "crm/users.csv" in puller.refused({"crm/users.csv": None})


@pytest.mark.parametrize("seed", range(3))
def test_files_that_arrive_one_by_one_in_small_batches_equal_one_reading(puller, monkeypatch, seed):
    dice, events = random.Random(seed), []
    for number in range(90):
        user, group = f"u{dice.randrange(5)}", f"w{dice.randrange(3)}"
        event = call(dice.choice(["identify", "group", "track", "track"]), user, messageId=f"m{number}", groupId=group)
        event |= {"timestamp": 1_772_000_000 + dice.randrange(10**6), "traits": {dice.choice(["name", "city"]): number}}
        events += [event] * dice.randint(1, 2)
    dice.shuffle(events)
    with monkeypatch.context() as patch:
        for module, name, size in [
            (json_rows, "BLOCK", 2000),
            (json_rows, "BLOCKS_IN_BATCH", 1),
            (usage, "BATCH_ROWS", 1),
        ]:
            patch.setattr(module, name, size)
        for part in range(3):
            puller.pull({f"crm/{3 - part}.ndjson": ndjson(*events[part::3])})
    assert content(puller.extract) == content(puller.afresh())
    tracks = {event["messageId"]: event for event in events if event["type"] == "track"}
    assert counts(puller) == Counter((event["groupId"], event["userId"]) for event in tracks.values())
