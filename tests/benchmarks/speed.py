"""Time and peak memory of ukg and Splink, each in a process of its own, on the same generated extracts."""

import argparse
import json
from pathlib import Path

from measuring import add_sample_options, print_table, scratch_project, timed, ukg

NAMESAKE_ACCOUNTS = 50_000
PEOPLE_IN_ONE_COMPANY = 200_000


def seconds_by_step(project):
    from ukg.store import read_graph

    with read_graph(project) as graph:
        counts = graph.fetch("select counts from runs order by run desc limit 1")[0]["counts"]
    return json.loads(counts)["seconds"]


def accuracy_rows(project, splink_outputs):
    import polars as pl

    from ukg.evaluate import read_labels
    from ukg.evaluate.evaluation import entity_groups
    from ukg.model.frames import record_numbers
    from ukg.store import read_graph

    with read_graph(project) as graph:
        for entity_type, labels in read_labels(graph, project.folder / "truth.csv").by_type.items():
            groups = {"ukg": entity_groups(graph, entity_type)}
            for name, output in splink_outputs.items():
                record = record_numbers(pl.col("entity_type"), pl.col("source"), pl.col("id"))
                found = pl.read_parquet(output).filter(entity_type=entity_type)
                groups[f"Splink, {name}"] = found.select("group", record=record)
            for method, found in groups.items():
                accuracy = labels.pair_counts(found).accuracy
                yield [entity_type, method, accuracy.precision, accuracy.recall, accuracy.f1]


def compare(project, with_splink):
    # The runs whose memory is shown come before this process loads anything large.
    outputs = {name: project.folder / f"splink-{name}.parquet" for name in ("trained", "quick") if with_splink}
    costs = {"ukg, first run": ukg(project, "run")}
    for name, output in outputs.items():
        costs[f"Splink, {name}"] = timed(Path(__file__).with_name("splink_model.py"), project.folder, output, name)
    steps = [seconds_by_step(project)]
    costs["ukg, nothing changed"] = ukg(project, "run")
    print_table(["Type", "Method", "Precision", "Recall", "F1"], list(accuracy_rows(project, outputs)))

    import variants

    variants.rename(project.folder, variants.some_ids(project.folder, 0.01))
    changed = ukg(project, "run").seconds
    steps.append(seconds_by_step(project))

    def row(name, seconds, memory):
        ratios = (f"{seconds / costs[f'Splink, {name}'].seconds:.2f}" for name in outputs)
        return [name, f"{seconds:.1f}", *ratios, memory]

    rows = [row(name, cost.seconds, f"{cost.gigabytes:.2f}") for name, cost in costs.items()]
    header = ["Run", "Seconds", *(f"Times {name} Splink's" for name in outputs), "Peak GB"]
    print_table(header, [*rows, row("ukg, 1% changed", changed, "")])
    print_table(
        ["Step", "First run, seconds", "1% changed, seconds"],
        [[step, *(f"{run.get(step, 0):.2f}" for run in steps)] for step in steps[0] | steps[1]],
    )


def first_run(project):
    cost = ukg(project, "run")
    print_table(["Run", "Seconds", "Peak GB"], [["ukg, first run", f"{cost.seconds:.1f}", f"{cost.gigabytes:.2f}"]])
    print_table(["Step", "Seconds"], [[step, f"{seconds:.1f}"] for step, seconds in seconds_by_step(project).items()])
    print_table(["Type", "Method", "Precision", "Recall", "F1"], list(accuracy_rows(project, {})))


def compare_skewed(scale):
    import variants

    accounts, people = int(NAMESAKE_ACCOUNTS * scale), int(PEOPLE_IN_ONE_COMPANY * scale)
    cases = [
        (f'{accounts:,} accounts named "My Workspace"', variants.write_namesake_accounts, accounts),
        (f"one company with {people:,} people", variants.write_one_company, people),
    ]
    rows = []
    for name, write, size in cases:
        with scratch_project() as project:
            records = write(project.folder, size)
            skewed = ukg(project, "run").seconds
        with scratch_project(records=records) as project:
            ordinary = ukg(project, "run").seconds
        rows.append([name, f"{records:,}", f"{skewed:.1f}", f"{ordinary:.1f}", f"{skewed / ordinary:.2f}"])
    print_table(["Case", "Records", "Seconds", "As many ordinary records", "Ratio"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_sample_options(parser, records=1_000_000)
    parser.add_argument("--no-splink", action="store_true")
    parser.add_argument("--first-run", action="store_true", help="time only ukg's first run")
    parser.add_argument(
        "--skewed", nargs="?", type=float, const=1.0, metavar="SCALE",
        help="time the two skewed cases instead; a SCALE of 0.1 makes them a tenth of the size",
    )  # fmt: skip
    options = parser.parse_args()
    if options.skewed:
        compare_skewed(options.skewed)
        return
    with scratch_project(options.sample, options.records, options.seed) as project:
        if options.first_run:
            first_run(project)
        else:
            compare(project, not options.no_splink)


if __name__ == "__main__":
    main()
