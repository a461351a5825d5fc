"""Tables that a process keeps must never say anything but what the file does."""

import random

import polars as pl
import pytest

from ukg.store import draft_graph, hold_project, keep_tables, memory_of, read_graph
from ukg.store.table import Table


@pytest.mark.parametrize("seed", range(3))
def test_a_table_agrees_with_a_list_of_rows(seed):
    dice = random.Random(seed)
    schema = {"number": pl.Int64, "text": pl.String}

    def some(amount):
        return [(dice.choice([None, *range(-5, 25)]), dice.choice([None, *"abcdef"])) for _ in range(amount)]

    rows = some(200)
    table = Table(pl.DataFrame(rows, schema, orient="row").to_arrow())
    for _ in range(100):
        added, wanted = some(dice.choice([1, 3, 30])), some(dice.choice([0, 1, 4]))
        table.append(pl.DataFrame(added, schema, orient="row"))
        rows += added
        on = dice.choice([[0], [1], [0, 1]])
        where = pl.DataFrame(wanted, schema, orient="row")[:, on]
        found = [row for row in rows if any(all(row[i] == key[i] is not None for i in on) for key in wanted)]
        assert table.rows(where, None).rows() == found
        if dice.random() < 0.5:
            assert table.delete(where) == bool(found)
            rows = [row for row in rows if row not in found]
        assert table.rows(None, None).rows() == rows


def test_a_discarded_draft_and_another_process_leave_no_trace_in_memory(project):
    older = project.project.graph_file.read_bytes()
    keep_tables(project.project)

    def names():
        return sorted(memory_of(project.project).rows("lookup")["name"])

    both = names()
    for publishes, expected in ((False, both), (True, both[:1])):
        with hold_project(project.project, "a test"), draft_graph(project.project) as draft:
            draft.delete("lookup", pl.DataFrame({"name": both[1:]}))
            assert len(draft.rows("lookup")) == 1
            if publishes:
                draft.publish()
        with read_graph(project.project) as graph:
            assert names() == sorted(graph.rows("lookup")["name"]) == expected

    (other := project.folder / "other.duckdb").write_bytes(older)
    other.replace(project.project.graph_file)
    assert names() == both
