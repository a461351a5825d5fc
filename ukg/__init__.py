"""One graph of a business's customers, with IDs that last."""

from pathlib import Path

# In a checkout, connectors/, flows/ and sql/ sit beside this package; in a wheel, inside it.
if (Path(__file__).parent / "flows.pyi").exists():
    __path__.append(str(Path(__file__).parent.parent))
