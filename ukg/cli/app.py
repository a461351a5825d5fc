"""What every command shares: the application and the project folder."""

import atexit
import ctypes
import gc
import os
import sys
from contextlib import chdir, suppress
from pathlib import Path
from typing import Annotated

import typer

from ukg.errors import UkgError
from ukg.model.project import Project

app = typer.Typer(
    help="One graph of your customers, with IDs that last.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
STARTING = ("demo", "init", "restore")  # the commands that need no project
M_ARENA_MAX = -8  # as in malloc.h


def tune_process() -> None:
    """Call it before Polars is imported. A program that imports ukg keeps its own settings."""
    # By default Polars gives freed memory back in half a second, and the next step pays the system for it again.
    memory = "dirty_decay_ms:2000,muzzy_decay_ms:0,narenas:1" + ",thp:always" * (sys.platform == "linux")
    os.environ.setdefault("_RJEM_MALLOC_CONF", memory)
    with suppress(AttributeError):  # only glibc has it
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)  # or each thread keeps what it has freed from the others
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads spin while they wait, and ukg gives them no work
    gc.set_threshold(20_000)  # or the libraries' objects are searched for garbage several times a second
    atexit.register(gc.freeze)  # or they are searched again as the process ends
    sys.setswitchinterval(0.0005)  # a thread that calls Polars needs Python often, and only briefly


@app.callback()
def choose_folder(
    context: typer.Context,
    folder: Annotated[
        Path, typer.Option("-C", metavar="DIR", help="Run as if started in DIR. Relative paths are taken from it.")
    ] = Path(),
) -> None:
    # A command's own arguments are read after this, so none of them needs to know of -C.
    if not folder.exists() and context.invoked_subcommand in STARTING:
        folder.mkdir(parents=True)
    if not folder.is_dir():
        raise UkgError(f"There is no folder {folder}. Name a project folder with -C, or start one with `ukg init`.")
    context.with_resource(chdir(folder))


def current_project() -> Project:
    project = Project.at(Path.cwd())
    if project.pending_file.exists():
        from ukg.admin.pending import finish_unless_busy

        finish_unless_busy(project)
    return project
