from datetime import datetime
from typing import TYPE_CHECKING

import typer

from ukg.clock import ago
from ukg.project import Project
from ukg.terminal import say

from .app import app, current_project

if TYPE_CHECKING:
    from ukg.store import Graph


@app.command()
def status(context: typer.Context) -> None:
    """The last run, each source's freshness, the queue's length, and whether Neo4j is behind."""
    from ukg.store import read_graph

    project = current_project(context)
    attempt = project.last_attempt()
    if attempt:
        outcome = "ok" if attempt["outcome"] == "ok" else f"failed: {attempt['outcome']}"
        _line("Last run", f"{_when(datetime.fromisoformat(attempt['finished_at']))}, {outcome}")
    if project.graph_file.exists():
        with read_graph(project) as graph:
            if graph.fact("needs_full_run") == "1":
                _line("Waiting", "an import, which takes effect with the next `ukg run`")
            if graph.fact("settings"):
                _describe(project, graph, attempt.get("pulled", {}))
                return
    say("There is no graph yet. Run `ukg run`.")


def _describe(project: Project, graph: "Graph", pulled: dict[str, str]) -> None:
    from ukg import neo4j

    (run,) = graph.fetch("select run, kind, finished_at from runs order by run desc limit 1")
    _line("Last change", f"{_when(run['finished_at'])} ({run['kind']} {run['run']})")
    totals = graph.fetch(
        "select entity_type, count(*) as total from state.identities where is_live group by all order by all"
    )
    _line("Entities", ", ".join(f"{row['total']:,} {row['entity_type']}" for row in totals) or "none")
    sources = graph.fetch("from sources order by source")
    for source in sources:
        name = source["source"]
        read = f", read {ago(datetime.fromisoformat(pulled[name]))}" if name in pulled else ""
        text = f"{source['records']:,} records{read}, changed {ago(source['changed_at'])}"
        _line("Sources" if source is sources[0] else "", f"{name}: {text}")
    questions = graph.fetch("select count(*) as total from review")[0]["total"]
    _line("Questions", f"{questions:,} open" + (": settle them with `ukg review`" if questions else ""))

    if not neo4j.is_configured(project):
        _line("Neo4j", "not configured: `ukg neo4j start` gives you one")
    elif (synced := neo4j.synced_run(project)) == run["run"]:
        _line("Neo4j", "up to date")
    else:
        _line("Neo4j", f"behind ({f'at run {synced}' if synced else 'never synced'}): run `ukg neo4j sync`")


def _line(label: str, text: str) -> None:
    say(f"{label:<13}{text}")


def _when(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC, {ago(time)}"
