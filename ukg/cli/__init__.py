"""The `ukg` command. Each module adds its commands, and imports heavy libraries only inside them."""

import gc
import os
import pkgutil
import sys
from importlib import import_module

from ukg.errors import UkgError
from ukg.terminal import complain

from .app import app

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")


def main() -> None:
    # Polars gives freed memory back in half a second, and the next step then pays the system for it again.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:10000,muzzy_decay_ms:0,narenas:1")
    gc.set_threshold(20_000)  # by default, the libraries' objects are searched for garbage several times a second
    try:
        app(prog_name="ukg")
    except UkgError as error:
        complain(str(error))
        sys.exit(1)
    except OSError as error:
        complain(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}")
        sys.exit(1)
