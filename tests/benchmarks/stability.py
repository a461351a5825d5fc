"""How many other memberships change when 1% of records, or 20 decisions, are added and the model is retrained."""

import argparse
import shutil

import polars as pl
import variants
from measuring import add_sample_options, answerable, import_answers, print_table, scratch_project, ukg
from polars import col

from ukg.evaluate import read_labels
from ukg.store import read_graph

DECISIONS = 20


def memberships(project):
    with read_graph(project) as graph:
        return graph.rows("state.members", columns=["record", "entity"])


def changed_share(before, after, added):
    """Of the records whose entity holds none of `added`, the share that now have another rox_id."""
    both = before.join(after, on="record", how="right", suffix="_after").with_columns(
        is_added=col("record").is_in(added.implode())
    )
    others = both.filter(~col("is_added").any().over("entity"), ~col("is_added").any().over("entity_after"))
    changed = others.filter(col("entity") != col("entity_after"))
    return f"{len(changed) / len(others):.3%} ({len(changed):,} of {len(others):,})"


def retrained(project, name, before, added):
    """The records have been added by now, under the stored model."""
    applied = memberships(project)
    ukg(project, "run", "--full", "--accept")
    after = memberships(project)
    return [name, changed_share(before, after, added), changed_share(applied, after, added)]


def add_records(project, sample):
    variants.leave_out(project.folder, variants.some_ids(project.folder, 0.01))
    ukg(project, "run")
    before = memberships(project)
    shutil.copytree(sample.folder / "extracts", project.folder / "extracts", dirs_exist_ok=True)
    ukg(project, "run")
    added = memberships(project).join(before, on="record", how="anti")["record"]
    return retrained(project, f"{len(added):,} records", before, added)


def add_decisions(project):
    before = memberships(project)
    with read_graph(project) as graph:
        labels = read_labels(graph, project.folder / "truth.csv").by_type
        answers = pl.concat(answerable(graph, name, labels[name]) for name in labels)
    answers = answers.sort("priority", "score", descending=True, maintain_order=True).head(DECISIONS)
    import_answers(project, answers)
    decided = pl.concat([answers["left_record"], answers["right_record"]])
    return retrained(project, f"{len(answers)} decisions", before, decided)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_sample_options(parser, records=100_000)
    options = parser.parse_args()
    with (
        scratch_project(options.sample, options.records, options.seed) as sample,
        scratch_project(sample.folder) as project,
    ):
        rows = [add_records(project, sample), add_decisions(project)]
    print_table(["Added", "Other memberships changed", "By retraining alone"], rows)


if __name__ == "__main__":
    main()
