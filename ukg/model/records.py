"""A record's key, and the number that stands for it inside the store."""

import hashlib
from dataclasses import dataclass


def number_of(text: str) -> int:
    """63 bits of its MD5."""
    return int.from_bytes(hashlib.md5(text.encode(), usedforsecurity=False).digest()[8:], "little") >> 1


@dataclass(frozen=True, order=True)
class RecordKey:
    entity_type: str
    source: str
    source_id: str

    def __str__(self) -> str:
        return f"{self.source}:{self.source_id}"

    @property
    def number(self) -> int:
        """The `record` column. `frames.record_numbers` gives it for a column."""
        return number_of(f"{self.entity_type}:{self.source}:{self.source_id}")
