"""`ukg import`: checking another graph's IDs and decisions, and keeping them for the next run."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ukg.connectors import long_ids
from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.pipeline.decisions import adopt_decisions
from ukg.publish.files.reading import find_table, read_table
from ukg.settings import Settings
from ukg.settings.base import nearest
from ukg.store import Graph, draft_graph

KEY = ["entity_type", "source", "source_id"]
CROSSWALK = ["source", "source_id", "rox_id"]
REDIRECTS = ["old_rox_id", "rox_id"]


@dataclass(frozen=True)
class Imported:
    files: list[Path]
    records: int
    entities: int
    redirects: int
    decisions: int


def import_graph(project: Project, settings: Settings, folder: Path) -> Imported:
    """All or nothing. The caller holds the project."""
    files = {name: find_table(folder, name) for name in ("crosswalk", "redirects", "decisions")}
    if not any(files.values()):
        raise _refusal(f"{folder} holds no crosswalk, redirects or decisions, as .csv, .ndjson or .parquet.")
    crosswalk = _crosswalk(_read(files["crosswalk"], CROSSWALK), settings)
    redirects = _read(files["redirects"], REDIRECTS).select(REDIRECTS).unique()
    decisions = _read(files["decisions"], [])

    with draft_graph(project) as graph:
        # An earlier import that no run has adopted stays, but for what this one says otherwise.
        earlier = graph.rows("state.imported_members")
        said_again = earlier.with_row_index().join(crosswalk, on=["source", "source_id"])
        said_again = said_again.filter((pl.col("entity_type") == pl.col("entity_type_right")).fill_null(True))
        members = pl.concat([crosswalk, earlier.remove(pl.row_index().is_in(said_again["index"].implode()))])
        chains = pl.concat(
            [redirects, graph.rows("state.imported_redirects").join(redirects, on="old_rox_id", how="anti")]
        )
        chains = _followed(chains)
        _check_agreement(graph, members, chains)
        graph.replace("state.imported_members", members)
        graph.replace("state.imported_redirects", chains)
        graph.set_fact("needs_full_run", "1")
        adopted = adopt_decisions(project, decisions)
        graph.publish()
    found = [file for file in files.values() if file]
    return Imported(found, len(crosswalk), crosswalk["rox_id"].n_unique(), len(redirects), adopted)


def _refusal(cause: str) -> UkgError:
    return UkgError(f"{cause} Nothing was imported.")


def _refuse_any(offenders: pl.DataFrame, cause: str) -> None:
    """`cause` is filled in from the first offender."""
    if not offenders.is_empty():
        more = f" {len(offenders) - 1:,} more rows are like it." if len(offenders) > 1 else ""
        raise _refusal(cause.format(**offenders.sort(pl.all()).row(0, named=True)) + more)


def _read(file: Path | None, required: list[str]) -> pl.DataFrame:
    if not file or (table := read_table(file)).is_empty():
        return pl.DataFrame(schema=dict.fromkeys(required, pl.String))
    if missing := [column for column in required if column not in table.columns]:
        raise _refusal(f"{file.name} has no column `{missing[0]}`. It needs {', '.join(required)}.")
    table = table.with_columns(pl.col(required).str.strip_chars().replace("", None))
    for column in required:
        if len(blank := table[column].is_null().arg_true()):
            raise _refusal(f"Row {blank[0] + 1} of {file.name} has no {column}. Fill it in or remove the row.")
    return table


def _crosswalk(table: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    if "entity_type" not in table.columns:
        table = table.with_columns(entity_type=pl.lit(None, pl.String))
    table = table.with_columns(pl.col("entity_type").replace("", None))
    for column, known in (("source", settings.sources), ("entity_type", settings.entities)):
        for name in sorted(set(table[column].drop_nulls().unique()) - set(known)):
            raise _refusal(f"The crosswalk's {column} `{name}` is not in ukg.yaml. {nearest(name, known)}")
    salesforce = [name for name, source in settings.sources.items() if source.type == "salesforce"]
    source_id = pl.when(pl.col("source").is_in(salesforce)).then(long_ids(pl.col("source_id")))
    table = table.with_columns(source_id=source_id.otherwise("source_id")).select(*KEY, "rox_id").unique()
    # Without types, a Zendesk organization and user may share an ID, which only the run can tell.
    single_typed = [name for name, source in settings.sources.items() if source.entity]
    allowed = pl.when(pl.col("entity_type").is_null() & ~pl.col("source").is_in(single_typed)).then(2).otherwise(1)
    _refuse_any(
        table.filter(pl.len().over(KEY) > allowed),
        "The crosswalk gives {source}:{source_id} more than one rox_id. Keep one row for each record.",
    )
    return table


def _followed(redirects: pl.DataFrame) -> pl.DataFrame:
    """Each redirect to the end of its chain."""
    _refuse_any(
        redirects.filter(pl.col("old_rox_id").is_duplicated()),
        "{old_rox_id} redirects to more than one ID. Keep one row for it.",
    )
    for _ in range(len(redirects).bit_length()):  # each round doubles the steps taken
        onward = redirects.select(rox_id="old_rox_id", onward="rox_id")
        redirects = redirects.join(onward, on="rox_id", how="left").select(
            "old_rox_id", rox_id=pl.coalesce("onward", "rox_id")
        )
    _refuse_any(
        redirects.filter(pl.col("rox_id").is_in(redirects["old_rox_id"].implode())),
        "The redirects from {old_rox_id} go round in a circle. Remove one of them.",
    )
    return redirects


def _check_agreement(graph: Graph, crosswalk: pl.DataFrame, redirects: pl.DataFrame) -> None:
    """The files must agree with each other, and leave every ID of this graph meaning what it does."""
    identities = graph.rows("state.identities")
    held = graph.rows("state.members", columns=["entity", "source", "source_id"]).join(identities, on="entity")
    types = pl.concat([rows.select("rox_id", "entity_type") for rows in (crosswalk, identities)]).drop_nulls()
    _refuse_any(
        types.unique().filter(pl.col("rox_id").is_duplicated()),
        "{rox_id} would be the ID of entities of two types. Give each its own.",
    )
    _refuse_any(
        redirects.join(crosswalk, left_on="old_rox_id", right_on="rox_id", how="semi"),
        "{old_rox_id} is both in the crosswalk and redirected. Remove it from one of the two.",
    )
    live = pl.concat([crosswalk["rox_id"], held["rox_id"]]).implode()
    _refuse_any(
        redirects.filter(~pl.col("rox_id").is_in(live)),
        "{old_rox_id} redirects to {rox_id}, which no record has. Add its records or remove the redirect.",
    )
    confirmed = held.join(crosswalk, on=CROSSWALK, how="semi")
    _refuse_any(
        held.join(crosswalk, on="rox_id", how="semi").join(confirmed, on="rox_id", how="anti").select(CROSSWALK),
        "{rox_id} is the ID of {source}:{source_id} here, and the crosswalk gives it to other records only. "
        "Import into a new project, or remove its rows.",
    )
    _refuse_any(
        held.join(redirects, left_on="rox_id", right_on="old_rox_id", how="semi")
        .join(crosswalk, on=["source", "source_id"], how="anti")
        .select(CROSSWALK),
        "{rox_id} is the ID of {source}:{source_id} here, which would lose it to a redirect. "
        "Import into a new project, or remove the redirect.",
    )
