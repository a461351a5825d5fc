"""A record's key, and the number that stands for it inside the store."""

import hashlib
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class RecordKey:
    entity_type: str
    source: str
    source_id: str

    def __str__(self) -> str:
        return f"{self.source}:{self.source_id}"

    @property
    def number(self) -> int:
        """The `record` column: 63 bits of the key's MD5. `ukg.frames.record_numbers` gives it for a column."""
        key = f"{self.entity_type}:{self.source}:{self.source_id}".encode()
        return int.from_bytes(hashlib.md5(key, usedforsecurity=False).digest()[8:], "little") >> 1
