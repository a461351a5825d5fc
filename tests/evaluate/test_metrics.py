"""Each measure against its definition, worked out pair by pair."""

from itertools import combinations
from statistics import mean

import networkx as nx
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ukg.evaluate.accuracy import ClusterLabels, PairCounts, PairLabels
from ukg.evaluate.thresholds import CHOICES, Costs, alone, deciding_pairs, joined, try_thresholds
from ukg.settings import Thresholds

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)
assignments = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2, max_size=12)
scores = st.sampled_from([0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 1.0])


@seeded
@given(assignments)
def test_both_forms_of_labels_agree_with_the_definitions(assigned):
    group, cluster = zip(*assigned, strict=True)
    records = range(len(assigned))
    every = list(combinations(records, 2))
    together, true = ({(a, b) for a, b in every if of[a] == of[b]} for of in (group, cluster))
    groups = pl.DataFrame({"record": records, "group": group})
    listed = [(a, b, (a, b) in true) for a, b in every]
    for labels in (
        ClusterLabels(pl.DataFrame({"record": records, "cluster": cluster})),
        PairLabels(pl.DataFrame(listed, ["left_record", "right_record", "match"], orient="row")),
    ):
        counts = labels.pair_counts(groups)
        assert counts == PairCounts(len(together & true), len(together - true), len(true - together))
        b_cubed = labels.b_cubed(groups)
        assert b_cubed.precision == pytest.approx(mean(assigned.count(one) / group.count(one[0]) for one in assigned))
        assert b_cubed.recall == pytest.approx(mean(assigned.count(one) / cluster.count(one[1]) for one in assigned))
        assert sorted(labels.true_pairs(100).rows()) == sorted(true)
        assert set(labels.true_pairs(2).rows()) <= true
        for wrong, expected in ((True, together - true), (False, true - together)):
            errors = labels.errors(groups, wrong=wrong).rows()
            assert sum(pairs for *_, pairs in errors) == len(expected)
            assert {(min(a, b), max(a, b)) for a, b, _ in errors} <= expected


def test_a_huge_cluster_is_counted_without_listing_its_pairs():
    records = pl.select(record=pl.int_range(300_000))
    labels = ClusterLabels(records.with_columns(cluster=0))
    counts = labels.pair_counts(records.with_columns(group=pl.col("record") % 2))
    assert counts == PairCounts(150_000 * 149_999, 0, 150_000**2)
    assert labels.true_pairs(1000).select((pl.col("left_record") < pl.col("right_record")).sum()).item() == 1000


@seeded
@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7), scores), max_size=15), scores)
def test_deciding_pairs_give_the_same_groups_as_all_pairs_at_any_threshold(edges, threshold):
    schema = {"left_record": pl.Int64, "right_record": pl.Int64, "score": pl.Float64}
    pairs = pl.DataFrame(edges, schema, orient="row").with_columns(method=pl.lit("score"))
    groups = alone(pl.select(record=pl.int_range(8)))
    deciding = deciding_pairs(groups, pairs).filter(pl.col("score") >= threshold)
    network = nx.empty_graph(8)
    network.add_edges_from((a, b) for a, b, score in edges if score >= threshold)
    expected = sorted(map(sorted, nx.connected_components(network)))
    assert sorted(joined(groups, deciding).group_by("group").agg("record")["record"].to_list()) == expected
    assert len(deciding) == 8 - len(expected)


@seeded
@given(st.lists(st.tuples(scores, st.booleans()), max_size=10), st.integers(1, 50), st.integers(1, 50))
def test_no_thresholds_cost_less_than_the_recommended(pairs, wrong_merge, missed_match):
    def cost(review, merge):
        return sum(
            wrong_merge * (not match) if score >= merge else 1 if score >= review else missed_match * match
            for score, match in pairs
        )

    judged = pl.DataFrame(pairs, {"score": pl.Float64, "match": pl.Boolean}, orient="row")
    now, best = try_thresholds(judged, Costs(wrong_merge, missed_match), Thresholds(review=0.5, merge=0.9))
    assert (now.review, now.merge, now.cost) == (0.5, 0.9, cost(0.5, 0.9))
    cheapest = min(cost(review, merge) for review in CHOICES for merge in CHOICES if review <= merge)
    assert best.cost == cost(best.review, best.merge) == cheapest
    assert best == now or best.cost < now.cost
