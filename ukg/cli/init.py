"""`ukg init`."""

import uuid
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated

import typer

from ukg.errors import UkgError
from ukg.project import Project
from ukg.terminal import say

from .app import app

if TYPE_CHECKING:
    from ukg.init import Findings


@app.command()
def init(
    context: typer.Context,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Keep ukg.yaml, and start afresh where the .ukg folder is missing.")
    ] = False,
) -> None:
    """Write a commented ukg.yaml for the files in this folder."""
    from ukg.init import find_sources, settings_text

    project = Project(context.obj)
    if project.settings_file.exists():
        _start_afresh(project, fresh)
        return
    findings = find_sources(project.folder)
    text = settings_text(_stored_id(project) or str(uuid.uuid4()), findings)
    project.begin()
    with project.settings_file.open("x", encoding="utf-8") as file:
        file.write(text)
    _describe(findings)


def _stored_id(project: Project) -> str | None:
    """A graph that has lost its ukg.yaml is still the same project."""
    from ukg.store import read_graph

    if not project.graph_file.exists():
        return None
    with read_graph(project) as graph:
        return graph.settings.project if graph.fact("settings") else None


def _start_afresh(project: Project, fresh: bool) -> None:
    if project.has_state:
        raise UkgError(
            f"{project.folder} is a project already, and was left as it is. Edit its ukg.yaml, or run `ukg run`."
        )
    if not fresh:
        raise UkgError(
            "There is a ukg.yaml here already, and it was left as it is. The .ukg folder is missing: bring it "
            "back with `ukg restore`, or start afresh, with new rox_ids, by `ukg init --fresh`."
        )
    project.begin()
    say("Made an empty .ukg folder. The next `ukg run` mints new rox_ids.")


def _describe(findings: "Findings") -> None:
    from ukg.init import listed

    say("Wrote ukg.yaml." if findings.sources else "Found no source, so ukg.yaml has only examples.", "bold")
    width = max(map(len, findings.sources), default=0)
    for name, found in findings.sources.items():
        if table := found.table:
            columns = ", ".join(
                attribute if attribute == column else f"{attribute} from `{column}`"
                for attribute, column in table.columns.items()
            )
            say(f"  {name:{width}}  {found.path}: guessed {table.entity_type} records, with the ID `{table.id}`")
            say(f"  {'':{width}}  {columns}")
            if links := [f"`{column}`" for column in table.ids.values() if column != table.id]:
                say(f"  {'':{width}}  to link by {', '.join(links)}, see `ids` in ukg.yaml")
            if exported := table.salesforce_object:
                say(
                    f"  {'':{width}}  Its IDs are Salesforce's. If it is an export of {exported}s, move it to "
                    f"salesforce/{exported}{PurePath(found.path).suffix}, which also reads "
                    "employers, parents and merges. Then delete ukg.yaml, and run `ukg init` again.",
                    "yellow",
                )
        else:
            say(f"  {name:{width}}  {found.path}: {listed(PurePath(file).name for file in found.files)}")
    for file, reason in findings.skipped.items():
        say(f"Skipped {file}: {reason.rstrip('.')}.", "yellow")
    if findings.skipped:
        say("To read a skipped file, mend it if need be, and add it under `sources` in ukg.yaml.", "yellow")
    if findings.sources:
        say("Next: check the guesses and the order of trust in ukg.yaml, then run `ukg run`.")
    else:
        say("Next: name your sources in ukg.yaml, then run `ukg run`.")
