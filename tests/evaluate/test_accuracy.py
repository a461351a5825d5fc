"""A change may not make matching worse unnoticed."""

import json

from ukg.demo import generate

# On 20,000 generated records with seed 1. Raise these when matching improves, and never lower them to pass.
REACHED = {"company": {"precision": 0.9972, "f1": 0.9824}, "person": {"precision": 0.9992, "f1": 0.9881}}
TOLERANCE = 0.003


def test_precision_and_f1_have_not_fallen(workspace):
    generate(workspace.folder, 20_000, 1)
    workspace.run()
    measured = json.loads(workspace.ukg("evaluate truth.csv --json"))["entities"]
    fallen = {
        (entity_type, measure): measured[entity_type]["pairwise"][measure]
        for entity_type, figures in REACHED.items()
        for measure, reached in figures.items()
        if measured[entity_type]["pairwise"][measure] <= reached - TOLERANCE
    }
    assert fallen == {}
