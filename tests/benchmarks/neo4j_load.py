"""The first load into a local Neo4j against plain batched UNWIND with MERGE, and the time of later syncs.

    python tests/benchmarks/neo4j_load.py --records 100000 1000000

Each load gets a newly started, empty server. ukg's time includes building its search and look-up indexes.
"""

import argparse
import statistics
import time
from contextlib import contextmanager

import yaml
from measuring import print_table, scratch_project, ukg
from ukg.pipeline import run_pipeline

from ukg.neo4j import server, sync
from ukg.neo4j.cypher import Nodes
from ukg.neo4j.database import open_driver
from ukg.neo4j.env_file import save_address
from ukg.neo4j.wanted import WantedGraph
from ukg.store import read_graph

DELTAS = 20


@contextmanager
def empty_server():
    with scratch_project() as owner:
        address = server.start(owner, tell=lambda line: None).address
        try:
            with open_driver(address) as driver:
                yield address, driver
        finally:
            server.stop(owner)


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def load_plainly(project, driver):
    """The same nodes, relationships and values, as the driver's manual would load them."""
    with read_graph(project) as graph:
        for part in WantedGraph(graph, None).parts():
            shape = part.shape
            if isinstance(shape, Nodes):
                driver.execute_query(f"CREATE CONSTRAINT FOR (it:{shape.label}) REQUIRE it.ukg_key IS UNIQUE")
                merge = f"MERGE (it:{shape.label} {{ukg_key: row.ukg_key}}) SET it += row"
            else:
                values = [f"{name}: row.{name}" for name in part.rows.columns[2:]]
                merge = (
                    f"MATCH (a:{shape.label} {{ukg_key: row.ukg_key}}) "
                    f"MATCH (b:{shape.target_label} {{ukg_key: row.ukg_target}}) "
                    f"MERGE (a)-[it:{shape.type}]->(b) SET it += {{{', '.join(values)}}}"
                )
            for batch in part.rows.iter_slices(10_000):
                driver.execute_query(f"UNWIND $rows AS row {merge}", rows=batch.to_dicts())


def change_one_record(project, number):
    (project.folder / "edits.csv").write_text(f"id,name,domain\n1,Benchmark {number},benchmark.example.org\n")


def measure(records):
    with scratch_project(records=records) as project:
        settings = yaml.safe_load(project.settings_file.read_text())
        settings["sources"]["edits"] = {"type": "file", "path": "edits.csv", "entity": "company"}
        project.settings_file.write_text(yaml.safe_dump(settings, sort_keys=False))
        change_one_record(project, 0)
        ukg(project, "run")
        with empty_server() as (_, driver):
            plain = seconds(lambda: load_plainly(project, driver))
        with empty_server() as (address, driver):
            save_address(project, address)
            first = seconds(lambda: (sync(project), driver.execute_query("CALL db.awaitIndexes(3600)")))
            rows = sum(
                driver.execute_query(f"MATCH {pattern} RETURN count(*)").records[0][0]
                for pattern in ("()", "()-->()")
            )
            deltas = []
            for number in range(1, DELTAS + 1):
                project.env_file.unlink()
                change_one_record(project, number)
                run_pipeline(project)
                save_address(project, address)
                deltas.append(seconds(lambda: sync(project)))
            unchanged = seconds(lambda: sync(project))
            checked = seconds(lambda: sync(project, check_values=True))
    later = deltas[1:]  # the first one has its statements planned
    return [
        *(f"{count:,}" for count in (records, rows, round(rows / first))),
        *(first, plain, first / plain, statistics.median(later), max(later), unchanged, checked),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--records", type=int, nargs="+", default=[100_000])
    header = ["records", "nodes and edges", "a second", "first load s", "plain s", "ratio"]
    header += ["one record s, median", "slowest", "unchanged s", "every value checked s"]
    print_table(header, [measure(records) for records in parser.parse_args().records])
