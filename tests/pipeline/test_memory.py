"""Spilling, and the `memory` setting. test_deltas.py checks that a spilled run gives the same graph."""

import threading
from datetime import datetime

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from ukg.system import memory
from ukg.system.batches import in_threads

CRM = {"crm.csv": "id,name\n1,Halden\n"}
SOURCES = "sources: {crm: {type: file, path: crm.csv, entity: company}}\n"


def test_spilled_frames_are_the_same_and_leave_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "SPILLED_VALUES", 0)
    rows = pl.DataFrame(
        {
            "text": ["a text that is too long to be held inline", None, "é"],
            "ids": [[{"value": "7"}], None, []],
            "at": [datetime(2026, 3, 2), None, None],
            "digest": pl.Series([2**64 - 1, 0, 1], dtype=pl.UInt64),
            "empty": pl.Series([None] * 3, dtype=pl.List(pl.String)),
        }
    )
    frames = [rows, rows.clear(), rows[1:2], rows[["empty"]]]
    assert memory.spill(rows) is rows, "outside a run, nothing is spilled"
    with memory.within_memory(1, tmp_path):
        spilled, whole = memory.spill_each(frames), memory.spill_columns(pl.concat([rows, rows]))
        assert spilled[0] is not rows and not list(tmp_path.iterdir())
    for one, other in zip([*frames, pl.concat([rows, rows])], [*spilled, whole], strict=True):
        assert_frame_equal(one, other)


def test_near_the_limit_one_batch_is_worked_on_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(pl, "thread_pool_size", lambda: 2)

    def begun_with_first(limit):
        second = threading.Event()
        with memory.within_memory(limit, tmp_path):
            return next(in_threads(lambda at: second.set() if at else second.wait(0.2 if limit == 1 else 20), range(3)))

    assert not begun_with_first(1)
    assert begun_with_first(10**15)


def test_the_default_limit_is_the_containers(tmp_path, monkeypatch):
    (tmp_path / "none").write_text("max\n")
    (tmp_path / "some").write_text("123456789\n")
    monkeypatch.setattr(memory, "CONTAINER_LIMITS", [tmp_path / name for name in ("missing", "none", "some")])
    assert memory.machine_memory.__wrapped__() == 123456789


def test_a_limit_causes_no_rebuild(workspace):
    workspace.run(CRM | {"ukg.yaml": SOURCES})
    workspace.run({"ukg.yaml": f"{SOURCES}memory: 1.5 GB"})
    assert workspace.sql("select is_full from runs order by run") == [{"is_full": True}, {"is_full": False}]


@pytest.mark.parametrize(("given", "said"), [("4", "too little"), ("lots", "such as 4GB"), ("-2GB", "such as 4GB")])
def test_a_limit_that_makes_no_sense_is_refused(workspace, given, said):
    assert said in workspace.write(CRM | {"ukg.yaml": f"{SOURCES}memory: {given}"}).refused("run")
