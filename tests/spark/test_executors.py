"""Spark with two executor processes, against the embedded engine. It is started once."""

import ipaddress
import json
import os
import random
import shutil
import time
from importlib.util import find_spec
from types import SimpleNamespace
from uuid import UUID

import psutil
import pytest
from changing_world import SETTINGS, STREAMS, World, files_of
from polars.testing import assert_frame_equal
from workspace import Workspace, require

from ukg.demo import generate
from ukg.errors import UkgError
from ukg.pipeline.spark import spark_context
from ukg.pipeline.spark.executors import Executors
from ukg.store import read_graph

MASTER = "local-cluster[2,1,1024]"
ON_SPARK = f"--engine spark --master {MASTER}"
EXECUTORS_WORK = """normalise.cleaning._clean_type link.step.held_with_texts link.step.count_sharing link.step.run_step
    match.company.people.staff match.Matcher._make match.blocks.in_order cluster.step.components
    materialise.aliases.name_keys materialise.edges.match_leads materialise.activities.with_entities
    materialise.masters._ranked materialise.values.survive""".split()
TIMED = {"runs", "sources", "state.facts"}


@pytest.fixture(scope="module", autouse=True)
def context(tmp_path_factory):
    require(find_spec("pyspark") and shutil.which("java"), "PySpark and Java")
    folder = tmp_path_factory.mktemp("spark")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")  # too short-lived to tune
        with spark_context(MASTER, folder, folder / "spark.log") as started:
            # The status lists the driver too.
            tracker, deadline = started._jsc.sc().statusTracker(), time.monotonic() + 300
            while len(tracker.getExecutorInfos()) < 3 and time.monotonic() < deadline:
                time.sleep(0.5)
            yield started


def twin_of(workspace):
    return Workspace(shutil.copytree(workspace.folder, workspace.folder.with_name("twin [1]=*")))


def assert_same(one, other):
    assert one.groups() == other.groups()
    assert one.questions() == other.questions()
    with read_graph(one.project) as left, read_graph(other.project) as right:
        assert left.fact("model") == right.fact("model")
        for table in set(left.table_names()) - TIMED:
            rows = [graph.rows(table) for graph in (left, right)]
            assert_frame_equal(*(each[each.hash_rows().arg_sort()] for each in rows), check_exact=True)


def test_generated_data_gives_the_same_tables(workspace, monkeypatch):
    monkeypatch.setattr("ukg.pipeline.match.step.TRAINING_PAIRS", 2000)  # so that training sees only a sample
    monkeypatch.setattr("ukg.pipeline.spark.joins.WHOLE_ROWS", 0)  # so that a step finds only what it said it reads
    monkeypatch.setattr("ukg.store.draft.uuid", SimpleNamespace(uuid4=lambda: UUID(int=1)))  # which seeds the IDs
    generate(workspace.folder, 4000, seed=3)
    twin = twin_of(workspace)
    workspace.run()
    with monkeypatch.context() as patch:  # in this process only, which is the driver
        for function in EXECUTORS_WORK:
            patch.setattr(f"ukg.pipeline.{function}", lambda *_, name=function: pytest.fail(f"the driver ran {name}"))
        twin.run(options=ON_SPARK)

    assert_same(workspace, twin)
    assert workspace.questions() and max(map(len, workspace.groups())) > 2
    assert sorted(os.listdir(twin.project.state)) == sorted(os.listdir(workspace.project.state))


@pytest.mark.slow
def test_every_kind_of_source_with_decisions_and_then_a_delta(workspace, tmp_path):
    dice, shared = random.Random(0), tmp_path / "shared"
    worlds = [World(dice, number) for number in range(12)]
    shared.mkdir()
    # There are more partitions than boxes, so some tasks have no rows.
    settings = SETTINGS.replace("sources:", "sources:\n  boxes: {type: file, path: boxes.csv, entity: box}") + (
        "  box: {attributes: {addressee: company_name, po_box: id}, resolvers: {number: [po_box]}}\n"
        f"spark: {{master: '{MASTER}', partitions: 3, work_folder: {shared}}}\n"
    )
    boxes = "id,addressee,po_box\n1,Halden Robotics,4471\n2,Halden,4471\n"
    workspace.run({"ukg.yaml": settings, "boxes.csv": boxes, **files_of(worlds)})
    for source in STREAMS:
        lines = "".join(json.dumps(world.put(source)) + "\n" for world in worlds)
        workspace.ukg(f"stream {source}", input=lines)
    written_back = {"id": "back", "name": "Halden", "duns": workspace.rox_id("boxes:1")}
    workspace.ukg("stream firms", input=json.dumps(written_back) + "\n")
    for verdict, (left, right) in zip(("same", "different"), workspace.questions()[::5], strict=False):
        workspace.ukg(f"review {verdict} {left} {right}")
    twin = twin_of(workspace)

    workspace.run(options="--full --accept")
    twin.run(options="--full --accept --engine spark")
    assert_same(workspace, twin)
    assert len(twin.sql("from state.verdicts")) == 2
    assert not list(shared.iterdir())

    for world in worlds:
        world.change("Contact")
    workspace.run(files_of(worlds), "--accept")
    assert "without Spark" in twin.run(files_of(worlds), "--accept --engine spark")
    assert_same(workspace, twin)


def test_two_executor_processes_work_and_listen_only_on_loopback(context, tmp_path):
    def java_of_task(_):
        time.sleep(1)  # so that one executor cannot take both tasks
        return next(parent.pid for parent in psutil.Process().parents() if parent.name() == "java")

    executors = [psutil.Process(pid) for pid in set(Executors(context, tmp_path, {}).each(2, java_of_task))]
    assert len(executors) == 2

    driver = psutil.Process(context._gateway.proc.pid)
    hosts = [
        connection.laddr.ip.removeprefix("::ffff:")
        for process in (driver, *driver.children(recursive=True))
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    ]
    assert hosts and all(ipaddress.ip_address(host).is_loopback for host in hosts)
    assert context.uiWebUrl is None


def test_an_executor_with_other_libraries_stops_the_run(workspace, monkeypatch):
    monkeypatch.setattr("ukg.pipeline.spark.driver.versions_of", lambda _: {"polars": "0.1"})
    generate(workspace.folder, 20, seed=1)
    assert "and the driver 0.1. Install the same on both." in workspace.refused(f"run {ON_SPARK}")
    assert not list(workspace.project.state.glob("*.duckdb*"))


def test_an_executor_that_cannot_reach_the_work_folder_says_so(context, tmp_path):
    with pytest.raises(UkgError, match="cannot reach .*unmounted. Set `spark: work_folder:`"):
        Executors(context, tmp_path / "unmounted", {}).greet()


def test_waiting_for_an_executor_ends(context, tmp_path, monkeypatch):
    monkeypatch.setattr("ukg.pipeline.spark.executors.WAIT_SECONDS", 3)
    monkeypatch.setattr(Executors, "each", lambda *_: context.parallelize([600], 1).foreach(time.sleep))
    with pytest.raises(UkgError, match="gave no executor in 3 s"):
        Executors(context, tmp_path, {}).greet()
