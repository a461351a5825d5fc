"""How quickly changes show: runs with little to do, and a stream's latency and rate.

    python tests/benchmarks/stream.py FOLDER [--only runs rate latency neo4j]

FOLDER is a generated project, which is copied. Half of the streamed records are further records of
entities that it has, and half are strangers.
"""

import argparse
import json
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import numpy as np
import polars as pl
import psutil
import variants
import yaml
from measuring import print_table, scratch_project, ukg

from ukg.publish.neo4j import server, sync
from ukg.publish.neo4j.connection import address_of
from ukg.publish.neo4j.database import open_driver
from ukg.publish.neo4j.env_file import save_address
from ukg.publish.neo4j.receipt import Receipt
from ukg.store import read_graph

PARTS = ["runs", "latency", "neo4j", "rate"]
SOURCES = {
    "people": {"type": "file", "entity": "person"},
    "companies": {"type": "file", "entity": "company"},
    "events": {"type": "usage"},
}
RATE = 50
WARM_UP = 5  # batches that load the tables and Neo4j's query plans, and are not counted
serial = count()


def lines_for(project, source, amount):
    """Pairs of an ID and a line."""
    is_company = source == "companies"
    with read_graph(project) as graph:
        known = graph.rows(
            "lookup",
            pl.DataFrame({"entity_type": ["company" if is_company else "person"]}),
            ["name", "domain" if is_company else "email", "phone", "city"],
        ).drop_nulls("name")
    rows = known.sample(amount, with_replacement=amount > len(known), shuffle=True, seed=next(serial)).to_dicts()
    for row, other in zip(rows[::2], rows[1::2], strict=False):
        words = [row["name"].split()[0], other["name"].split()[-1]]
        handle = "".join(filter(str.isalpha, "".join(words))).lower()
        row.update(name=" ".join(words), phone=None)
        row.update({"domain": f"{handle}.com"} if is_company else {"email": f"{handle}@gmail.com"})
    ids = [f"s{next(serial)}" for _ in rows]
    if source == "events":
        objects = ({"type": "identify", "userId": id, "traits": row} for id, row in zip(ids, rows, strict=True))
    else:
        objects = ({"id": id} | row for id, row in zip(ids, rows, strict=True))
    return list(zip(ids, (json.dumps(each).encode() + b"\n" for each in objects), strict=True))


@contextmanager
def streaming(project, source):
    """A warm `ukg stream`, with a function that sends lines at a rate and says when each went and came back."""
    command = [sys.executable, "-m", "ukg", "-C", project.folder, "stream", source]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def send(lines, rate=float("inf")):
            started, answered = time.perf_counter(), []
            due = started + np.arange(len(lines)) / rate

            def write():
                for at, (_, line) in zip(due, lines, strict=True):
                    if (early := at - time.perf_counter()) > 0:
                        process.stdin.flush()
                        time.sleep(early)
                    process.stdin.write(line)
                process.stdin.flush()

            threading.Thread(target=write).start()
            while len(answered) < len(lines):
                if not (answer := process.stdout.readline()):
                    sys.exit("The stream ended early.")
                if b'"previously"' not in answer:
                    answered.append(time.perf_counter())
            return due, np.array(answered)

        warm_up = lines_for(project, source, WARM_UP * RATE)
        for batch in range(WARM_UP):
            send(warm_up[batch::WARM_UP])
        yield send, psutil.Process(process.pid)
        process.communicate()


def percentiles(seconds):
    return [f"{value:.2f}" for value in np.percentile(seconds, [50, 95, 100])]


def latency(project, source, seconds, with_neo4j):
    lines, syncs, done = lines_for(project, source, RATE * seconds), {}, threading.Event()

    def watch():
        address = address_of(project)
        while not done.wait(0.02):
            syncs.setdefault(Receipt.load(project, address).run, time.perf_counter())

    with streaming(project, source) as (send, _):
        if with_neo4j:
            threading.Thread(target=watch, daemon=True).start()
        sent, answered = send(lines, RATE)
    time.sleep(0.1)
    done.set()
    if not with_neo4j:
        return [source, "the crosswalk", *percentiles(answered - sent)]
    with read_graph(project) as graph:
        first_runs = "select source_id, min(from_run) from memberships where source = $source group by all"
        runs = dict(graph.query(first_runs, source=source).iter_rows())
    synced = [min(at for run, at in syncs.items() if run >= runs[id]) for id, _ in lines]
    return [source, "the crosswalk and Neo4j", *percentiles(np.maximum(synced, answered) - sent)]


def sustained(project, source, amount):
    lines = lines_for(project, source, amount)
    with streaming(project, source) as (send, process):
        sent, answered = send(lines)
        gigabytes = process.memory_info().rss / 1e9
    return [source, f"{amount:,}", f"{amount / (answered[-1] - sent[0]):,.0f}", f"{gigabytes:.1f}"]


@contextmanager
def following_neo4j(project):
    with scratch_project() as owner:
        save_address(project, server.start(owner, tell=lambda line: None).address)
        try:
            sync(project)
            with open_driver(address_of(project)) as driver:
                driver.execute_query("CALL db.awaitIndexes(3600)")
            yield
        finally:
            project.env_file.unlink()
            server.stop(owner)


def measure(project, options):
    if "runs" in options.only:
        unchanged = ukg(project, "run").seconds
        variants.rename(project.folder, variants.some_ids(project.folder, 0.01))
        rows = [["nothing changed", unchanged], ["1% changed", ukg(project, "run").seconds]]
        print_table(["Run", "Seconds"], rows)
    header = [f"{RATE} a second of", "Seconds until in", "Median", "95th percentile", "Most"]
    if "latency" in options.only:
        print_table(header, [latency(project, source, options.seconds, False) for source in options.sources])
    if "neo4j" in options.only:
        with following_neo4j(project):
            print_table(header, [latency(project, source, options.seconds, True) for source in options.sources])
    if "rate" in options.only:
        rows = [sustained(project, source, options.amount) for source in options.sources]
        print_table(["As fast as it takes", "Records", "A second", "GB held"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--sources", nargs="+", choices=list(SOURCES), default=list(SOURCES))
    parser.add_argument("--seconds", type=int, default=60, help="of each latency test")
    parser.add_argument("--amount", type=int, default=40_000, help="records in each rate test")
    options = parser.parse_args()
    with scratch_project(options.folder) as project:
        settings = yaml.safe_load(project.settings_file.read_text())
        settings["sources"] |= SOURCES
        project.settings_file.write_text(yaml.safe_dump(settings, sort_keys=False))
        ukg(project, "run")
        measure(project, options)


if __name__ == "__main__":
    main()
