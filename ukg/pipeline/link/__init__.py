"""Certain pairs, from IDs and resolvers; and the identifiers that too many hold to prove anything."""

from .holdings import METHODS, domain_hash, identifiers_of, ids_of, is_unusable_domain, shared_id_value
from .sharing import MAX_HOLDERS, MAX_RECORDS
from .step import link

__all__ = [
    "MAX_HOLDERS",
    "MAX_RECORDS",
    "METHODS",
    "domain_hash",
    "identifiers_of",
    "ids_of",
    "is_unusable_domain",
    "link",
    "shared_id_value",
]
