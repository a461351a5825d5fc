import pytest
from sources.fake_zendesk import FakeZendesk

PEOPLE = """
    @prefix : <http://example.com/> .
    :ines a :Person ; :name "Inès Valcourt"@fr ; :email <mailto:ines@larkfen.example>, "i@home.example" ;
        :service "Support" .
    :tom a :Person ; :name "Tom Vale" .
    [] :name "Nobody" .
"""


def configure(puller, query, text=PEOPLE):
    query = f"PREFIX : <http://example.com/>\n{query}"
    return puller.configure(type="rdf", path="p.ttl", entity="person", id="person", query=query).write({"p.ttl": text})


def test_the_iri_is_the_id_and_repeated_values_are_gathered(puller):
    query = "SELECT * { ?person a :Person ; :name ?name . OPTIONAL { ?person :email ?email ; :service ?title } }"
    assert configure(puller, query).pull().records == {
        "http://example.com/ines": {
            "name": "Inès Valcourt",
            "email": ["i@home.example", "ines@larkfen.example"],
            "title": "Support",
        },
        "http://example.com/tom": {"name": "Tom Vale"},
    }
    assert puller.version == puller.pull().version


@pytest.mark.parametrize("keyword", ["SERVICE", "service silent", r"SERVI\u0043E", "FILTER(1<2)SeRvIcE"])
def test_service_calls_are_refused(puller, clock, keyword):
    with FakeZendesk(clock) as server:
        assert "SERVICE" in configure(puller, f"SELECT * {{ {keyword} <{server.url}> {{ ?person ?p ?o }} }}").refused()
        assert server.calls == []


@pytest.mark.parametrize(
    ("query", "text", "cause"),
    [
        ("SELECT * { ?person :name ?name }", PEOPLE, "blank node"),
        ("SELECT * { ?who :name ?name }", PEOPLE, "no `person` column"),
        ("ASK { ?person :name ?name }", PEOPLE, "must be a SELECT"),
        ("SELECT * { ?person :name ?name }", "\n<http://example.com/a> nonsense", "p.ttl is not valid Turtle"),
    ],
)
def test_mistakes_are_named(puller, query, text, cause):
    assert cause in configure(puller, query, text).refused()
