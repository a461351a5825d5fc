"""Yes-or-no values and IDs, in the spellings that exports use."""

import polars as pl

from ukg.model.words import word_list

from .request import Request
from .tables import FILE, LINE, row_problem
from .tables.batch import exploded

BLANK = r"(?i)^(n/?a|nan|nat|null|none|nil|never|unknown|#n/a|\\n|[-–—?]+|0|0000-00-00.*)$"
YES, NO = word_list("true_words"), word_list("false_words")
ROUNDED = r"^-?\d([.,]\d+[eE]\+?|[eE]\+)\d{1,3}$"
NO_ID = r"^[^\p{L}\p{N}]*$|^0{2,}(AAA)?$|^0[-0]+$|^-1$|^(?i:na|nat|false)$"


def flags(rows: pl.DataFrame, column: str, request: Request) -> pl.Series:
    """False where blank."""
    if not rows[column].count():
        return rows[column].is_not_null()
    spellings = rows[column].drop_nulls().unique()
    words = spellings.str.to_lowercase()
    if len(unknown := spellings.filter(~words.is_in(YES + NO) & ~words.str.contains(BLANK))):
        invalid = rows.filter(pl.col(column).is_in(unknown.implode()))
        problem = f"`{invalid[column][0][:40]}` is neither true nor false. Write one of those for `{column}`."
        request.refuse(row_problem(invalid, problem))
    return rows[column].is_in(spellings.filter(words.is_in(YES)).implode()).fill_null(False)


def note_unreadable(rows: pl.DataFrame, column: str, what: str, request: Request) -> None:
    """`rows` are those whose value is left blank."""
    if len(rows):
        request.note(
            f"{rows[FILE][0]}: {len(rows):,} of the values of `{column}` cannot be read as {what}, and are left "
            f"blank. The first is `{rows[column][0][:40]}`, on line {rows[LINE][0]}."
        )


def reference(text: pl.Expr) -> pl.Expr:
    """Another record's ID, or null for a placeholder. A lone 0 stays, since some tables count from it."""
    is_placeholder = text.str.to_lowercase().is_in(word_list("placeholders")) | text.str.contains(NO_ID)
    return pl.when(~is_placeholder).then(text)


def check_ids(rows: pl.DataFrame, column: str, request: Request) -> None:
    if len(rounded := exploded(rows, column).filter(pl.col(column).str.contains(ROUNDED))):
        problem = (
            f"the ID `{rounded[column][0]}` was rounded, as spreadsheets do to long numbers. "
            "Export it again, and keep that column as text."
        )
        request.refuse(row_problem(rounded, problem))
