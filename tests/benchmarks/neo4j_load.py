"""The first load into a local Neo4j against plain batched UNWIND with MERGE.

    python tests/benchmarks/neo4j_load.py --records 100000 1000000

Each load gets a newly started, empty server. ukg's time includes building its search and look-up indexes.
"""

import argparse
import time
from contextlib import contextmanager

import numpy as np
from measuring import print_table, scratch_project, ukg

from ukg.publish.neo4j import server, sync
from ukg.publish.neo4j.cypher import Nodes
from ukg.publish.neo4j.database import open_driver
from ukg.publish.neo4j.env_file import save_address
from ukg.publish.neo4j.wanted import WantedGraph
from ukg.store import read_graph


@contextmanager
def empty_server():
    """Its address, a driver, and a function that gives some work's seconds and CPU seconds, Neo4j's included."""
    with scratch_project() as owner:
        address = server.start(owner, tell=lambda line: None).address
        java = server.running_process(owner)

        def clocks():
            return np.array([time.perf_counter(), time.process_time() + sum(java.cpu_times()[:2])])

        def cost(work):
            started = clocks()
            work()
            return clocks() - started

        try:
            with open_driver(address) as driver:
                yield address, driver, cost
        finally:
            server.stop(owner)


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


def measure(records):
    with scratch_project(records=records) as project:
        ukg(project, "run")
        with empty_server() as (_, driver, cost):
            plain = cost(lambda: load_plainly(project, driver))
        with empty_server() as (address, driver, cost):
            save_address(project, address)
            first = cost(lambda: (sync(project), driver.execute_query("CALL db.awaitIndexes(3600)")))
    costs = {
        "plain load": plain,
        "first load": first,
        "first load / plain load": first / plain,
        "first load, for each 100,000 records": first * 100_000 / records,
    }
    header = [f"{records:,} records", "seconds", "CPU seconds"]
    print_table(header, [[name, *map(float, cost)] for name, cost in costs.items()])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--records", type=int, nargs="+", default=[100_000])
    for records in parser.parse_args().records:
        measure(records)
