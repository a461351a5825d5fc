"""Reading exported tables back."""

from pathlib import Path

import polars as pl

from ukg.errors import UkgError

from .formats import FORMATS, FORMULA


def find_table(folder: Path, table: str) -> Path | None:
    """The table's file; the newest, if the folder holds it in several formats."""
    if not folder.is_dir():
        raise UkgError(f"{folder} is not a folder. Name the one that `ukg export --to` wrote.")
    names = {f"{table}.{format}" for format in FORMATS}
    files = [file for file in folder.iterdir() if file.name.lower() in names]
    return max(files, key=lambda file: file.stat().st_mtime_ns, default=None)


def read_table(file: Path) -> pl.DataFrame:
    """Every column as text, under its lower-case name."""
    if not file.stat().st_size:
        return pl.DataFrame()
    try:
        with file.open("rb") as content:
            if file.suffix.lower() == ".csv":
                table = pl.read_csv(content, infer_schema=False).select(_unescaped(pl.all()))
            elif file.suffix.lower() == ".ndjson":
                table = pl.read_ndjson(content, infer_schema_length=None)
            else:
                table = pl.read_parquet(content)
        flat = [name for name, kind in table.schema.items() if not kind.is_nested()]
        table = table.select(flat).cast(pl.String).rename(lambda name: name.strip().lower().replace(" ", "_"))
    except pl.exceptions.PolarsError as error:
        raise UkgError(
            f"{file.name} could not be read: {str(error).splitlines()[0]}. Nothing was imported. "
            "It should be in the form that `ukg export` writes, which for CSV is UTF-8 with commas."
        ) from None
    return table.filter(pl.any_horizontal(False, pl.all().is_not_null()))


def _unescaped(cells: pl.Expr) -> pl.Expr:
    is_escaped = cells.str.starts_with("'") & cells.str.contains(FORMULA)
    return cells.str.slice(is_escaped.cast(pl.Int8))
