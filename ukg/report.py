"""What a run says of its inputs: the values that it ignored, and the links that point at nothing."""

import json

import polars as pl

from ukg.frames import record_numbers
from ukg.kinds import KINDS
from ukg.kinds.domain import nobodys_domains
from ukg.link import MAX_HOLDERS, ids_of
from ukg.normalise import follow, own_domains
from ukg.run import Run

MOST_FREQUENT = 5


def describe_inputs(run: Run) -> None:
    run.report.ignored = _ignored(run)
    run.graph.set_fact("ignored", json.dumps(run.report.ignored))  # for the overview page
    run.report.summary.dangling_links = _dangling(run)


def _ignored(run: Run) -> list[tuple[str, str, int]]:
    graph = run.graph
    attributes = {
        name
        for entity_type in run.settings.entities.values()
        for name, kind in entity_type.attributes.items()
        if KINDS[kind].is_identifier or kind.endswith("_name")
    }
    columns = [column for name in attributes for column in (name, f"raw_{name}")]
    raw = pl.concat(
        [pl.DataFrame(schema={"unusable": pl.String})]
        + [
            rows.select(unusable=pl.col(f"raw_{name}").filter(pl.col(name).is_null()).drop_nulls())
            for rows in graph.batches("lookup", None, columns)
            for name in attributes
        ]
    ).filter(pl.col("unusable").str.strip_chars() != "")
    domains = graph.rows("state.company_domains", columns=["domain"])
    shared = graph.rows("state.shared_values", pl.DataFrame({"holders": [MAX_HOLDERS]}, {"holders": pl.Int32}))
    counted = [
        (raw.group_by(text="unusable").len(), "a placeholder"),
        (
            domains.filter(pl.col("domain").is_in(nobodys_domains().implode())).group_by(text="domain").len(),
            "free mail",
        ),
        (
            domains.filter(pl.col("domain").is_in(own_domains(run.settings))).group_by(text="domain").len(),
            "our own domain",
        ),
        (shared.select("text", len=pl.col("records").cast(pl.UInt32)), "held by many unlike records"),
    ]
    ignored = pl.concat(rows.select("text", pl.lit(reason), "len") for rows, reason in counted)
    return ignored.sort("len", "text", descending=[True, False]).head(MOST_FREQUENT).rows()


def _dangling(run: Run) -> dict[str, int]:
    graph = run.graph
    lookup = graph.rows("lookup", columns=["record", "entity_type", "source", "ids"])
    external = ids_of(lookup).filter(pl.col("namespace").is_in(list(run.settings.sources)))
    external = external.join(lookup.drop("ids"), on="record")
    named = record_numbers(pl.col("entity_type"), pl.col("namespace"), pl.col("text"))
    targets = pl.concat(
        [
            external.select("record", target=follow(named, graph.rows("state.successors"))),
            graph.rows("state.affiliations", columns=["record", "target"]),
        ]
    )
    dangling = targets.join(lookup.select(target="record"), on="target", how="anti")
    return dict(
        dangling.join(lookup.select("record", "source"), on="record").group_by("source").len().sort("source").rows()
    )
