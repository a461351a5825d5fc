from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import typer

from ukg.model.project import Project
from ukg.model.runs import CHANGES, Options, Report, Result
from ukg.system.terminal import complain, console, errors, say

from .app import app, current_project

Sources = list[str] | None


@app.command()
def run(
    full: Annotated[bool, typer.Option("--full", help="Train the model again, and rebuild everything.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")] = False,
    to: Annotated[Path | None, typer.Option(metavar="DIR", help="With --dry-run, write every change here.")] = None,
    accept: Annotated[bool, typer.Option("--accept", help="Go ahead although much changes or is lost.")] = False,
    allow_drop: Annotated[
        Sources, typer.Option(metavar="SOURCE", help="Go ahead although it loses many records.")
    ] = None,
    confirm_org: Annotated[Sources, typer.Option(metavar="SOURCE", help="Go ahead although it is another org.")] = None,
    engine: Annotated[Literal["embedded", "spark"], typer.Option(help="Where a full run does its work.")] = "embedded",
    master: Annotated[
        str | None, typer.Option(metavar="URL", help="Spark's master, in place of the one in ukg.yaml.")
    ] = None,
) -> None:
    """Pull every source, and bring the graph up to date."""
    if master is not None and engine != "spark":
        raise typer.BadParameter("it needs --engine spark", param_hint="--master")
    if to is not None and not dry_run:
        raise typer.BadParameter("it needs --dry-run", param_hint="--to")
    options = Options(
        full=full,
        dry_run=dry_run,
        accept=accept,
        allow_drop=tuple(allow_drop or ()),
        confirm_org=tuple(confirm_org or ()),
        engine=engine,
        master=master,
        to=str(to.resolve()) if to else None,
    )
    run_and_report(current_project(), options)


def run_and_report(project: Project, options: Options, through_prefect: bool = False) -> None:
    from ukg.admin.serve import prefect_api

    if through_prefect or prefect_api(project):
        from ukg.flows import run_flow

        report = run_flow(str(project.folder), options, with_progress)
    else:
        from ukg.run import run_pipeline

        report = run_pipeline(project, options, with_progress)
    _print_report(project, report, options.dry_run)
    _exit_on_failures(report)


def say_outcome(report: Report) -> None:
    for note in report.notes:
        say(note)
    _exit_on_failures(report)


def _exit_on_failures(report: Report) -> None:
    for failure in report.failures:
        complain(failure)
    if report.failures:
        raise typer.Exit(1)


def with_progress(name: str, work: Callable[[], Result]) -> Result:
    """A `Runner` that shows, on a terminal, which step is running and for how long."""
    if not errors.is_terminal:
        return work()
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
    with Progress(*columns, console=errors, transient=True, refresh_per_second=4) as progress:
        progress.add_task(name, total=None)
        return work()


def _print_report(project: Project, report: Report, is_dry: bool) -> None:
    from rich.table import Table

    from ukg.publish import neo4j

    summary = report.summary
    seconds = sum(summary.seconds.values())
    say("Dry run: nothing was changed." if is_dry else f"Run {summary.run} finished in {seconds:.1f} s.", "bold")
    say("Records    " + ", ".join(f"{source} {count:,}" for source, count in summary.records.items()))
    table = Table("Entities", box=None, pad_edge=False, header_style=None)
    for change in CHANGES:
        table.add_column(change, justify="right")
    for entity_type, counts in summary.entities.items():
        if any(counts.values()):
            table.add_row(f"  {entity_type}", *(f"{counts[change]:,}" for change in CHANGES))
    console.print(table)
    say(f"Questions  {summary.questions:,} open" + (": settle them with `ukg review`" if summary.questions else ""))
    for position, (value, reason, records) in enumerate(report.ignored):
        say(f"{'' if position else 'Ignored':<11}{value[:60]} ({reason}, {records:,} record{'s' * (records > 1)})")
    if summary.dangling_links:
        dangling = ", ".join(f"{count:,} in {source}" for source, count in summary.dangling_links.items())
        say(f"Links that point at nothing: {dangling}")
    for line in (*report.preview, *report.notes):
        say(line)
    if not is_dry and not neo4j.is_configured(project):
        say("The graph is complete in DuckDB. To explore it in Neo4j too, run `ukg neo4j start`.", "dim")
