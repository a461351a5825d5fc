"""The `ukg` command. Each module adds its commands, and imports heavy libraries only inside them."""

import pkgutil
import sys
from importlib import import_module

from ukg.errors import UkgError
from ukg.system.terminal import complain

from .app import app, tune_process

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")


def main() -> None:
    tune_process()
    try:
        app(prog_name="ukg")
    except UkgError as error:
        complain(str(error))
        sys.exit(1)
    except OSError as error:
        complain(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}")
        sys.exit(1)
