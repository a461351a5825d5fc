"""One graph of a business's customers, with IDs that last."""

from pathlib import Path
from typing import TYPE_CHECKING

from ukg.errors import UkgError

if TYPE_CHECKING:
    from ukg.handle import Handle

__all__ = ["UkgError", "open"]

# In a checkout, connectors/, flows/ and sql/ sit beside this package; in a wheel, inside it.
if (Path(__file__).parent / "flows.pyi").exists():
    __path__.append(str(Path(__file__).parent.parent))


def open(folder: Path | str = ".") -> "Handle":
    """Open the project in a folder, to look entities up, read tables and run."""
    from ukg.handle import Handle  # not at the top, so that `import ukg` stays instant

    return Handle(folder)
