import pytest
from state_machine import Machine


@pytest.mark.parametrize("seed", range(2))
def test_what_people_did_holds_whatever_happens(workspace, seed):
    Machine(workspace, seed, teams=8).play(rounds=20)
