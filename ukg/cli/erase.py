from typing import TYPE_CHECKING, Annotated

import typer

from ukg.errors import UkgError
from ukg.terminal import say

from .app import app, current_project
from .operating import operating
from .run import say_outcome, with_progress

if TYPE_CHECKING:
    from ukg.operations import Person


@app.command()
def erase(
    context: typer.Context,
    who: Annotated[str, typer.Argument(metavar="RECORD|ROX_ID", help="A record is written source:id.")],
    entity: Annotated[str | None, typer.Option(metavar="TYPE", help="For an ID that two entity types share.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Remove a person for good, and keep them out although a source still holds them."""
    from ukg.neo4j.connection import LocalServer
    from ukg.operations import Erasure, begin, find_person

    project = current_project(context)
    shown = None
    if not yes:
        _describe(shown := find_person(project, who, entity))
        try:
            is_confirmed = typer.confirm("Erase them? This cannot be undone, by a rollback either.")
        except typer.Abort:
            is_confirmed = False
        if not is_confirmed:
            raise UkgError("Nothing was erased. To go ahead without being asked, add --yes.")
    with operating(project, "an erasure"):
        person = find_person(project, who, entity)
        if shown is None:
            _describe(person)
        elif shown.records != person.records:
            raise UkgError("Their records have changed meanwhile, so nothing was erased. Give the command again.")
        report = begin(project, Erasure(person=person), with_progress)
    say("Erased. Their rox_id is retired, and later runs leave them out.", "bold")
    if moved := sum(counts["merged"] + counts["split"] for counts in report.summary.entities.values()):
        say(f"The model was trained again without them, which merged or split {moved:,} others: see `changes`.")
    say("The sources, earlier backups and files that you exported by hand still hold them.")
    if (home := LocalServer.home(project)).exists():
        say(f"Neo4j keeps deleted values in its files for a while. To be rid of them, stop it and delete {home}.")
    say_outcome(report)


def _describe(person: "Person") -> None:
    say(" / ".join(sorted(person.names)) or "A person with no name", "bold")
    if person.addresses:
        say(f"  Addresses  {', '.join(sorted(person.addresses))}")
    say(f"  Records    {', '.join(map(str, sorted(person.records)))}")
    if person.spared:
        spared = ", ".join(map(str, sorted(person.spared)))
        say(f"  Kept       {spared}: somebody else, who only loses the address or ID that they share")
