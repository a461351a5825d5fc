"""A Splink model such as its documentation teaches, trained without labels.

As a script, it does the whole job on a generated sample: `splink_model.py SAMPLE OUTPUT.parquet trained|quick`.
"""

import logging
import sys
from pathlib import Path
from typing import NamedTuple

import cleaning
import duckdb
import polars as pl
from splink import DuckDBAPI, Linker, SettingsCreator, block_on
from splink import comparison_level_library as level
from splink import comparison_library as compare


class Tuning(NamedTuple):
    random_pairs: float  # that it samples, to learn how often strangers agree
    threshold: int  # the match weight, in bits, with the best F1 on a million records


# "trained" has the smallest sample beyond which ten times the pairs gain no accuracy. "quick" has Splink's default,
# which it warns against: that sample holds no two people with one e-mail address, so their weight is never learnt.
TUNINGS = {
    "trained": {"company": Tuning(1e6, -3), "person": Tuning(1e7, 8)},
    "quick": {"company": Tuning(1e6, -3), "person": Tuning(1e6, 6)},
}
# Best first. A table gets the first five for which it has the columns.
BLOCKING = {
    "company": ["link", "domain", "name", "phone", "first_word city", "first_word"],
    "person": [
        "link", "email", "name", "last_name domain", "first_name phone", "birth_date", "postcode",
        "last_name city", "first_name city",
    ],
}  # fmt: skip
# Expectation-maximisation runs on the first two that the table has, each teaching the other's weights.
TRAINING = {
    "company": ["name", "domain", "phone", "first_word city"],
    "person": ["first_name last_name", "email", "birth_date"],
}


def _exact(column):
    return compare.ExactMatch(column).configure(term_frequency_adjustments=True)


def _email(column):
    levels = [
        level.NullLevel(column),
        level.ExactMatchLevel(column),
        level.LevenshteinLevel(column, 2),
        level.CustomLevel("domain_l = domain_r", "Same domain"),
        level.ElseLevel(),
    ]
    return compare.CustomComparison(levels, column)


def _link(column):
    """A rule and not a thing to learn: equal IDs all but settle it, and duplicates have unequal ones."""
    fixed = {"fix_m_probability": True, "fix_u_probability": True}
    levels = [
        level.NullLevel(column),
        level.ExactMatchLevel(column).configure(m_probability=0.5, u_probability=1e-8, **fixed),
        level.ElseLevel().configure(m_probability=0.5, u_probability=1, **fixed),
    ]
    return compare.CustomComparison(levels, column)


SHARED = {"link": _link, "phone": _exact, "city": _exact, "postcode": compare.ExactMatch}
COMPARISONS = {
    "company": SHARED | {
        "name": compare.NameComparison,
        "domain": lambda column: compare.LevenshteinAtThresholds(column, 1).configure(term_frequency_adjustments=True),
    },
    "person": SHARED | {
        "first_name": compare.NameComparison,
        "last_name": compare.NameComparison,
        "email": _email,
        "birth_date": lambda column: compare.DamerauLevenshteinAtThresholds(column, [1, 2]),
    },
}  # fmt: skip


def _rules(choices, table, count):
    filled = {column.name for column in table if column.count() > len(table) / 100}
    return [block_on(*rule.split()) for rule in choices if filled.issuperset(rule.split())][:count]


def trained(entity_type, table, tuning):
    """A linker over the table, whose `unique_id` is the row number."""
    logging.getLogger("splink").setLevel(logging.ERROR)
    connection = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
    connection.execute("set enable_progress_bar = false").complete()
    rows = table.drop("source", "id").with_row_index("unique_id").to_arrow()
    connection.from_arrow(rows).create("records")
    settings = SettingsCreator(
        link_type="dedupe_only",
        comparisons=[
            comparison(column)
            for column, comparison in COMPARISONS[entity_type].items()
            if column in table and table[column].count() > len(table) / 100
        ],
        blocking_rules_to_generate_predictions=_rules(BLOCKING[entity_type], table, 5),
        retain_matching_columns=False,
        max_iterations=10,  # with more, a probability that tends to 0 can underflow, which Splink refuses
    )
    linker = Linker(DuckDBAPI(connection).register("records"), settings, log_level=None)
    training = _rules(TRAINING[entity_type], table, 2)
    linker.training.estimate_probability_two_random_records_match(training[:1], recall=0.6)
    linker.training.estimate_u_using_random_sampling(max_pairs=tuning.random_pairs, seed=1)
    for rule in training:
        linker.training.estimate_parameters_using_expectation_maximisation(rule, estimate_without_term_frequencies=True)
    return linker


def scored_pairs(entity_type, table):
    """Every pair that the blocking rules find: left_record, right_record and its weight in bits."""
    linker = trained(entity_type, table, TUNINGS["trained"][entity_type])
    pairs = linker.inference.predict(warning_mode="never").as_duckdbpyrelation().pl()
    records = table["record"]
    return pl.DataFrame(
        {
            "left_record": records[pairs["unique_id_l"]],
            "right_record": records[pairs["unique_id_r"]],
            "weight": pairs["match_weight"],
        }
    )


def clusters(entity_type, table, tuning):
    linker, weight = trained(entity_type, table, tuning), tuning.threshold
    pairs = linker.inference.predict(threshold_match_weight=weight, warning_mode="never")
    found = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, threshold_match_weight=weight)
    found = found.as_duckdbpyrelation().select("unique_id, cluster_id").pl()
    keys = table.select("source", "id")[found["unique_id"]]
    return keys.with_columns(entity_type=pl.lit(entity_type), group=found["cluster_id"].cast(pl.Int64))


if __name__ == "__main__":
    tables = cleaning.read_sample(Path(sys.argv[1]))
    tunings = TUNINGS[sys.argv[3]]
    pl.concat(clusters(name, tables.pop(name), tunings[name]) for name in list(tables)).write_parquet(sys.argv[2])
