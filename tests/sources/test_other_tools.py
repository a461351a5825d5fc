"""The manual's recipes, as it prints them, on exports shaped as the vendors document."""

import csv
import gzip
import io
import json

import pytest
from sources.puller import ndjson
from sources.test_docs import documented
from sources.test_tables import zipped
from sources.test_usage import counts

EMAIL = "ines@larkfen.example"
LARKFEN = {"name": "Larkfen", "domain": "larkfen.example"}
INES = {"name": "Ines Roe", "email": EMAIL, "employer_ids": "w9"}


def amplitude():
    def event(uuid, name="Shared", **more):
        time = f"2026-03-02 09:15:0{uuid}.120000"
        row = {"uuid": uuid, "event_type": name, "event_time": time, "server_received_time": time, "city": "Cork"}
        row |= {"user_id": "u7", "device_id": "d1", "groups": {"company": ["w9"]}, "group_properties": {}}
        return row | {"user_properties": {"name": "Ines Roe", "email": EMAIL}} | more

    described = {"w9": {"name": "Larkfen", "website": "larkfen.example"}}
    events = [
        event(1, user_id=None, groups={}, user_properties={}),
        event(2, "$identify"),
        event(3, "$groupidentify", group_properties={"company": described, "team": {"t": {"name": "Blue"}}}),
        *[event(4)] * 2,
        event(5, groups={"company": ["w9", "w2"]}, group_properties={"company": {"w2": {"name": "Another"}}}),
        event(6, user_id=None, device_id="d2", groups={"company": ["Ossery Marine"]}, user_properties={}),
    ]
    return {"crm/a.zip": zipped({"1/1_9#0.json.gz": gzip.compress(ndjson(*events).encode())})}


def test_amplitude(puller):
    puller.configure(**documented("usage.md", "amplitude")).pull(amplitude())
    assert puller.records == {"w9": LARKFEN, "Ossery Marine": {"name": "Ossery Marine"}, "u7": INES}
    assert counts(puller) == {("w9", "u7"): 3, ("Ossery Marine", None): 1}


def mixpanel():
    def event(name, /, **properties):
        return {"event": name, "properties": {"time": 1772442907, "$insert_id": "i", **properties}}

    def page(id, **properties):
        return json.dumps({"page": 0, "status": "ok", "results": [{"$distinct_id": id, "$properties": properties}]})

    known = {"distinct_id": "u7", "$user_id": "u7", "$device_id": "d1", "company": ["w9"]}
    events = [
        event("Viewed", **{"distinct_id": "$device:d1", "$device_id": "d1"}),
        event("Viewed", **{"distinct_id": "d2", "$device_id": "d2"}),
        event("$identify", **known),
        *[event("Shared", name="Q3 plan", **known)] * 2,
        event("Billed", distinct_id="u8", company="Ossery Marine", name="An invoice"),
    ]
    return {
        "crm/events.jsonl": ndjson(*events),
        "crm/users/0.json": page("u7", **{"$name": "Ines Roe", "$email": EMAIL}),
        "crm/accounts/0.json": page("w9", **{"$name": "Larkfen", "website": "larkfen.example"}),
    }


def test_mixpanel(puller):
    puller.configure(**documented("usage.md", "mixpanel")).pull(mixpanel())
    others = {"Ossery Marine": {"name": "Ossery Marine"}, "u8": {"employer_ids": "Ossery Marine"}}
    assert puller.records == {"w9": LARKFEN, "u7": INES} | others
    assert counts(puller) == {("w9", "u7"): 2, ("Ossery Marine", "u8"): 1}


def posthog(form="objects"):
    def event(uuid, name, who="u7", **given):
        properties = {f"${key}": value for key, value in given.items()}
        row = {"uuid": uuid, "event": name, "distinct_id": who, "timestamp": f"2026-03-02T09:15:0{uuid}Z"}
        return row | {"properties": properties if form == "objects" else json.dumps(properties)}

    known = {"is_identified": True, "groups": {"company": "w9"}}
    company = {
        "group_type": "company",
        "group_key": "w9",
        "group_set": {"name": "Larkfen", "website": "larkfen.example"},
    }
    events = [
        event(1, "$pageview", "0190", is_identified=False),
        event(2, "$pageview", "0191", is_identified=False),
        event(3, "$identify", anon_distinct_id="0190", set={"name": "Ines Roe", "email": EMAIL}, **known),
        event(4, "$groupidentify", "$company_w9", **company),
        event(5, "$groupidentify", group_type="project", group_key="p1", group_set={"name": "Blue"}, **known),
        event(6, "$groupidentify", "project_p1", group_type="project", group_key="p1"),
        event(7, "$feature_flag_called", **known),
        *[event(8, "Shared", **known)] * 2,
    ]
    if form != "csv":
        return {"crm/a.jsonl": ndjson(*events)}
    writer = csv.DictWriter(text := io.StringIO(), events[0])
    writer.writeheader()
    writer.writerows(events)
    return {"crm/a.csv": text.getvalue()}


@pytest.mark.parametrize("form", ["objects", "texts", "csv"])
def test_posthog(puller, form):
    puller.configure(**documented("usage.md", "posthog")).pull(posthog(form))
    assert puller.records == {"w9": LARKFEN, "u7": INES}
    assert counts(puller) == {("w9", "u7"): 2}


AMPLITUDE = {"message_id": "uuid", "event": "event_type", "timestamp": "event_time", "anonymous_id": "device_id"}
MIXPANEL = {
    "message_id": ["event", "properties.distinct_id", "properties.time", "properties.$insert_id"],
    "user_id": "properties.$user_id",
    "anonymous_id": "properties.$device_id",
    "group_id": "properties.company",
    "timestamp": "properties.time",
}
POSTHOG = {"message_id": "uuid", "user_id": "distinct_id", "group_id": "properties.$groups.company"}


@pytest.mark.parametrize(
    ("export", "events", "email", "count"),
    [
        (amplitude, {"fields": AMPLITUDE | {"group_id": "groups.company"}}, "user_properties.email", 3),
        (mixpanel, {"fields": MIXPANEL}, "properties.$email", 2),
        (posthog, {"fields": POSTHOG, "exclude": {"properties.$is_identified": "false"}}, "properties.$set.email", 1),
    ],
)
def test_the_recipes_of_the_first_release(puller, export, events, email, count):
    puller.configure(type="usage", path="crm", objects={"events": events, "users": {"fields": {"email": email}}})
    people = {id: values for id, values in puller.pull(export()).records.items() if "employer_ids" in values}
    assert people == {"u7": {"email": EMAIL, "employer_ids": "w9"}}
    assert counts(puller)["w9", "u7"] == count
