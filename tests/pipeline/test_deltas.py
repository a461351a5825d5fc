"""Any sequence of changes and decisions, applied as deltas, gives what a rebuild under the same model does.

A longer search: UKG_SEEDS=100:120 UKG_ROUNDS=5 pytest tests/pipeline/test_deltas.py
"""

import json
import os
import random
import shutil
import sys
from collections import Counter
from contextlib import suppress
from functools import partial

import polars as pl
import pytest
from changing_world import FILES, SETTINGS, STREAMS, World, files_of

from ukg.admin.applying import apply_decisions
from ukg.demo import generate
from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.model.records import RecordKey
from ukg.model.runs import Options, Report, call_directly
from ukg.pipeline.build import build
from ukg.pipeline.context import Plan
from ukg.pipeline.delta.matchers import cache_profiles, stored_matcher
from ukg.review.deciding import Answer, deciding
from ukg.run import run_pipeline
from ukg.store import cache_graph, hold_project, read_graph
from ukg.store.runs import stored_versions
from ukg.stream.follower import Follower
from ukg.stream.intake import Intake
from ukg.stream.lines import Line
from ukg.system import memory

SEEDS = range(*map(int, os.environ.get("UKG_SEEDS", "0:2").split(":")))
ROUNDS = int(os.environ.get("UKG_ROUNDS", "1"))
WORLDS = 30
# What tells how a graph came about, and not what it holds.
DIARIES = {"runs", "sources", "state.facts", "state.touched", "state.touched_activities"}
ANYTHING_GOES = Options(accept=True, allow_drop=("salesforce", "zendesk", "usage", "billing", "vendor", "surveys"))


def contents(graph):
    tables = set(graph.table_names()) - DIARIES
    return {table: graph.query(f"from {table}") for table in tables}


def assert_same(one, other, when):
    differences = []
    for table in sorted(one):
        # A digest only saves work: it may differ where a column held lists in one batch and not in another.
        left, right = (tables[table].drop("digest", strict=False) for tables in (one, other))
        if not left.hash_rows().sort().equals(right.hash_rows().sort()):
            here, there = (Counter(map(repr, rows.to_dicts())) for rows in (left, right))
            differences += [f"{table} only here:  {row}" for row in sorted(here - there)[:3]]
            differences += [f"{table} only there: {row}" for row in sorted(there - here)[:3]]
    assert not differences, "\n".join([when, *differences])


def assert_cached_profiles_are_current(graph, step):
    for entity_type in graph.settings.entities:
        both = graph.cached[f"{entity_type} profiles"].rows(), stored_matcher(graph, entity_type).profiles(None)
        tables = ({"profiles": rows.with_columns(pl.col(pl.List(pl.Int64)).list.sort())} for rows in both)
        assert_same(*tables, f"{entity_type} profiles, step {step}")


def rebuilt(project, folder):
    shutil.rmtree(folder, ignore_errors=True)
    copy = Project(shutil.copytree(project.folder, folder))
    with read_graph(copy) as graph:
        plan = Plan("run", graph.settings, stored_versions(graph), Options(full=True, accept=True), True)
    with hold_project(copy, "a test"):
        build(copy, plan, call_directly, Report())
    with read_graph(copy) as graph:
        return contents(graph)


def pull(dice, worlds, workspace):
    for world in worlds:
        for _ in range(dice.choice([1, 1, 1, 3])):
            world.change(dice.choice(list(FILES)))
    workspace.write(files_of(worlds))
    run_pipeline(workspace.project, ANYTHING_GOES)


def stream(dice, worlds, workspace, source):
    objects = [world.change(source) for world in worlds for _ in range(dice.choice([1, 1, 3]))]
    lines = [Line(number, json.dumps(each).encode()) for number, each in enumerate(objects)]
    intake = Intake(workspace.project, source, print, Follower(workspace.project, print))
    assert not intake.take(lines).refusals


def decide(dice, worlds, workspace):
    project = workspace.project
    rows = workspace.sql("select entity_type, source, source_id from lookup order by record")
    with read_graph(project) as graph, deciding(project, graph, "a test") as session:
        for world in dice.choices(worlds, k=len(worlds)):
            entity_type, ending = dice.choice(["company", "person"]), f"{world.number:03}"
            own = (row for row in rows if row["entity_type"] == entity_type and row["source_id"].endswith(ending))
            one, other = dice.sample([RecordKey(**row) for row in own], 2)
            verdict = dice.choice(["same", "same", "different", "detach", "undo", "pin"])
            with suppress(UkgError):  # it contradicts others, or there is nothing to undo
                if verdict == "detach":
                    session.detach(one)
                elif verdict == "undo":
                    session.undo(dice.randint(1, session.log.mark().decision + 1))
                elif verdict == "pin":
                    session.pin(one, "city", dice.choice(["Oslo", "Lima"]))
                else:
                    session.decide([Answer(verdict, one, other)], via=dice.choice(["review", "import"]))
    apply_decisions(project)


ACTIONS = [pull, pull, pull, decide, *(partial(stream, source=source) for source in STREAMS)]


def lower_limits(monkeypatch, **limits):
    for limit, value in limits.items():
        modules = [module for name, module in sys.modules.items() if name.startswith("ukg.") and limit in vars(module)]
        assert modules, f"there is no {limit}"
        for module in modules:
            monkeypatch.setattr(module, limit, value)


@pytest.mark.parametrize("seed", SEEDS)
def test_deltas_give_what_a_rebuild_does(workspace, tmp_path, monkeypatch, seed):
    dice, project = random.Random(seed), workspace.project
    worlds = [World(dice, number) for number in range(WORLDS)]
    monkeypatch.setattr("ukg.pipeline.delta.normalise.DRIFT", 100)
    if seed % 4 in (0, 2):  # as in a large graph, every read is a query
        lower_limits(monkeypatch, SMALL_BYTES=0)
    if seed % 2:
        lower_limits(
            monkeypatch,
            MAX_BLOCK=3,
            MAX_LOOSE_BLOCK=2,
            HUB_RECORDS=2,
            FEWEST_ANSWERS=2,
            MAX_HOLDERS=3,
            MAX_RECORDS=3,
            MAX_EMPLOYERS=1,
        )
    workspace.write({"ukg.yaml": SETTINGS, **files_of(worlds)})
    run_pipeline(project)
    for step, action in enumerate(dice.sample(ACTIONS * ROUNDS, len(ACTIONS) * ROUNDS)):
        if is_cached := seed % 4 in (1, 2):
            cache_graph(project)
            cache_profiles(project)
        action(dice, worlds, workspace)
        with read_graph(project) as graph:
            stored = contents(graph)
            if is_cached:
                assert_same({table: graph.cached[table].rows() for table in stored}, stored, f"cache, step {step}")
                assert_cached_profiles_are_current(graph, step)
        assert_same(stored, rebuilt(project, tmp_path / "copy"), f"after step {step} ({action})")
    assert workspace.sql("select count(*) as runs from runs where is_full") == [{"runs": 1}]


def test_small_batches_and_spilled_frames_give_what_one_batch_does(workspace, tmp_path, monkeypatch):
    generate(workspace.folder, 3000, seed=5)
    run_pipeline(workspace.project)
    whole = rebuilt(workspace.project, tmp_path / "copy")
    lower_limits(
        monkeypatch,
        FEWEST_ROWS=700,
        BATCH_ROWS=700,
        BATCH=700,
        BATCH_PAIRS=100,
        SMALL_BYTES=0,
        ROW_GROUP=400,
        FEW_ROWS=50,
        SLICE_ROWS=300,
        BATCH_KEYS=2000,
        SPILLED_VALUES=100,
        SPILLED_FROM=0,
        SHORT_SHARE=0,
    )
    maps = []
    monkeypatch.setattr(memory, "_read", lambda *given, read=memory._read: maps.append(1) or read(*given))
    assert_same(whole, rebuilt(workspace.project, tmp_path / "copy"), "in batches")
    assert len(maps) > 20, "frames were spilled"
    assert len(whole["review"]) > 10


def test_blocks_that_grow_or_shrink_past_their_limit_give_what_a_rebuild_does(workspace, tmp_path, monkeypatch):
    lower_limits(monkeypatch, MAX_BLOCK=2, MAX_LOOSE_BLOCK=2, HUB_RECORDS=2, DRIFT=100)
    generate(workspace.folder, 3000, seed=8)  # here a block comes to pair two records that nothing else reaches
    run_pipeline(workspace.project)
    for name, copied in ("Account", ["Name"]), ("Contact", ["FirstName", "LastName"]):
        rows = pl.read_csv(file := workspace.folder / f"extracts/salesforce/{name}.csv", infer_schema=False)
        namesakes = rows.head(40).select(*copied, Id=pl.format("new{}", pl.int_range(pl.len())))
        pl.concat([rows.sample(fraction=0.7, seed=1), namesakes], how="diagonal").write_csv(file)
    run_pipeline(workspace.project, Options(accept=True))

    with read_graph(workspace.project) as graph:
        assert_same(contents(graph), rebuilt(workspace.project, tmp_path / "copy"), "after the change")
    assert workspace.sql("select count(*) as runs from runs where is_full") == [{"runs": 1}]


def test_a_company_is_matched_again_once_its_lent_domain_is_held_by_too_many(workspace):
    names = ["Otter Labs", "Pike Tools", "Wren Foods", "Marlow Freight", "Ossery Bank"]
    workspace.run(
        {
            "ukg.yaml": "sources: {crm: {type: file, path: crm.csv, entity: company}, app: {type: usage, path: app}}",
            "crm.csv": "id,name,domain\n1,Halden Robotics,halden.io\n",
            "app/accounts.csv": "id\nw1\nw2\n",
            "app/users.csv": "id,account_id,email\nu1,w1,ada@tarnwick.com\nu2,w2,bo@tarnwick.com\n",
        }
    )
    lent = "from matches where left_id like 'w_' and right_id like 'w_'"
    assert len(workspace.sql(lent)) == 1
    holders = "".join(f"{number},{name},tarnwick.com\n" for number, name in enumerate(names, 2))
    workspace.run({"crm.csv": f"id,name,domain\n1,Halden Robotics,halden.io\n{holders}"})
    assert workspace.sql(lent) == []


def test_an_inferred_employer_goes_with_the_reference_record_that_held_the_domain(workspace):
    settings = """
        sources:
          crm: {type: file, path: crm.csv, entity: company, ids: {duns: duns}}
          vendor: {type: file, path: vendor.csv, entity: company, reference: true, ids: {duns: duns}}
          staff: {type: file, path: staff.csv, entity: person}
    """
    workspace.run(
        {
            "ukg.yaml": settings,
            "crm.csv": "id,duns\n1,150483782\n",
            "vendor.csv": "id,duns,domain\n2,150483782,halden.io\n",
            "staff.csv": "id,email\n3,ada@halden.io\n",
        }
    )
    assert workspace.sql("select source from relationships") == [{"source": "inferred"}]
    workspace.run({"crm.csv": "id,duns\n1,804735132\n"})
    assert workspace.sql("from relationships") == []
