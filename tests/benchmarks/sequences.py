"""The state machine of the tests, for thousands of sequences: `python tests/benchmarks/sequences.py FIRST LAST`."""

import sys
import tempfile
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from state_machine import Machine
from workspace import Workspace

TEAMS, ROUNDS = 200, 25

failures = 0
for seed in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
    with tempfile.TemporaryDirectory() as folder:
        try:
            Machine(Workspace(Path(folder)), seed, TEAMS).play(ROUNDS)
            print(f"seed {seed}: {TEAMS} sequences of {ROUNDS} steps held", flush=True)
        except Exception:  # noqa: BLE001
            failures += 1
            print(f"seed {seed} failed", traceback.format_exc(), flush=True)
sys.exit(bool(failures))
