"""File formats. Each is a function that writes the rows of a query to a file."""

from collections.abc import Callable
from pathlib import Path

from ukg.store import Graph

# A spreadsheet runs a cell that starts like this, so it gets an apostrophe. So does one that already has
# apostrophes before such a start, and taking one off again gives back exactly what was there.
FORMULA = r"^'*(?:[\t\r\n]|[\t\r\n\p{Z}]*[=+\-@＝＋－＠])"
NUMBER = r"^[+-][0-9]+(?:\.[0-9]+)?$"  # +14155550142 is no formula, and stays as it is


def write_csv(graph: Graph, query: str, file: Path) -> None:
    cells = []
    for column in graph.fetch(f"describe {query}"):
        name, kind = '"' + column["column_name"].replace('"', '""') + '"', column["column_type"]
        if kind == "VARCHAR":
            is_formula = f"regexp_matches({name}, $formula) and not regexp_matches({name}, $number)"
            cells.append(f"if({is_formula}, '''' || {name}, {name}) as {name}")
        else:
            cells.append(f"to_json({name}) as {name}" if kind.endswith(("]", ")")) else name)
    query = f"select {', '.join(cells)} from ({query})"
    if not _copy(graph, query, file, "format csv, header", formula=FORMULA, number=NUMBER):
        file.write_bytes(b"")


def write_ndjson(graph: Graph, query: str, file: Path) -> None:
    _copy(graph, query, file, "format json")


def write_parquet(graph: Graph, query: str, file: Path) -> None:
    _copy(graph, query, file, "format parquet, compression zstd")


def _copy(graph: Graph, query: str, file: Path, options: str, **parameters: str) -> int:
    (done,) = graph.fetch(f"copy ({query}) to $file ({options}, use_tmp_file false)", file=str(file), **parameters)
    return int(done["Count"])


FORMATS: dict[str, Callable[[Graph, str, Path], None]] = {
    "csv": write_csv,
    "ndjson": write_ndjson,
    "parquet": write_parquet,
}
RDF_FORMATS = {"turtle": "ttl", "trig": "trig"}  # these hold the whole graph, and `rdf.py` writes them
