"""CPU seconds of identify and materialise in a first run and a delta, and how long a look-up takes.

Usage: python tests/benchmarks/graph_steps.py [RECORDS]
A step's time includes the background writes that go on during it.
"""

import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from ukg.demo import generate
from ukg.model.project import Project
from ukg.run import run_pipeline
from ukg.search.entities import describe_entity, find_entities
from ukg.store import read_graph


def timed(name, work, *, retries=0):
    started = time.process_time()
    result = work()
    if name in ("identify", "materialise", "store"):
        print(f"  {name:<12}{time.process_time() - started:6.2f} CPU-s")
    return result


def look_up(graph):
    rows = graph.fetch(
        "select entity, rox_id, source || ':' || source_id as record, source_id, name, domain "
        "from state.members join state.company_values using (entity) join state.identities using (entity) "
        "where name is not null and domain is not null order by state.members.record limit 11"
    )
    tasks = {"describe": lambda row: describe_entity(graph, row["entity"])}
    for column in ("rox_id", "record", "source_id", "name", "domain"):
        tasks[column] = lambda row, column=column: find_entities(graph, row[column])
    tasks["no match"] = lambda row: find_entities(graph, "zzqq xxjj")
    for name, task in tasks.items():
        seconds = []
        for row in rows:
            started = time.perf_counter()
            task(row)
            seconds.append(time.perf_counter() - started)
        print(f"  {name:<12}{statistics.median(seconds) * 1000:6.0f} ms")


def main(records):
    with TemporaryDirectory() as folder:
        generate(folder, records, seed=1)
        project = Project(Path(folder))
        print(f"First run of {records:,} records")
        run_pipeline(project, runner=timed)
        with (project.folder / "extracts/zendesk/users.ndjson").open("a") as users:
            users.write('{"id": 1, "name": "Ida Rowntree", "email": "ida@haldenrobotics.com"}\n')
        print("One new record")
        run_pipeline(project, runner=timed)
        print("Look-ups, median")
        with read_graph(project) as graph:
            look_up(graph)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
