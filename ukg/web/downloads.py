"""A table as a file that a spreadsheet opens safely."""

from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from fastapi.responses import Response

from ukg.publish.files.formats import write_frame


def download(rows: pl.DataFrame, name: str) -> Response:
    """As `NAME.csv`. The name is ukg's own, never a user's text."""
    with TemporaryDirectory() as folder:
        write_frame(rows, "csv", file := Path(folder, "rows.csv"))
        content = file.read_bytes() or rows.write_csv().encode()  # with no rows, the heading
    return Response(
        content, media_type="text/csv", headers={"content-disposition": f'attachment; filename="{name}.csv"'}
    )
