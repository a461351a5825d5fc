"""Values side by side, with what differs marked."""

import re
from dataclasses import dataclass

import polars as pl
from rapidfuzz.distance import Indel, Levenshtein

from ukg.model.kinds import form
from ukg.settings.entities import ADDRESS, BUILT_IN

# Values this close are marked letter by letter, and others word by word.
TYPO = 2

Pieces = list[tuple[str, bool]]  # text, and whether it differs


@dataclass(frozen=True)
class Cell:
    standing: str  # missing, same, differs, or alone (nothing to compare it with)
    main: Pieces
    others: list[str]
    surviving: str | None = None  # where `main` is another of its values, which is the one that agrees


def rows_of(entity_type: str, kinds: dict[str, str], sides: list[dict[str, list[str]]]) -> dict[str, list[Cell]]:
    """A row for each attribute that some side has. An address is one row, and so is a person's name."""
    rows = {}
    for attribute, kind in kinds.items():
        first, *candidates = held = [side[attribute] for side in sides]
        if any(held):
            # Beside several candidates, the first side is the standard and is left unmarked.
            standard = _cell(kind, first, candidates[0] if len(candidates) == 1 else [])
            rows[attribute] = [standard, *(_cell(kind, own, first) for own in candidates)]
    if entity_type == "person":
        rows = {name: row for name, row in rows.items() if name not in ("first_name", "last_name")}
    if entity_type in BUILT_IN and (parts := [rows.pop(name) for name in ADDRESS if name in rows]):
        rows["address"] = [_address(cells) for cells in zip(*parts, strict=True)]
    return rows


def _cell(kind: str, own: list[str], other: list[str]) -> Cell:
    if not own:
        return Cell("missing", [], [])
    if not other:
        return Cell("alone", [(own[0], False)], own[1:])
    if agreed := _agreeing(kind, own, other):
        rest = [value for value in own[1:] if value != agreed]
        return Cell("same", [(agreed, False)], rest, None if agreed == own[0] else own[0])
    return Cell("differs", differences(own[0], other[0]), own[1:])


def _agreeing(kind: str, own: list[str], other: list[str]) -> str | None:
    """A value that the other side has too. Where there are several, both sides choose the same one."""
    forms: list[str | None] = [value.casefold() for value in (*own, *other)]
    # The matcher passes over parts of a name, such as Inc or Jr, that a person should see.
    if forms[0] != forms[len(own)] and not kind.endswith("_name"):
        forms = [each or plain for each, plain in zip(form(kind, pl.Series([*own, *other])), forms, strict=True)]
    mine, theirs = forms[: len(own)], forms[len(own) :]
    shared = [(place + theirs.index(each), each, own[place]) for place, each in enumerate(mine) if each in theirs]
    return min(shared)[2] if shared else None


def _address(parts: tuple[Cell, ...]) -> Cell:
    pieces = [piece for part in parts if part.main for piece in ((", ", False), *part.main)]
    standing = min((part.standing for part in parts), key=["differs", "same", "alone", "missing"].index)
    surviving = [part.surviving or "".join(text for text, _ in part.main) for part in parts if part.main]
    is_other = any(part.surviving for part in parts)
    return Cell(standing, pieces[1:], parts[0].others, ", ".join(surviving) if is_other else None)


def differences(text: str, other: str) -> Pieces:
    """The text in pieces, with those marked that the other lacks."""
    is_typo = len(text) > 2 * TYPO and Levenshtein.distance(text.lower(), other.lower(), score_cutoff=TYPO) <= TYPO
    own, theirs = (re.findall(r"(?s)." if is_typo else r"\w+|\W+", each) for each in (text, other))
    steps = Indel.opcodes([*map(str.casefold, own)], [*map(str.casefold, theirs)])
    return [
        ("".join(own[step.src_start : step.src_end]), step.tag != "equal")
        for step in steps
        if step.src_end > step.src_start
    ]
