import typer

from .app import app, current_project, say
from .run import say_outcome, say_waiting, with_progress


@app.command()
def rollback(context: typer.Context) -> None:
    """Return to the graph before the last run. Decisions, erasures and streamed records stay."""
    from ukg.operations import roll_back, take_project
    from ukg.pipeline import apply_decisions_made_meanwhile

    project = current_project(context)
    with take_project(project, "a rollback", say_waiting):
        report = roll_back(project, with_progress)
    apply_decisions_made_meanwhile(project)
    say(f"The last run is undone, by run {report.summary.run}.", "bold")
    words = {"new": "back", "merged": "merged again", "split": "split again", "dropped": "dropped"}
    for entity_type, counts in report.summary.entities.items():
        changes = [f"{counts[change]:,} {word}" for change, word in words.items() if counts[change]]
        if counts["total"] or changes:
            say(", ".join([f"  {entity_type}: {counts['total']:,} in all", *changes]))
    say("Mend the source or ukg.yaml before the next run, scheduled or not, or it will do the same again.")
    say_outcome(report)
