from typing import Annotated, Any

from pydantic import BeforeValidator, ByteSize, TypeAdapter, ValidationError

LEAST = 1_000_000_000


def _bytes(given: Any) -> int:
    try:
        size = int(TypeAdapter(ByteSize).validate_python(given))
    except (ValidationError, OverflowError):
        raise ValueError(f"`{given}` is not an amount of memory, such as 4GB.") from None
    if size < LEAST:
        raise ValueError(f"`{given}` is too little. Give 1GB or more, with its unit.")
    return size


Memory = Annotated[int, BeforeValidator(_bytes)]
