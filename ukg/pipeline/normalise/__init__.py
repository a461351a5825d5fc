"""Raw records become the lookup table: cleaned values and IDs, with the unusable ones left out."""

from .cleaning import clean_records, lookup_schema, own_domains
from .digests import digests_of
from .step import normalise
from .successors import follow

__all__ = ["clean_records", "digests_of", "follow", "lookup_schema", "normalise", "own_domains"]
