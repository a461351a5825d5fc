"""Whatever ukg.yaml holds, it is read or refused in words."""

import copy
import random

import pytest
import yaml

from ukg.errors import UkgError
from ukg.settings import Settings, load_settings

VALID = """\
project: p
region: GB
own_domains: [ourco.com]
sources:
  crm:
    type: salesforce
    path: crm
    decimal: ","
    objects:
      Account: {fields: {tier: Tier__c}, ids: {usage: Workspace_Id__c}}
      Lead: {exclude: {Status: [Junk, Test]}}
  desk: {type: zendesk, url: "https://desk.invalid"}
  usage: &usage {type: usage}
  more: {<<: *usage, path: more}
  bills: {type: file, path: b.csv, entity: address, id: No, encoding: cp1250, dates: day_first, unique: true}
entities:
  company:
    thresholds: {review: 0.6, merge: 0.85}
    attributes: {tier: text}
    survivorship: {email: [bills, crm], phone: most_recent}
  address:
    attributes: {po_box: id, postcode: postcode}
    resolvers: {box: [po_box, postcode]}
    fuzzy: false
schedule: "0 * * * *"
exports: [{to: out, format: parquet, tables: [company]}, {to: load, data_loader: crm, field: Id__c}]
"""
ODD = [
    *(None, "", " ", "\x00", "é" * 300, "../..", "a'b\"", "nan", "1e999", -1, 2, True, "company", "person", "crm"),
    *([], [None], [[]], ["crm", "crm"], [{"a": 1}], {}, {"": ""}, {"a": None}, {"a": {"b": []}}, {1: 2}, {None: 1}),
    *("*/0 * * * *", "0 0 31 2 *", "9" * 5000 + " * * * *", "² * * * *", "rot13", "idna", "undefined", "http://["),
]
PIECES = [
    *(bytes([byte]) for byte in b"\x00\t\n\r :-[]{}&*!|>'\"%@?#,\\\xff\xfe"),
    *(b"<<: ", b"&a ", b"*a ", b"*usage", b"? ", b"---\n", b"!!python/name:os.getcwd ", b'"\\ud800"', b'"\\U99999999"'),
]


def outcome(file, content):
    file.write_bytes(content)
    try:
        settings = load_settings(file)
    except UkgError as error:
        assert "ukg.yaml" in str(error)
        str(error).encode()
        return "refused"
    assert Settings.model_validate_json(settings.model_dump_json()) == settings  # as the graph stores them
    return "read"


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


def test_odd_values_and_keys(tmp_path):
    dice, outcomes, valid = random.Random(1), set(), yaml.safe_load(VALID.replace("No,", "Nr,"))
    for _ in range(400):
        settings = copy.deepcopy(valid)
        for parent, key in dice.sample(list(places(settings)), dice.choice([1, 1, 3])):
            odd = copy.deepcopy(dice.choice(ODD))
            if isinstance(parent, dict) and isinstance(odd, str) and dice.random() < 0.2:
                parent[odd] = parent.pop(key, None)
            else:
                parent[key] = odd
        outcomes.add(outcome(tmp_path / "ukg.yaml", yaml.safe_dump(settings, sort_keys=False).encode()))
    assert outcomes == {"read", "refused"}


def test_typos_in_the_text(tmp_path):
    dice, outcomes = random.Random(2), set()
    for _ in range(400):
        text = bytearray(VALID.encode())
        for _ in range(dice.randint(1, 3)):
            at = dice.randrange(len(text))
            text[at : at + dice.choice([0, 0, 1, 8])] = dice.choice(PIECES)
        outcomes.add(outcome(tmp_path / "ukg.yaml", text))
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[" * 3000,
        "sources: &a {crm: *a}",
        'region: "\\U99999999"',
        'sources: {a: {type: file, entity: company, path: "\\ud800"}}',
        'sources: {a: {type: file, entity: company, "\\ud800": 1}}',
        'sources: {a: {type: file, entity: company, path: "a\\0b"}}',
        "sources: [&a0 [x, x], " + "".join(f"&a{n + 1} [*a{n}, *a{n}], " for n in range(60)) + "{? *a60 : 1}]",
    ],
    ids=lambda text: ascii(text[:24]),
)
def test_traps(tmp_path, text):
    assert outcome(tmp_path / "ukg.yaml", text.encode()) == "refused"
