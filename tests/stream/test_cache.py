"""Tables that a process keeps must never say anything but what the file does."""

import random

import polars as pl
import pytest

from ukg.store import cache_graph, draft_graph, hold_project, read_graph
from ukg.store.indexed import IndexedTable


@pytest.mark.parametrize("seed", range(3))
def test_a_table_agrees_with_a_list_of_rows(seed):
    dice = random.Random(seed)
    schema = {"number": pl.Int64, "text": pl.String}

    def some(amount):
        return [(dice.choice([None, *range(-5, 25)]), dice.choice([None, *"abcdef"])) for _ in range(amount)]

    rows = some(200)
    table = IndexedTable.of(pl.DataFrame(rows, schema, orient="row"))
    for _ in range(100):
        added, wanted = some(dice.choice([1, 3, 30])), some(dice.choice([0, 1, 4]))
        table = table.plus(pl.DataFrame(added, schema, orient="row"))
        rows += added
        on = dice.choice([[0], [1], [0, 1]])
        where = pl.DataFrame(wanted, schema, orient="row")[:, on]
        found = [row for row in rows if any(all(row[i] == key[i] is not None for i in on) for key in wanted)]
        assert table.rows(where, None).rows() == found
        if dice.random() < 0.5:
            table, before = table.minus(where), table
            assert (table is not before, before.rows().rows()) == (bool(found), rows)
            rows = [row for row in rows if row not in found]
        assert table.rows(None, None).rows() == rows


def test_a_discarded_draft_and_another_process_leave_no_trace_in_memory(project):
    older = project.project.graph_file.read_bytes()
    cache_graph(project.project)

    def names():
        with read_graph(project.project) as graph:
            return sorted(graph.rows("lookup")["name"])

    both = names()
    for publishes, expected in ((False, both), (True, both[:1])):
        with hold_project(project.project, "a test"), draft_graph(project.project) as draft:
            draft.delete("lookup", pl.DataFrame({"name": both[1:]}))
            assert len(draft.rows("lookup")) == 1
            if publishes:
                draft.publish()
        with read_graph(project.project) as graph:
            assert "lookup" in graph.cached
            assert names() == sorted(graph.query("from lookup")["name"]) == expected

    (other := project.folder / "other.duckdb").write_bytes(older)
    other.replace(project.project.graph_file)
    assert names() == both


@pytest.mark.parametrize("small_bytes", [0, 2**30], ids=["large", "small"])
def test_a_stored_time_beyond_the_calendar_is_null_however_it_is_read(project, monkeypatch, small_bytes):
    monkeypatch.setattr("ukg.store.draft.SMALL_BYTES", small_bytes)
    with hold_project(project.project, "a test"), draft_graph(project.project) as draft:
        draft.execute("update lookup set updated_at = timestamp '20000-01-01'")
        for where in (None, pl.DataFrame({"source": ["crm"]})):
            assert draft.rows("lookup", where)["updated_at"].to_list() == [None, None]
