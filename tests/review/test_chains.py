"""The rule against contradictions, beside an oracle that knows only connected components."""

import random

import networkx
import pytest

from ukg.model.records import RecordKey
from ukg.pipeline.decisions import Contradiction
from ukg.review.deciding import Answer, deciding
from ukg.store import read_graph
from ukg.store.decisions import open_log


def is_consistent(verdicts):
    same = networkx.Graph([tuple(pair) for pair, verdict in verdicts.items() if verdict == "same"])
    chains = list(networkx.connected_components(same))
    return not any(pair <= chain for pair, verdict in verdicts.items() if verdict == "different" for chain in chains)


@pytest.mark.parametrize("seed", range(3))
def test_just_the_contradictory_decisions_are_refused(business, seed):
    dice, verdicts, refusals = random.Random(seed), {}, 0
    records = [RecordKey("company", "salesforce", str(number)) for number in range(9)]
    with read_graph(business.project) as graph:
        for _ in range(50):
            answers = [
                Answer(dice.choice(["same", "different"]), *dice.sample(records, 2)) for _ in range(dice.randint(1, 3))
            ]
            trial, is_allowed = dict(verdicts), True
            for answer in answers:
                trial[frozenset(answer[1:3])] = answer.verdict
                is_allowed &= is_consistent(trial)
            try:
                with deciding(business.project, graph, "someone") as session:
                    session.decide(answers)
                assert is_allowed
                verdicts = trial
            except Contradiction as refusal:
                assert not is_allowed
                named = {frozenset(each.records): each.verdict for each in refusal.decisions}
                assert any(not is_consistent(named | {frozenset(each[1:3]): each.verdict}) for each in answers)
                refusals += 1
            with open_log(business.project) as log:
                stored = [(frozenset(each.records), each.verdict) for each in log.select("undone_at is null")]
            assert dict(stored) == verdicts
            assert len(stored) == len(verdicts)
    assert 5 < refusals < 45
