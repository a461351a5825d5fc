"""Writing a first `ukg.yaml` for the files in a folder."""

from .finding import Findings, find_sources
from .writing import listed, settings_text

__all__ = ["Findings", "find_sources", "listed", "settings_text"]
