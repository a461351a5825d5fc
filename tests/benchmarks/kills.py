"""Kill commands with SIGKILL at seeded points, and count torn graphs, lost decisions and changed IDs.

    python tests/benchmarks/kills.py [--kills 1000] [--seed 1] [--no-neo4j]

A point is the Nth file operation, query, request or Neo4j statement of a command, so a seed names the same
point on any machine. Half of the kills come a moment after it, inside whatever library is writing.
"""

import argparse
import json
import multiprocessing
import os
import random
import shutil
import signal
import sys
import tempfile
import threading
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

# Imported once, and not used until after the fork, when they start their threads.
LIBRARIES = ["duckdb", "polars", "pyarrow", "pydantic", "neo4j", "phonenumbers", "typer", "rich.table"]
FILE_EVENTS = {"open", "os.rename", "os.remove", "os.link", "os.chmod", "shutil.rmtree", "sqlite3.connect"}
FAULTS = (
    "torn graphs",
    "lost decisions",
    "lost records",
    "changed IDs",
    "needed repair",
    "wrong in Neo4j",
    "wrong in the source",
)
ENTERED = [None, "typed by hand", None]
STREAMED = [{"id": f"p{number}", "name": name} for number, name in enumerate(["Ida Brandt", "Ola Nordmann"])]


@dataclass(frozen=True)
class Scenario:
    command: str
    again: str  # what the user would type next
    share: int
    uses_neo4j: bool = False
    is_warm: bool = False  # its tables and profiles are cached, as in a stream that has been idle


SCENARIOS = {
    "run": Scenario("run", "run", 6),
    "stream": Scenario("stream app", "stream app", 2),
    "warm stream": Scenario("stream app", "stream app", 3, is_warm=True),
    "write-back": Scenario("run --accept", "run --accept", 3),
    "sync": Scenario("neo4j sync", "neo4j sync", 3, uses_neo4j=True),
    "rollback": Scenario("rollback", "rollback", 1),
    "erase": Scenario("erase salesforce:C1 --yes", "erase salesforce:C1 --yes", 1),
    "rename": Scenario("source rename zendesk desk", "source rename zendesk desk", 1),
}


def warm_up(folder):
    from ukg.model.project import Project
    from ukg.pipeline.delta.matchers import cache_profiles
    from ukg.store import cache_graph, read_graph

    cache_graph(project := Project.at(folder))
    cache_profiles(project)
    with read_graph(project) as graph:
        assert {"lookup", "person profiles"} <= graph.cached.keys()


def victim(folder, scenario, point, delay):
    """Give the command in this process, which dies at the point. With none, it writes how many there are."""
    seen = Counter()

    def reach(kind):
        seen[kind] += 1
        if (kind, seen[kind]) == point:
            killer = threading.Timer(delay, os.kill, [os.getpid(), signal.SIGKILL])
            killer.start()
            if not delay:
                killer.join()

    def counted(owner, name, kind):
        original = getattr(owner, name)
        setattr(owner, name, lambda *arguments, **options: reach(kind) or original(*arguments, **options))

    import neo4j

    from ukg.cli import main
    from ukg.store import Graph

    if scenario.is_warm:
        warm_up(folder)
    if scenario == SCENARIOS["write-back"]:
        import httpx

        counted(httpx.Client, "send", "request")
    counted(Graph, "_cursor", "query")
    counted(neo4j.Transaction, "run", "statement")
    counted(neo4j.Transaction, "_commit", "statement")
    sys.addaudithook(lambda event, given: event in FILE_EVENTS and str(folder) in str(given) and reach("file"))
    sys.argv = ["ukg", "-C", str(folder), *scenario.command.split()]
    with open(folder.parent / "lines") as sys.stdin, open(folder.parent / "answers", "w") as sys.stdout:
        try:
            main()
        except SystemExit as exit:
            assert not exit.code
    sys.stdout = sys.__stdout__
    if point:  # the kill is on its way, or the command took fewer steps this time
        os.kill(os.getpid(), signal.SIGKILL)
    (folder.parent / "points").write_text(json.dumps(seen))


class Trials:
    def __init__(self, folder, neo4j=None):
        from small_business import ACCOUNTS, FILES, SETTINGS, ndjson
        from workspace import Workspace

        self.folder, self.neo4j, self.expected = folder, neo4j, {}
        self.lines = ndjson(*STREAMED)
        self.processes = multiprocessing.get_context("forkserver")
        self.processes.set_forkserver_preload(LIBRARIES)
        settings = SETTINGS.replace("    entities:", "      app: {type: file, entity: person}\n    entities:")
        start = Workspace(folder / "start")
        start.run(FILES | {"ukg.yaml": settings})
        start.run({"salesforce/Account.csv": ACCOUNTS + "A4,Hooli,hooli.com,,,\n"})
        start.ukg("review same salesforce:A3 zendesk:2")
        start.write({"salesforce/Account.csv": ACCOUNTS.replace("A2,Zenith Fuel,zenithfuel", "A5,Stark,stark")})
        (folder / "lines").write_text(self.lines)

    def kill(self, name, dice):
        """The faults that one kill left."""
        from inspection import tables

        from ukg.store.decisions import open_log

        scenario = SCENARIOS[name]
        if name == "write-back":
            return self._kill_writing(scenario, dice)
        if name not in self.expected:
            self.expected[name] = self._undisturbed(scenario)
        old, new, rox_ids, copy, points = self.expected[name]
        workspace = self._fresh(scenario)
        moment = self._kill(workspace, scenario, points, dice)

        left, held = tables(workspace), workspace.rox_ids()
        answers = (self.folder / "answers").read_text().split("\n")[:-1] if "stream" in name else []
        faults = {
            "torn graphs": left not in (old, new),
            "lost records": any(held.get(f"app:{row['id']}") != row["resolved"] for row in map(json.loads, answers)),
        }
        is_done = workspace.project.pending_file.exists() or (left == new and name in ("rollback", "erase", "rename"))
        faults["needed repair"] = workspace.invoke("status" if is_done else scenario.again, self.lines).exit_code != 0
        faults["needed repair"] |= tables(workspace) != new
        faults["changed IDs"] = workspace.rox_ids() != rox_ids
        with open_log(workspace.project) as log:
            faults["lost decisions"] = len(log.select()) != 1 or len(workspace.sql("from decisions")) != 1
        faults["wrong in Neo4j"] = scenario.uses_neo4j and self.neo4j.contents() != copy
        return [f"{fault}: {name} at {moment}" for fault, found in faults.items() if found]

    def _kill_writing(self, scenario, dice):
        """Every value is written once, and undoing gives back what the source held."""
        if "write-back" not in self.expected:
            with self._desk() as (desk, _):
                assert self._give(desk.workspace, scenario, None, 0) == 0
            self.expected["write-back"] = json.loads((self.folder / "points").read_text())
        with self._desk() as (desk, ids):
            rox_ids = desk.rox_ids(ids)
            moment = self._kill(desk.workspace, scenario, self.expected["write-back"], dice)
            is_wrong = any(held not in both for held, *both in zip(desk.values(ids), ENTERED, rox_ids, strict=True))
            faults = {"needed repair": desk.workspace.invoke(scenario.again).exit_code != 0}
            faults["changed IDs"] = desk.rox_ids(ids) != rox_ids
            is_wrong |= desk.values(ids) != rox_ids
            faults["needed repair"] |= desk.workspace.invoke("write-back undo").exit_code != 0
            faults["wrong in the source"] = is_wrong or desk.values(ids) != ENTERED
        return [f"{fault}: write-back at {moment}" for fault, found in faults.items() if found]

    @contextmanager
    def _desk(self):
        """A project that has had a run, and whose next one writes to an imitation of Salesforce."""
        from sources.loopback import FakeClock
        from workspace import Workspace
        from write_back.desks import Salesforce

        shutil.rmtree(self.folder / "trial", ignore_errors=True)
        with (desk := Salesforce(Workspace(self.folder / "trial"), FakeClock())).server:
            ids = desk.companies(*ENTERED)
            desk.configure(write_back={})
            desk.workspace.run()
            desk.configure()
            yield desk, ids

    def _kill(self, workspace, scenario, points, dice):
        kind = dice.choice(sorted(points))
        point, delay = (kind, dice.randint(1, points[kind])), dice.choice([0, dice.uniform(0, 0.03)])
        if self._give(workspace, scenario, point, delay) != -signal.SIGKILL:
            raise RuntimeError(f"`{scenario.command}` was not killed at {point}")
        return f"{point} + {delay:.3f} s"

    def _undisturbed(self, scenario):
        from inspection import tables

        workspace = self._fresh(scenario)
        old = tables(workspace)
        assert self._give(workspace, scenario, None, 0) == 0
        copy = scenario.uses_neo4j and self.neo4j.contents()
        points = json.loads((self.folder / "points").read_text())
        return old, tables(workspace), workspace.rox_ids(), copy, points

    def _fresh(self, scenario):
        from workspace import Workspace

        shutil.rmtree(self.folder / "trial", ignore_errors=True)
        workspace = Workspace(shutil.copytree(self.folder / "start", self.folder / "trial"))
        return self.neo4j.attach(workspace) if scenario.uses_neo4j else workspace

    def _give(self, workspace, scenario, point, delay):
        process = self.processes.Process(target=victim, args=(workspace.folder, scenario, point, delay))
        process.start()
        process.join()
        return process.exitcode


def main():
    from neo4j_fixture import Neo4j

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-neo4j", action="store_true")
    given = parser.parse_args()
    for name in [name for name in os.environ if name.startswith(("NEO4J_", "PREFECT_API_"))]:
        del os.environ[name]
    names = [
        name
        for name, scenario in SCENARIOS.items()
        for _ in range(0 if scenario.uses_neo4j and given.no_neo4j else scenario.share)
    ]
    dice, kills, faults = random.Random(given.seed), Counter(), []
    dice.shuffle(names)
    with tempfile.TemporaryDirectory() as folder:
        neo4j = None if given.no_neo4j else Neo4j(Path(folder))
        try:
            if neo4j:
                neo4j.start()
            trials = Trials(Path(folder), neo4j)
            for number in range(given.kills):
                kills[name := names[number % len(names)]] += 1
                faults += (found := trials.kill(name, dice))
                print(number + 1, name, *found or ["ok"], file=sys.stderr)
        finally:
            if neo4j:
                neo4j.stop()
    print(f"{given.kills} kills:", ", ".join(f"{count} in {name}" for name, count in kills.items()))
    for fault in FAULTS:
        print(f"{sum(found.startswith(fault) for found in faults)} {fault}")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
