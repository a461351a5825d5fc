"""The first step: each source's content, kept as versions that never change."""

from .links import record_url
from .pulling import Pulled, pull
from .versions import load_extract, prune_extracts

__all__ = ["Pulled", "load_extract", "prune_extracts", "pull", "record_url"]
