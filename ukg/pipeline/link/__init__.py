"""Certain pairs, from IDs and resolvers; and the identifiers that too many hold to prove anything."""

from .identifiers import (
    METHODS,
    domain_hash,
    identifier_columns,
    identifiers_of,
    ids_of,
    is_unusable_domain,
    shared_id_value,
)
from .sharing import MAX_HOLDERS, MAX_RECORDS, naming_attributes
from .step import AFFILIATION_COLUMNS, affiliations_of, held_values, links_of, shared_values

__all__ = [
    "AFFILIATION_COLUMNS",
    "MAX_HOLDERS",
    "MAX_RECORDS",
    "METHODS",
    "affiliations_of",
    "domain_hash",
    "held_values",
    "identifier_columns",
    "identifiers_of",
    "ids_of",
    "is_unusable_domain",
    "links_of",
    "naming_attributes",
    "shared_id_value",
    "shared_values",
]
