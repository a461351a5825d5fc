"""Damaged input is read or refused: any other exception fails these tests."""

import json
import os
import random

import pytest
from sources.puller import ndjson
from sources.test_tables import SAVED

from ukg.errors import UkgError

ROUNDS = int(os.environ.get("UKG_FUZZ_ROUNDS", "6"))
NOISE = [b'"', b",", b"\n", b"\r", b"\0", b"\xff", b"{", b"]", b"\\", b"\\ud800", b"1e999", b"id", b"\xe2\x80\xa8"]
VALUES = [None, "", " ", 0, -1, 1.5, 1e300, 10**30, True, [], [[]], [None, 1, "a"], [{"a": 1}], {}, {"": {"*": 1}}]
VALUES += ["\0", "\ud800", "true", "13/13/2026", "١٢/٣/٢٠٢٦", "99999-01-01", "1,2.3", "u1", ["u1", "u2"], float("nan")]
SOURCES = {
    "usage": {
        "events": {"type": "identify", "userId": "u1", "anonymousId": "a", "groupId": "g", "previousId": "p"}
        | {"messageId": "m", "timestamp": "2026-03-02", "traits": {"email": "a@b.example", "name": "A", "company": "C"}}
        | {"context": {"groupId": "g"}},
        "users": {"id": "u1", "account_id": "g", "email": "a@b.example", "birth_date": "1/2/1990"},
    },
    "salesforce": {
        "Account": {"Id": "a", "Name": "A", "IsDeleted": False, "MasterRecordId": None, "ParentId": "b"}
        | {"BillingCity": "X", "ShippingCity": "Y", "IsPersonAccount": False, "PersonEmail": None},
        "Contact": {"Id": "c", "AccountId": "a", "Name": "C", "Suffix": "Jr", "Phone": "1", "MobilePhone": "2"},
        "Opportunity": {"Id": "o", "Amount": 1, "IsClosed": True, "StageName": "Won", "AccountId": "a"},
    },
    "zendesk": {
        "organizations": {"id": 1, "domain_names": ["a.example"], "deleted_at": None, "updated_at": "2026-03-02"},
        "users": {"id": 2, "organization_id": 1, "role": "end-user", "active": True, "email": "a@b.example"},
        "identities": {"user_id": 2, "type": "email", "value": "c@d.example", "verified": True},
        "organization_memberships": {"user_id": 2, "organization_id": 3},
    },
}


def outcome(puller):
    puller.version = None
    try:
        ids = puller.pull().extract.records.select("entity_type", "source_id")
    except UkgError as error:
        return "Traceback" not in str(error)
    return ids.is_unique().all() and not ids["source_id"].has_nulls()


@pytest.mark.parametrize(
    "name", ["titled.csv", "utf16.tsv", "packed.zip", "lines.ndjson", "array.json", "typed.parquet", "book.xlsx"]
)
def test_damaged_bytes(puller, name):
    dice = random.Random(name)
    for _ in range(ROUNDS):
        data = SAVED[name] if isinstance(SAVED[name], bytes) else SAVED[name].encode()
        for _ in range(dice.randint(1, 3)):
            at, noise = dice.randrange(len(data)), dice.choice(NOISE)
            data = data[:at] + noise + data[at + dice.choice([0, len(noise), len(noise), 20]) :]
        assert outcome(puller.table(name, data)), data


@pytest.mark.parametrize("source_type", SOURCES)
def test_values_of_any_type_in_any_field(puller, source_type):
    dice = random.Random(source_type)

    def damaged(row):
        return {
            name: dice.choice(VALUES) if dice.random() < 0.08 else damaged(value) if isinstance(value, dict) else value
            for name, value in row.items()
            if dice.random() > 0.02
        }

    puller.configure(type=source_type, path="crm", exclude={"name": "x"})
    for _ in range(ROUNDS * 2):
        files = {}
        for name, row in SOURCES[source_type].items():
            calls = ["identify", "group", "track", "alias"] if name == "events" else [None]
            files[f"crm/{name}.ndjson"] = ndjson(*(damaged(row | {"type": call or row.get("type")}) for call in calls))
        assert outcome(puller.write(files)), json.dumps(files)
