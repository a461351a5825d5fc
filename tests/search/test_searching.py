"""Search finds a company from whatever a person has to hand."""

import asyncio
import random
import re
import shlex

import pytest
from mcp import Client
from workspace import Workspace

from ukg.demo import add_revenue, change_jobs, generate
from ukg.mcp import create_server
from ukg.search.entities import find_entities
from ukg.store import read_graph

TRIES = 100
MEMBERS = "from crosswalk join lookup using (entity_type, source, source_id) where entity_type = 'company'"
FURTHER = "[more.value for more in more_values if more.attribute = 'domain']"


def slip(name, dice):
    at = dice.randrange(len(name) - 1)
    start, letter, following, rest = name[:at], name[at], name[at + 1], name[at + 2 :]
    return start + dice.choice([following, following + letter, "q" + following, letter * 2 + following]) + rest


def formatted(phone, dice):
    national = phone[-10:] if phone.startswith("+1") else "0" + phone[-9:]
    return dice.choice(
        [f"({national[:3]}) {national[3:6]}-{national[6:]}", f"00{phone[1:4]} {phone[4:]}", f"{phone} ext. 12"]
        + [f"tel:{phone}", ".".join(national[at : at + 3] for at in range(0, len(national), 3)), national]
    )


WAYS = {
    "a name with a slip": ("select rox_id, name from company where length(name) > 4", slip),
    "any name": (f"select distinct rox_id, name {MEMBERS} and name is not null", None),
    "its domain": ("select rox_id, domain from company where domain is not null", None),
    "any domain": (
        f"select rox_id, domain {MEMBERS} and domain is not null union select rox_id, unnest({FURTHER}) {MEMBERS}",
        None,
    ),
    "a URL": (
        "select rox_id, domain from company where domain not like '%/%'",
        lambda domain, dice: dice.choice(["https://www.{}/pricing?from=mail", "http://app.{}", "{}/en/"]).format(
            domain
        ),
    ),
    "a phone": ("select rox_id, phone from company where phone like '+%'", formatted),
    "an ID": (f"select rox_id, source_id {MEMBERS}", None),
    "an activity's ID": ("select company_rox_id, source_id from activities where company_rox_id is not null", None),
}


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """What `ukg demo` makes."""
    workspace = Workspace(tmp_path_factory.mktemp("searched"))
    generate(workspace.folder, 5000, 1)
    add_revenue(workspace.folder, 1)
    workspace.run()
    change_jobs(workspace.folder)
    workspace.run()
    return workspace


@pytest.mark.parametrize("way", WAYS)
def test_the_company_is_in_the_first_five(sample, way):
    (sql, typed), dice = WAYS[way], random.Random(1)
    with read_graph(sample.project) as graph:
        rows = dice.sample(graph.query(f"{sql} order by all").rows(), TRIES)
        asked = [(rox_id, typed(text, dice) if typed else text) for rox_id, text in rows]
        missed = [
            text
            for rox_id, text in asked
            if rox_id not in [found.rox_id for found in find_entities(graph, text, limit=5)]
        ]
    assert len(missed) <= 0.03 * TRIES, missed


def test_a_pinned_value_is_found(workspace):
    workspace.run(
        {"ukg.yaml": "sources: {c: {type: file, path: c.csv, entity: company}}", "c.csv": "id,name\n1,Halden\n"}
    )
    workspace.ukg("review pin c:1 name 'Ossery Marine'")
    assert workspace.rox_id("c:1") in workspace.ukg("show ossery")
    assert workspace.rox_id("c:1") in workspace.ukg("show osery marine")


def test_search_follows_a_change_of_the_records(workspace):
    """Two records swap their names, so only which record holds which has changed."""
    settings = "sources: {c: {type: file, path: c.csv, entity: company}}"
    for first, second, halden in (("Halden", "Ossery", "c:1"), ("Ossery", "Halden", "c:2")):
        workspace.run({"ukg.yaml": settings, "c.csv": f"id,name\n1,{first}\n2,{second}\n"})
        assert workspace.rox_id(halden) in workspace.ukg("show halden")


def test_every_way_in_finds_the_same(sample, connect):
    client, dice = connect(sample), random.Random(2)
    texts = ["robotics"]
    for sql, typed in WAYS.values():
        _, text = dice.choice(sample.sql(f"{sql} order by all")).values()
        texts.append(typed(text, dice) if typed else text)

    async def by_an_assistant():
        async with Client(create_server(sample.project, "helper")) as assistant:
            return [await assistant.call_tool("search", {"text": text, "limit": 5}) for text in texts]

    for text, answer in zip(texts, asyncio.run(by_an_assistant()), strict=True):
        found = [each["rox_id"] for each in answer.structured_content["entities"]]
        by_api = [each["rox_id"] for each in client.get("/api/search", params={"q": text}).json()]
        on_page = re.findall('href="/entities/(.*?)"', client.get("/search", params={"q": text}).text)
        shown = sample.ukg(f"show -- {shlex.quote(text)}")
        assert found and found == by_api[:5] == on_page[:5], text
        assert all(rox_id in shown for rox_id in found), text
