from pydantic import Field

from .base import Section


class Spark(Section):
    """Where `ukg run --engine spark` works."""

    master: str = Field(default="local[*]", min_length=1)
    partitions: int | None = Field(default=None, ge=1, le=10_000)
    work_folder: str | None = None
