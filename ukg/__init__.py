"""One graph of a business's customers, with IDs that last."""

from pathlib import Path
from typing import TYPE_CHECKING

from ukg.errors import UkgError

if TYPE_CHECKING:
    from ukg.handle import Handle

__all__ = ["UkgError", "open"]


def open(folder: Path | str = ".") -> "Handle":
    """Open the project in a folder, to look entities up, read tables and run."""
    from ukg.handle import Handle  # not at the top, so that `import ukg` stays instant

    return Handle(folder)
