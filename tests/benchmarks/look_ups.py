"""How quickly look-ups answer, over HTTP, on a project that has had a run: at rest, and during a run.

    python tests/benchmarks/look_ups.py PROJECT [--samples 300] [--no-run]

It works on a copy of the project, so the run that it starts changes nothing there.
"""

import argparse
import itertools
import random
import shutil
import statistics
import string
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import httpx
import psutil
from measuring import print_table, ukg
from pages import SERVER
from tenacity import Retrying, stop_after_delay, wait_fixed

from ukg.model.project import Project
from ukg.store import read_graph
from ukg.system.local import LOOPBACK, free_port

PAUSE_SECONDS = 0.01  # between look-ups, so that the run beside them is not starved
RUN = "import sys, ukg; ukg.open(sys.argv[1]).run(full=True, accept=True)"


def misspell(name, dice):
    place = dice.choice([place for place, letter in enumerate(name[:-1]) if letter.isalpha()] or [0])
    start, letter, following, end = name[:place], name[place], name[place + 1], name[place + 2 :]
    other = dice.choice(string.ascii_lowercase)
    return start + dice.choice([following, following + letter, other + following, letter + other + following]) + end


def look_ups(project, samples):
    """The number of records, and shuffled requests: sort, entity type, body, and the rox_id that should be found."""
    with read_graph(project) as graph:
        records = graph.fetch("select count(*) as records from lookup")[0]["records"]
        companies, people = (
            graph.fetch(
                f"select rox_id, lookup.source, lookup.source_id, name, {column} from lookup "
                "join state.members using (record) join state.identities using (entity) "
                f"where lookup.entity_type = $entity_type and length(name) > 1 and {column} is not null "
                f"order by record limit {samples}",
                entity_type=entity_type,
            )
            for entity_type, column in (("company", "domain"), ("person", "email"))
        )
    dice = random.Random(1)
    sorts = [
        ("ID", "person", people, lambda row: {"ids": {row["source"]: [row["source_id"]]}}),
        ("e-mail", "person", people, lambda row: {"attributes": {"email": [row["email"]]}}),
        ("domain", "company", companies, lambda row: {"attributes": {"domain": [row["domain"]]}}),
        ("unknown e-mail", "person", people, lambda row: {"attributes": {"email": ["zq" + row["email"]]}}),
        ("unknown domain", "company", companies, lambda row: {"attributes": {"domain": ["zq" + row["domain"]]}}),
        ("misspelt person", "person", people, lambda row: {"attributes": {"name": [misspell(row["name"], dice)]}}),
        ("misspelt company", "company", companies, lambda row: {"attributes": {"name": [misspell(row["name"], dice)]}}),
    ]
    requests = [
        (sort, entity_type, body(row), row["rox_id"]) for sort, entity_type, rows, body in sorts for row in rows
    ]
    dice.shuffle(requests)
    return records, requests


def ask(client, entity_type, body):
    started = time.perf_counter()
    response = client.post(f"/_zentity/resolution/{entity_type}", json=body).raise_for_status()
    return (time.perf_counter() - started) * 1000, response.json()


def measure(client, requests, title):
    results = defaultdict(list)
    for sort, entity_type, body, rox_id in requests:
        milliseconds, response = ask(client, entity_type, body)
        results[sort].append((milliseconds, rox_id in [entity["rox_id"] for entity in response["entities"]]))
        time.sleep(PAUSE_SECONDS)
    rows = []
    for sort, measured in sorted(results.items()):
        times, found = zip(*measured, strict=True)
        p95 = statistics.quantiles(times * 2, n=20, method="inclusive")[-1]
        figures = (f"{figure:.0f}" for figure in (statistics.median(times), p95, max(times)))
        rows.append([sort, len(times), *figures, f"{statistics.mean(found):.1%}"])
    print_table([title, "look-ups", "median ms", "p95 ms", "most ms", "entity found"], rows)


def during_a_run(client, project, requests):
    with subprocess.Popen([sys.executable, "-c", RUN, project.folder]) as run:
        measure(
            client, itertools.takewhile(lambda _: run.poll() is None, itertools.cycle(requests)), "During a full run"
        )
    if run.returncode:
        sys.exit("The run failed.")
    started = time.perf_counter()
    for _, entity_type, body, _ in requests[:20]:
        while not ask(client, entity_type, body)[1]["graph"]["is_latest"]:
            time.sleep(0.1)
    print(f"Look-ups had the new graph {time.perf_counter() - started:.1f} s after the run ended.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Project.at)
    parser.add_argument("--samples", type=int, default=300, help="of each sort")
    parser.add_argument("--no-run", action="store_true", help="measure only at rest")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="ukg-benchmark-") as scratch:
        project, port = Project(Path(scratch)), free_port()
        ignored = shutil.ignore_patterns(".env", "previous*", "prefect", "neo4j", "truth.csv")
        shutil.copytree(options.project.folder, scratch, ignore=ignored, dirs_exist_ok=True)
        records, requests = look_ups(project, options.samples)
        print(f"{records:,} records")
        for entity_type in ("company", "person"):
            cost = ukg(project, "resolve", "--entity", entity_type, "name=Halden Rowntree")
            print(f"ukg resolve --entity {entity_type}: {cost.seconds:.1f} s, {cost.gigabytes:.2f} GB")
        server = subprocess.Popen([sys.executable, "-c", SERVER, scratch, LOOPBACK, str(port)])
        try:
            client = httpx.Client(base_url=f"http://{LOOPBACK}:{port}", timeout=300, trust_env=False)
            Retrying(stop=stop_after_delay(120), wait=wait_fixed(0.5))(client.get, "/openapi.json")
            for entity_type in ("company", "person"):
                milliseconds, _ = ask(client, entity_type, {"attributes": {"name": ["Halden Rowntree"]}})
                print(f"The server's first {entity_type} look-up: {milliseconds / 1000:.1f} s")
            print(f"The server then holds {psutil.Process(server.pid).memory_info().rss / 1e9:.2f} GB\n")
            measure(client, requests, "At rest")
            if not options.no_run:
                during_a_run(client, project, requests)
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main()
