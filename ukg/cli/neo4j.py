"""`ukg neo4j`: the local server, and the copy of the graph in Neo4j."""

import os
from pathlib import Path
from typing import Annotated

import typer

from ukg.model.project import Project
from ukg.system.terminal import errors, say

from .app import app, current_project

commands = typer.Typer(help="Start or stop a local Neo4j, or bring Neo4j up to date.", no_args_is_help=True)
app.add_typer(commands, name="neo4j")


@commands.command()
def start() -> None:
    """Start a local Neo4j with Browser in the background, and put its three settings in .env."""
    from ukg.publish.neo4j import connection, env_file, server

    project = current_project()
    started = server.start(project, say)
    if env_file.save_address(project, started.address):
        say(".env named another Neo4j. Its settings are kept there as comments.", "yellow")
    say(f"Neo4j is running at {started.address}, until `ukg neo4j stop`.")
    say(f"Browser: {started.browser_url} (user neo4j; the password is NEO4J_PASSWORD in .env)")
    if connection.address_of(project) != started.address:
        names = ", ".join(name for name in os.environ if name in (*connection.SETTINGS, "NEO4J_DATABASE"))
        say(f"Your environment overrides .env. To use this server, unset {names}.", "yellow")
    say("Next: `ukg neo4j sync` copies the graph there." if project.graph_file.exists() else "Next: `ukg run`.")


@commands.command()
def stop() -> None:
    """Stop the local Neo4j. Its data stays for the next start."""
    from ukg.publish.neo4j import server

    if server.stop(current_project()):
        say("Neo4j has stopped. To run without it, remove the NEO4J_ lines from .env.")
    else:
        say("This project's local Neo4j is not running.")


@commands.command()
def sync(
    force: Annotated[
        bool, typer.Option("--force", help="Overwrite what a newer or different copy of this project wrote.")
    ] = False,
) -> None:
    """Bring Neo4j up to date, checking every value and undoing edits to ukg's own. What you added stays."""
    from ukg.publish import neo4j

    with errors.status("Comparing Neo4j with the graph"):
        say(neo4j.sync(current_project(), check_values=True, force=force))


@commands.command()
def queries(folder: Annotated[Path, typer.Option("--to", metavar="DIR")] = Path()) -> None:
    """Write the style and the saved queries, for a Browser other than the local one."""
    from ukg.publish.neo4j.browser import write_browser_files

    style, archive = write_browser_files(Project(Path.cwd()), folder)
    say(f"Wrote {style} and {archive}. Drop each on the Neo4j Browser page.")
