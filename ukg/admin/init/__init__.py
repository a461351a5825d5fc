"""Writing a first `ukg.yaml` for the files in a folder."""

from .describing import fullness_lines, skipped_lines, source_lines
from .finding import find_sources
from .found import Findings
from .writing import settings_text

__all__ = ["Findings", "find_sources", "fullness_lines", "settings_text", "skipped_lines", "source_lines"]
