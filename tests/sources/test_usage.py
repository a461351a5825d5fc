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
    assert "u2" not in puller.pull({"crm/users.csv": "id,email,account_id\nu1,,\n"}).records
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


def test_a_warehouse_trait_may_be_named_like_part_of_an_envelope(puller):
    files = {
        "crm/identifies.csv": "id,user_id,name,type,account_id\nm1,u1,Ines,group,001x\nm2,u2,Staff,internal,\n",
        "crm/groups.csv": "id,user_id,group_id,name,type,event\nm3,u1,w1,Larkfen,enterprise,Expo\n",
        "crm/tracks.csv": "id,user_id,event,event_text\nm4,u1,sent,Sent\nm5,u1,sent,Sent\nm6,u2,sent,Sent\n",
        "crm/sent.csv": "id,user_id,event_text,type,message_id,name,context_group_id\nm4,u1,Sent,group,7,Chat,w1\n",
        "crm/tracks/calls.ndjson": ndjson(call("identify", "u1", traits={"city": "Cork"})),
    }
    users = {"ids": {"sf": "account_id"}, "exclude": {"type": "internal"}}
    puller.configure(type="usage", path="crm", objects={"accounts": {"fields": {"industry": "type"}}, "users": users})
    assert puller.pull(files).records == {
        "w1": {"name": "Larkfen", "industry": "enterprise"},
        "u1": {"name": "Ines", "city": "Cork", "id:sf": "001x", "employer_ids": "w1"},
    }
    assert counts(puller) == {("w1", "u1"): 2}


def test_no_part_of_an_envelope_is_a_trait(puller):
    settings = {"entities": {"company": {"attributes": {"channel": "text", "type": "text"}}}}
    events = ndjson(
        call("group", day=1, groupId="w1", traits={"channel": "Partner", "type": "Customer"}),
        call("group", day=2, groupId="w1", channel="server"),
    )
    puller.configure(settings=settings, type="usage", path="crm").pull({"crm/events.ndjson": events})
    assert puller.records == {"w1": {"channel": "Partner", "type": "Customer"}}


def test_null_clears_a_trait_and_a_blank_cell_does_not(puller):
    traits = {"name": "Ines", "email": ["a@larkfen.example"], "phone": "555", "title": "Buyer", "plan": "internal"}
    puller.configure(type="usage", path="crm", objects={"users": {"exclude": {"plan": "internal"}}})
    first = ndjson(call("identify", "u1", 1, traits=traits | {"address": {"city": "Cork"}}), call("track", "u2"))
    puller.pull({"crm/1.ndjson": first})
    cleared = dict.fromkeys(["email", "phone", "address", "plan", "title"]) | {"jobTitle": "Chief"}
    later = {
        "crm/1.ndjson": None,
        "crm/2.ndjson": ndjson(call("identify", "u1", 3, traits=cleared), call("identify", "u1", 4, traits=None)),
        "crm/identifies.csv": "id,user_id,timestamp,name,title\nm1,u1,2026-03-05,,NULL\n",
        "crm/identifies.ndjson": ndjson({"id": "m2", "user_id": "u1", "timestamp": "2026-03-06", "name": None}),
        "crm/users.csv": "id,email,work_email\nu1,,\nu2,,\n",
    }
    assert puller.pull(later).records["u1"] == {"name": "Ines", "title": "Chief"}
    late = ndjson(
        call("identify", "u1", 2, traits={"phone": "556"}),
        call("identify", "u1", 7, traits={"email": "b@larkfen.example"}),
    )
    puller.pull({"crm/2.ndjson": None, "crm/3.ndjson": late})
    assert puller.records["u1"] == {"name": "Ines", "title": "Chief", "email": "b@larkfen.example"}


def test_a_placeholder_is_no_id(puller):
    rows = [f"m{at},{id},{id},{id},{id}" for at, id in enumerate(["\\N", "NULL", "N/A", "Anonymous", "0", "-1"])]
    rows += ["N/A,u1,,0,w1", "N/A,u1,,0,w1"]
    puller.pull({"crm/tracks.csv": "\n".join(["id,user_id,anonymous_id,group_id,context_group_id", *rows, ""])})
    assert puller.records == {"w1": {}, "u1": {"employer_ids": "w1"}}
    assert counts(puller) == {("w1", "u1"): 2}


@pytest.mark.parametrize("time", ["2338-01-01T00:00:00Z", "9999-12-31T23:59:59-05:00", "0001-01-01T00:00:00+01:00"])
def test_a_wrong_time_is_neither_the_latest_nor_recent(puller, time):
    events = ndjson(
        call("group", "u1", groupId="w1", traits={"name": "Larkfen"}),
        call("group", "u2", groupId="w1", traits={"name": "Stuck", "city": "Cork"}, timestamp=time),
        call("track", "u1", 2),
        call("track", "u2", timestamp=time),
        call("track", "u1", timestamp=time, receivedAt="2026-03-03T09:00:00Z"),
    )
    puller.workspace.run({"crm/events.ndjson": events})
    company = puller.workspace.entity("crm:w1")
    assert [company[name] for name in ("name", "city", "recent_events", "active_users")] == ["Larkfen", "Cork", 2, 1]
    assert str(company["last_seen"]) == "2026-03-03 09:00:00"


def test_an_unknown_type_of_call_is_named(puller):
    puller.pull({"crm/events.ndjson": ndjson(call("page", "u1"), call("identfy", "u1", traits={"name": "Ines"}))})
    assert "`identfy` was read as `track`" in puller.notes


def test_an_exclusion_of_events_or_traits_that_matches_nothing_is_named(puller):
    objects = {
        "events": {"exclude": {"event": ["Ping", "Pong"]}},
        "users": {"exclude": {"email": ["*@a.example", "x*"]}},
    }
    events = ndjson(call("track", "u1", event="Ping"), call("identify", "u2", traits={"email": "qa@a.example"}))
    puller.configure(type="usage", path="crm", objects=objects).pull({"crm/1.ndjson": events})
    assert [note.split("`")[3] for note in puller.notes.splitlines()] == ["Pong", "x*"]
    assert puller.pull({"crm/2.ndjson": ndjson(call("track", "u3", event="Open"))}).notes == ""


def test_events_whose_ids_have_another_name_are_read_by_following_the_remedy(puller):
    refusal = puller.refused({"crm/log.csv": "member,event,timestamp\nu1,Open,2026-03-01\n"})
    assert "`sources.crm.objects.events.fields.user_id`" in refusal
    puller.configure(type="usage", path="crm", objects={"events": {"fields": {"user_id": "member"}}})
    assert counts(puller.pull()) == {(None, "u1"): 1}


def test_a_move_leaves_no_part_of_the_old_address(puller):
    austin = {"street": "1 Congress Ave", "city": "Austin", "postcode": "78701"}
    puller.pull({"crm/1.ndjson": ndjson(call("group", "u1", 1, groupId="w", traits={"name": "Larkfen", **austin}))})
    puller.pull({"crm/2.ndjson": ndjson(call("group", "u1", 2, groupId="w", traits={"city": "AUSTIN"}))})
    assert puller.records["w"]["street"] == "1 Congress Ave"
    puller.pull({"crm/3.ndjson": ndjson(call("group", "u1", 3, groupId="w", traits={"city": "London"}))})
    assert puller.records["w"] == {"name": "Larkfen", "city": "London"}
    assert content(puller.afresh()) == content(puller.extract)
    puller.pull({"crm/4.ndjson": ndjson(call("group", "u1", 4, groupId="w", traits={"postcode": "N1 9GU"}))})
    assert puller.pull({"crm/accounts.csv": "id,city\nw,Cork\n"}).records["w"] == {"name": "Larkfen", "city": "Cork"}


def test_tables_and_events_may_have_paths_of_their_own(puller):
    files = {
        "crm/workspaces.csv": "account_id,name\n7,Larkfen\n",
        "crm/accounts.csv": "account_id,name\n8,Ledger\n",
        "logs/a.ndjson": ndjson(call("track", groupId="7")),
    }
    objects = {"accounts": {"path": "crm/workspaces.csv"}, "events": {"path": "logs"}}
    assert puller.configure(type="usage", path="crm", objects=objects).pull(files).records == {"7": {"name": "Larkfen"}}
    assert counts(puller) == {("7", None): 1}


def test_an_integer_written_as_a_float_is_the_same_id(puller):
    files = {
        "crm/accounts.csv": "id\n7\n",
        "crm/users.csv": "id,account_id\n12,7.0\n13,\n",
        "crm/tracks.csv": "id,user_id,group_id\na,12.0,\nb,,7.0\nc,2.0,\n",
    }
    assert sorted(puller.pull(files).records) == ["12", "13", "2.0", "7"]
    assert counts(puller) == {("7", "12"): 1, ("7", None): 1, (None, "2.0"): 1}


@pytest.mark.parametrize("time", ["+275760-09-13T00:00:00.000Z", "10000-01-01", -62135596800, "infinity"])
def test_a_time_off_the_calendar_gives_way_to_the_time_of_receipt(puller, time):
    puller.pull({"crm/a.ndjson": ndjson(call("track", "u1", timestamp=time, receivedAt="2026-03-02T09:00:00Z"))})
    assert puller.extract.usage["day"].cast(str).to_list() == ["2026-03-02"]


def test_a_spreadsheets_time_is_read_to_the_millisecond(puller):
    puller.pull({"crm/tracks.csv": "id,user_id,timestamp\na,u1,46083.3854976852\n"})
    assert str(puller.extract.usage["last_seen"].item()) == "2026-03-02 09:15:07"
