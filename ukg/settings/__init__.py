"""`ukg.yaml`: its shape, and reading it."""

from .entities import EntityType, Thresholds
from .loading import load_settings
from .model import Settings
from .sources import Source

__all__ = ["EntityType", "Settings", "Source", "Thresholds", "load_settings"]
