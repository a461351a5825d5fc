"""The size of `.ukg/` over hundreds of runs, each of which changes a few records.

python tests/benchmarks/disk.py [--records 5000] [--runs 300]
"""

import argparse
import os
import tempfile
from pathlib import Path

import polars as pl

from ukg.demo import generate
from ukg.model.project import Project
from ukg.run import run_pipeline

CHANGED = 20


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--records", type=int, default=5000)
    parser.add_argument("--runs", type=int, default=300)
    given = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        generate(folder, given.records, seed=1)
        project, file = Project.at(folder), Path(folder, "extracts/salesforce/Contact.csv")
        contacts, graphs, states = pl.read_csv(file, infer_schema=False), [], []
        for run in range(1, given.runs + 1):
            is_changed = pl.int_range(pl.len()).shuffle(run) < CHANGED
            contacts = contacts.with_columns(Title=pl.when(is_changed).then(pl.lit(f"Grade {run}")).otherwise("Title"))
            contacts.write_csv(file)
            run_pipeline(project)
            graphs.append(project.graph_file.stat().st_size / 1e6)
            states.append(sum(path.stat().st_size for path in project.state.rglob("*")) / 1e6)
            if run in (1, 2, given.runs) or run % 20 == 0:
                print(
                    f"run {run}: graph {graphs[-1]:.1f} MB (at most {max(graphs):.1f}), "
                    f".ukg {states[-1]:.1f} MB (at most {max(states):.1f})",
                    flush=True,
                )


if __name__ == "__main__":
    main()
