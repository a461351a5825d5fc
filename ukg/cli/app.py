"""What every command shares: the project folder and the terminal."""

import re
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from ukg.project import Project

app = typer.Typer(
    help="One graph of your customers, with IDs that last.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
# Records' text stays text: no markup, and no colouring by what it looks like.
console = Console(markup=False, highlight=False, emoji=False)
errors = Console(markup=False, highlight=False, emoji=False, stderr=True)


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


def printable(text: object) -> str:
    """Without the control characters by which a record could command the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", str(text))


def say(text: str = "", style: str | None = None) -> None:
    console.print(printable(text), style=style, soft_wrap=True)


def complain(text: str) -> None:
    errors.print(printable(text), style="red", soft_wrap=True)
