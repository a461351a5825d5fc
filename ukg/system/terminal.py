"""Writing to the terminal."""

import re

from rich.console import Console

# Records' text stays text: no markup, and no colouring by what it looks like.
console = Console(markup=False, highlight=False, emoji=False)
errors = Console(markup=False, highlight=False, emoji=False, stderr=True)


def printable(text: object) -> str:
    """Without the control characters by which a record could command the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", str(text))


def say(text: str = "", style: str | None = None) -> None:
    console.print(printable(text), style=style, soft_wrap=True)


def complain(text: str) -> None:
    errors.print(printable(text), style="red", soft_wrap=True)


def say_waiting(holder: str) -> None:
    errors.print(f"{holder} Waiting for it to finish.", soft_wrap=True)
