"""A first run on two Spark executors, against the embedded engine's: its time, the driver's memory, and its result."""

import argparse
import json
import resource
import sys
import threading
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from uuid import UUID

import psutil
from measuring import add_sample_options, print_table, scratch_project, timed
from speed import seconds_by_step

MASTER = "local-cluster[2,1,2048]"


def kill_an_executor(folder):
    """One of this process's own."""
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if any("ExecutorBackend" in word for word in child.cmdline()):
                child.kill()
                with open(folder / "kills", "a") as kills:
                    print(child.pid, file=kills)
                return


def run(folder, engine, *kill_seconds):
    """In a process of its own. Both engines get one store ID, which seeds the rox_ids."""
    from ukg.cli.app import tune_process

    tune_process()
    from ukg.model.project import Project
    from ukg.run import Options, run_pipeline
    from ukg.store import draft

    draft.uuid = SimpleNamespace(uuid4=lambda: UUID(int=1))
    for seconds in kill_seconds:
        killer = threading.Timer(float(seconds), kill_an_executor, [folder])
        killer.daemon = True
        killer.start()
    run_pipeline(Project.at(folder), Options(engine=engine, master=MASTER if engine == "spark" else None))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    (folder / "peak").write_text(json.dumps(peak / 1e9))


def digests(project):
    from ukg.store import read_graph

    with read_graph(project) as graph:
        tables = ("crosswalk", "company", "person", "relationships", "review")
        return [graph.fetch(f"select count(*), sum(hash(whole)) from {table} as whole") for table in tables]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_sample_options(parser, records=1_000_000)
    parser.add_argument("--kill-at", nargs="+", default=[], metavar="SECONDS", help="kill an executor then")
    options = parser.parse_args()
    with (
        scratch_project(options.sample, options.records, options.seed) as embedded,
        scratch_project(embedded.folder) as spark,
    ):
        projects = {"embedded": embedded, "spark": spark}
        kills = {"embedded": [], "spark": options.kill_at}
        costs = {name: timed(__file__, "run", each.folder, name, *kills[name]) for name, each in projects.items()}
        rows = [
            [name, f"{costs[name].seconds:.0f}", f"{json.loads((each.folder / 'peak').read_text()):.2f}"]
            for name, each in projects.items()
        ]
        print_table(["Engine", "Seconds", "Peak GB of the driver's Python"], rows)
        print_table(["Step on Spark", "Seconds"], [[*step] for step in seconds_by_step(spark).items()])
        killed = (spark.folder / "kills").read_text().split() if (spark.folder / "kills").exists() else []
        is_same = digests(embedded) == digests(spark)
    print(f"{len(killed)} executors were killed. The graphs are {'the same' if is_same else 'DIFFERENT'}.")
    sys.exit(not is_same)


if __name__ == "__main__":
    run(Path(sys.argv[2]), *sys.argv[3:]) if sys.argv[1:2] == ["run"] else main()
