import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from ukg.errors import UkgError

from .app import app, current_project, printable, say


@app.command()
def export(
    context: typer.Context,
    tables: Annotated[
        list[str] | None, typer.Argument(help="Every table by default.", show_default=False)
    ] = None,
    to: Annotated[Path | None, typer.Option(metavar="DIR", help="Without it, one table is printed.")] = None,
    format: Annotated[str, typer.Option(help="csv, ndjson or parquet.")] = "csv",
) -> None:
    """Write tables to DIR/TABLE.FORMAT."""
    from ukg.export import export_tables
    from ukg.store import read_graph

    project = current_project(context)
    tables = tables or []
    with read_graph(project) as graph:
        if to:
            files = export_tables(project, graph, tables, to, format)
            say(f"Wrote {', '.join(file.name for file in files)} to {to}")
            return
        if len(tables) != 1:
            names = ", ".join(graph.settings.tables)
            raise UkgError(f"Give a folder with --to DIR, or name one table to print: {names}.")
        if format == "parquet" and sys.stdout.isatty():
            raise UkgError("Parquet is not text. Redirect it to a file, or give a folder with --to DIR.")
        with TemporaryDirectory() as scratch:
            _print(*export_tables(project, graph, tables, Path(scratch), format))


def _print(file: Path) -> None:
    with file.open("rb") as content:
        if sys.stdout.isatty():
            sys.stdout.writelines(printable(line.decode()) for line in content)
        else:
            shutil.copyfileobj(content, sys.stdout.buffer)
    sys.stdout.flush()
