"""Each connector turns a source into frames of raw records, and knows nothing of matching."""

from .extract import Extract
from .salesforce_ids import long_ids

__all__ = ["Extract", "long_ids"]
