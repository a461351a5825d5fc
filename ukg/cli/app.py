"""What every command shares: the application and the project folder."""

from pathlib import Path
from typing import Annotated

import typer

from ukg.project import Project

app = typer.Typer(
    help="One graph of your customers, with IDs that last.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def choose_folder(
    context: typer.Context,
    folder: Annotated[Path, typer.Option("-C", metavar="DIR", help="The project folder.")] = Path(),
) -> None:
    context.obj = folder


def current_project(context: typer.Context) -> Project:
    project = Project.at(context.obj)
    if project.pending_file.exists():
        from ukg.operations import finish_unless_busy

        finish_unless_busy(project)
    return project
