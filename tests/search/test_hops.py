import random

import polars as pl
import pytest
from rapidfuzz.distance import OSA

from ukg.search.resolve.likeness import possibly_near, with_letters
from ukg.search.resolve.scores import attribute_score, composite_score

ALLIE = {"email": "allie@jonsson.net"}
HALDEN = "salesforce:001A000000BcDeFIAV"


def test_three_hops_each_through_what_the_last_one_taught(graph, known, hops):
    response = graph.resolve("person", ALLIE, _explanation=True)
    assert hops(response) == {"crm:1": 0, "desk:1": 1, "shop:1": 2, "crm:2": 3}
    hits = response["hits"]["hits"]
    assert [list(hit["_explanation"]["resolvers"]) for hit in hits] == [
        ["email"],
        ["name_phone"],
        ["name_street"],
        ["email"],
    ]
    assert [hit["rox_id"] for hit in hits] == [known.rox_id(record) for record in hops(response)]
    assert response["entities"][0]["rox_id"] == known.rox_id("crm:1")
    assert response["entities"][0]["values"]["email"] == known.entity("crm:1", "person")["email"]
    assert response["limits_reached"] == []


def test_the_worked_scores():
    assert attribute_score(0.75, 0.9, 0.8) == pytest.approx(0.68, abs=1e-10)
    assert attribute_score(0.75, 0.9) == pytest.approx(0.725, abs=1e-10)
    assert composite_score([0.55, 0.65, 0.75]) == pytest.approx(0.87195121951, abs=1e-10)
    assert composite_score([0.75, 0.95]) == pytest.approx(0.98275862069, abs=1e-10)


def test_the_edges_of_the_score():
    assert attribute_score(0, 0.5, 0.5) == 0
    assert [composite_score(scores) for scores in ([], [1, 0.2], [0, 0.9], [0, 1])] == [None, 1, 0, 0.5]


def test_a_hit_scores_by_its_attributes_best_matches(graph):
    response = graph.resolve("person", ALLIE | {"name": "Allie Jonson"}, _explanation=True, max_hops=0)
    (hit,) = (hit for hit in response["hits"]["hits"] if hit["_index"] == "crm")
    scores = {match["attribute"]: match["score"] for match in hit["_explanation"]["matches"]}
    assert scores == pytest.approx({"email": 0.95, "name": 0.6875, "work_domain": 0.7})
    assert hit["_score"] == pytest.approx(composite_score(scores.values()))


@pytest.mark.parametrize(
    ("entity_type", "attributes", "record"),
    [
        ("company", {"name": "Haldne Robotics"}, HALDEN),
        ("company", {"name": "Halden Robotics Lmited"}, HALDEN),
        ("company", {"name": "Quillmere Technolgies"}, "salesforce:quiet"),
        ("company", {"name": "Greystone Fund 3"}, "salesforce:three"),
        ("company", {"domain": "HTTPS://shop.haldenrobotics.com/cart"}, HALDEN),
        ("company", {"domain": "brickdata.io"}, "billing:b2"),
        ("company", {"domain": "quillmere.com"}, "salesforce:quiet"),
        ("company", {"email": "Lead <new.lead@haldenrobotics.com>"}, HALDEN),
        ("company", {"phone": 3128674000}, HALDEN),
        ("person", {"email": "Allie+news@jonsson.net"}, "crm:1"),
        ("person", {"name": "Ellery Wanda"}, "salesforce:c1"),
        ("person", {"name": "Dr. Wánda J. Elery"}, "salesforce:c1"),
        ("person", {"first_name": "Wanda", "last_name": "Ellery"}, "salesforce:c1"),
        ("person", {"name": "Bob Marsh", "city": "Perth"}, "crm:4"),
        ("person", {"name": "Robert Marsh", "email": "bob@ossery.com"}, "crm:4"),
    ],
)
def test_the_best_entity(graph, known, entity_type, attributes, record):
    response = graph.resolve(entity_type, attributes)
    assert response["entities"][0]["rox_id"] == known.rox_id(record)
    assert not response["ambiguous"]


def test_a_different_number_is_no_typo(graph, hops):
    assert hops(graph.resolve("company", {"name": "Greystone Fund 2"})) == {"salesforce:two": 0}


def test_namesakes_are_listed_and_lead_nowhere(graph, hops):
    response = graph.resolve("person", {"name": "Robert Marsh"})
    assert hops(response) == {"crm:3": 0, "crm:4": 0}
    assert response["ambiguous"] and len(response["entities"]) == 2
    assert hops(graph.resolve("person", {"name": "Robert Marsh", "city": "Leeds"}))["desk:10"] == 1


def test_a_namesake_who_fails_a_weightier_resolver_is_somebody_else(graph, hops):
    assert hops(graph.resolve("person", {"name": "Robert Marsh", "email": "robert@ossery.com"})) == {"crm:4": 0}
    # The record with no address is not ruled out by one.
    found = hops(graph.resolve("person", {"name": "Nora Castellan", "email": "nora@elsewhere.org"}))
    assert found == {"desk:6": 0}


def test_an_entitys_other_records_come_last(graph, known, hops):
    known_by_id = graph.resolve("company", ids={"billing": "b4"}, scope={"exclude": {"resolvers": "id"}})
    assert hops(known_by_id) == {"billing:b4": 0, "salesforce:quiet": 1}
    without = graph.resolve("company", ids={"billing": "b4"}, scope={"exclude": {"resolvers": ["id", "rox_id"]}})
    assert hops(without) == {"billing:b4": 0}
    assert without["entities"][0]["records"] == 2


@pytest.mark.parametrize(
    ("entity_type", "attribute", "value", "reason"),
    [
        ("person", "email", "sales@tarnwick.com", "role mailbox"),
        ("person", "email", "test@test.com", "placeholder"),
        ("person", "phone", "415 867 9000", "many unlike"),
        ("company", "domain", "gmail.com", "free mail"),
        ("company", "domain", "ourco.com", "own domain"),
    ],
)
def test_a_value_that_proves_nothing_finds_nothing(graph, entity_type, attribute, value, reason):
    response = graph.resolve(entity_type, {attribute: value})
    assert response["hits"]["total"] == 0
    (ignored,) = response["ignored"]
    assert (ignored["attribute"], ignored["value"]) == (attribute, value) and reason in ignored["reason"]


def test_no_hop_passes_through_such_a_value(graph, hops):
    by_values = {"exclude": {"resolvers": "rox_id"}}
    assert hops(graph.resolve("person", ids={"crm": "9"}, scope=by_values)) == {"crm:9": 0}
    assert hops(graph.resolve("person", ids={"crm": "s0"}, scope=by_values)) == {"crm:s0": 0}
    assert hops(graph.resolve("company", {"domain": "spark.apache.org"})) == {}


@pytest.mark.parametrize(
    ("entity_type", "start", "apart", "reason"),
    [
        ("person", "crm:5", ["desk:5"], "generations"),
        ("person", "crm:6", ["desk:6"], "birth dates"),
        ("person", "crm:7", ["desk:7"], "values of one ID"),
        ("company", "salesforce:parent", ["salesforce:child"], "subsidiary"),
        ("company", "billing:b5", ["salesforce:doubted"], "whose names disagree"),
    ],
)
def test_no_hop_crosses_a_contradiction(graph, hops, entity_type, start, apart, reason):
    response = graph.resolve(entity_type, ids=dict([start.split(":")]))
    assert hops(response) == {start: 0}
    assert [f"{each['_index']}:{each['_id']}" for each in response["kept_apart"]] == apart
    assert reason in response["kept_apart"][0]["reason"]


def test_two_records_that_contradict_each_other_are_not_both_entered(graph, hops):
    response = graph.resolve("person", {"email": "uma@brandt.org"})
    assert hops(response) == {"crm:10": 0}
    assert sorted(each["_id"] for each in response["kept_apart"]) == ["11", "12"]


def test_a_users_resolvers_find_what_they_link(graph, hops):
    # Six unlike addressees have a box 410, which is still good beside a postcode. Another suite is another door.
    response = graph.resolve("address", {"po_box": "410", "postcode": "84400"})
    assert hops(response) == {"mail:0": 0, "mail:a": 0, "mail:b": 1}
    assert response["ignored"] == []
    assert hops(graph.resolve("address", {"addressee": "Oakes Payments"})) == {}


def test_a_reference_record_in_no_entity_is_a_hit_without_an_id(graph):
    response = graph.resolve("company", {"domain": "waynemetals.com"})
    assert [hit["rox_id"] for hit in response["hits"]["hits"]] == [None]
    assert response["entities"] == []


def test_the_quick_filter_on_letters_loses_no_near_name():
    dice = random.Random(1)
    names = ["".join(dice.choices("abcdeßю株 1", k=dice.randint(1, 7))) for _ in range(3000)]
    letters, near_ones = with_letters(pl.DataFrame({"form": names})).to_arrow(), 0
    for name in names[:60]:
        for allowed in (1, 2):
            near = {place for place, other in enumerate(names) if OSA.distance(name, other) <= allowed}
            possible = set(possibly_near(letters, name, allowed).tolist())
            assert near <= possible and len(possible) < len(names)
            near_ones += len(near)
    assert near_ones > 1000
