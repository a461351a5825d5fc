import json
import math

import polars as pl
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from ukg.model.records import RecordKey
from ukg.pipeline.delta.matchers import stored_matcher
from ukg.pipeline.match.tfidf import TfIdf
from ukg.store import read_graph

SETTINGS = "sources: {crm: {type: salesforce, path: crm}}"
ACCOUNTS = """
    Id,Name,Website,ParentId,Phone
    a,Halden Robotics,halden.com,,
    b,Halden Robotics Inc,,,617-555-0134
    c,,,,617-555-0134
    d,Ossery AG,ossery.com,,
    e,Ossery Inc,ossery.com,d,
"""


def weights(workspace, entity_type):
    with read_graph(workspace.project) as graph:
        return json.loads(graph.fact("model"))[entity_type]


def test_a_score_is_the_sum_of_its_evidence(workspace):
    workspace.run({"ukg.yaml": SETTINGS, "crm/Account.csv": ACCOUNTS})
    matches = workspace.sql("from matches where method = 'score'")
    assert {match["outcome"] for match in matches} == {"merged", "rejected"}
    for match in matches:
        log_odds = math.log(match["score"] / (1 - match["score"]))
        assert sum(json.loads(match["evidence"]).values()) == pytest.approx(log_odds, abs=0.25)


def test_why_gives_the_evidence_the_chain_or_the_contradiction(workspace):
    workspace.run({"ukg.yaml": SETTINGS, "crm/Account.csv": ACCOUNTS})
    direct = workspace.ukg("why crm:a crm:b")
    assert "They are one entity: their score is" in direct and "same name" in direct
    chain = workspace.ukg("why crm:a crm:c")
    assert "crm:a and crm:b" in chain and "crm:b and crm:c" in chain
    assert "one is the other's subsidiary" in workspace.ukg("why crm:d crm:e")
    assert "below the review threshold" in workspace.ukg("why crm:a crm:d")


def test_cosines_are_those_of_scikit_learn():
    texts = ["halden robotics", "halden robotic", "ossery marine", "ossery marina", "青葉商事", "青葉商会"]
    texts += [f"{text}s" for text in texts]
    padded = [f" {text} " for text in [*texts, ""]]
    vectors = TfidfVectorizer(analyzer="char", ngram_range=(3, 3), binary=True).fit_transform(padded)
    expected = [vectors[row].multiply(vectors[row + 1]).sum() for row in range(5)]
    tfidf = TfIdf.of(TfIdf.fit(pl.Series(texts)))
    assert tfidf.cosine(pl.Series(texts[:5]), pl.Series(texts[1:6])).to_list() == pytest.approx(expected, abs=0.02)


def people(count, second_city):
    lines = ["id,name,email,city"]
    for number in range(count):
        word = "".join("bcdfghklmnprstvz"[number >> shift & 15] + "aeio"[number % 4] for shift in (0, 4, 8))
        for copy, city in enumerate([f"{word}ton", second_city(word)]):
            lines.append(f"{number}-{copy},{word} {word[::-1]}son,{word}@{word}.com,{city}")
    return "\n".join(lines)


def test_a_value_that_often_differs_within_an_entity_comes_to_count_less(workspace):
    settings = "sources: {p: {type: file, path: p.csv, entity: person}}"
    workspace.run({"ukg.yaml": settings, "p.csv": people(300, lambda word: f"{word}ton")})
    steady = weights(workspace, "person")["same"]["different places"]
    workspace.run({"p.csv": people(300, lambda word: f"port {word[::-1]}")}, "--full")
    assert steady < 0.05
    assert weights(workspace, "person")["same"]["different places"] > 0.5


def test_many_decisions_teach_the_model_and_a_few_do_not(workspace):
    words = [a + b + "qu" + b + a for a in ("bel", "dor", "fin", "gar", "hol", "kes", "lum") for b in "aeioumnrst"]
    rows = (f"{word}1,{word} Works,{word}.com\n{word}2,{word} Foods,{word}.com" for word in words)
    settings = "sources: {c: {type: file, path: c.csv, entity: company}}"
    workspace.run({"ukg.yaml": settings, "c.csv": "\n".join(["id,name,domain", *rows])})
    held_out = [f"c:{words[-1]}1", f"c:{words[-1]}2"]

    def score_after(decided):
        answers = (f"c,{word}1,c,{word}2,0" for word in decided)
        workspace.write({"d.csv": "\n".join(["left_source,left_id,right_source,right_id,match", *answers])})
        workspace.ukg(f"review import {workspace.folder / 'd.csv'}")
        workspace.run(options="--full")
        return float(workspace.ukg(f"why {' '.join(held_out)}").split()[-1])

    after_few = score_after(words[:5])
    assert weights(workspace, "company")["shifts"] == {}
    assert score_after(words[5:-1]) < after_few / 2


@pytest.mark.parametrize("name", ["", "Tarnwick"], ids=["nameless", "namesakes"])
def test_a_brand_on_two_domains_says_less_where_many_domains_have_it(workspace, name):
    def weight(endings):
        rows = "".join(f"{ending},{name},tarnwick.{ending}\n" for ending in endings)
        settings = "sources: {c: {type: file, path: c.csv, entity: company}}"
        workspace.run({"ukg.yaml": settings, "c.csv": f"id,name,domain\n{rows}"}, "--full")
        with read_graph(workspace.project) as graph:
            left, right = sorted(RecordKey("company", "c", ending).number for ending in endings[:2])
            pair = pl.DataFrame({"left_record": [left], "right_record": [right]})
            return stored_matcher(graph, "company").weigh(pair)["domain:stranger"].item()

    assert weight(["com", "de"]) > weight(["com", "de", "fr", "nl", "se", "kz", "pl"]) + 1
