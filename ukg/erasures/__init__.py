"""Keeping erased people out of every extract, although their sources may still hold them."""

from .finding import as_text, find_erased, holds_address, is_about_people
from .register import BLANK, ERASED, SPARED, Erasures, editing_erasures, erasures_file, require_erasures
from .removing import ERASED_TEXT, MEMORY_TYPES, without_erased

__all__ = [
    "BLANK",
    "ERASED",
    "ERASED_TEXT",
    "MEMORY_TYPES",
    "SPARED",
    "Erasures",
    "as_text",
    "editing_erasures",
    "erasures_file",
    "find_erased",
    "holds_address",
    "is_about_people",
    "require_erasures",
    "without_erased",
]
