"""The duplicates and the unmatched leads: work to be done in the sources, as pages and as downloads."""

from functools import partial

import polars as pl
from fastapi import APIRouter, HTTPException
from fastapi.responses import Response

from ukg.settings.urls import record_url
from ukg.store import Graph, once_a_graph
from ukg.system.database import sql_text

from .actions import Number, Text
from .downloads import download
from .rendering import render
from .site import Visit, Visiting

router = APIRouter(include_in_schema=False)

ROWS_A_PAGE = 50
TABLES = {"duplicates": "duplicates", "leads": "lead_matches"}  # that each list reads


def _listed(name: str, graph: Graph) -> pl.DataFrame:
    return graph.query(sql_text(f"entities/{name}"), sources=list(graph.settings.sources))


LISTS = {name: once_a_graph(partial(_listed, name)) for name in TABLES}  # any page takes as long as the whole


@router.get("/duplicates")
def duplicates(visit: Visiting, source: Text = "", object: Text = "", page: Number = 1) -> Response:
    return _page(visit, "duplicates", page, source=source, object=object)


@router.get("/duplicates.csv")
def duplicates_file(visit: Visiting, source: Text = "", object: Text = "") -> Response:
    return download(_among(_rows(visit.graph, "duplicates"), source=source, object=object), "duplicates")


@router.get("/leads")
def leads(visit: Visiting, source: Text = "", object: Text = "", page: Number = 1) -> Response:
    return _page(visit, "leads", page, source=source, object=object)


@router.get("/leads.csv")
def leads_file(visit: Visiting, source: Text = "", object: Text = "") -> Response:
    rows = _among(_rows(visit.graph, "leads"), source=source, object=object)
    candidate = pl.format("{} ({})", pl.element().struct["name"].fill_null(""), pl.element().struct["rox_id"])
    return download(rows.with_columns(pl.col("candidates").list.eval(candidate).list.join("; ")), "unmatched_leads")


def _page(visit: Visit, name: str, page: int, **filters: str) -> Response:
    every, page = _rows(visit.graph, name), max(page, 1)
    rows, start = _among(every, **filters), (page - 1) * ROWS_A_PAGE
    return render(
        visit.request,
        f"{name}.html",
        rows=rows.slice(min(start, len(rows)), ROWS_A_PAGE).to_dicts(),
        total=len(rows),
        start=start,
        page=page,
        filters=filters,
        objects=every.group_by("source", "object", maintain_order=True).len().rows(),
        url_of=partial(record_url, visit.graph.settings),
    )


def _rows(graph: Graph, name: str) -> pl.DataFrame:
    if not graph.is_current:
        raise HTTPException(404, "This graph is of an earlier release. The list comes with the next `ukg run`.")
    if TABLES[name] in graph.settings.entities:
        raise HTTPException(404, f"This list needs the table `{TABLES[name]}`, but a type of yours has that name.")
    return LISTS[name](graph)


def _among(rows: pl.DataFrame, **filters: str) -> pl.DataFrame:
    return rows.filter(pl.lit(True), *(pl.col(name) == value for name, value in filters.items() if value))
