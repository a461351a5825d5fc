"""The pipeline as a Prefect flow. The steps themselves know nothing of Prefect."""

from . import environment  # noqa: F401  (it must precede Prefect's import)
from .calling import run_flow
from .pipeline import ukg_run

__all__ = ["run_flow", "ukg_run"]
