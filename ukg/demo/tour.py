"""Picking what the demo shows."""

import polars as pl
from polars import col

from ukg.store import Graph


def example_company(graph: Graph) -> dict[str, str]:
    """The records, with their names and domains, of a small company that its sources write in unlike ways."""
    columns = ["record", "source", "source_id", "name", "domain", "raw_domain"]
    records = graph.rows("lookup", pl.DataFrame({"entity_type": ["company"]}), columns)
    members = records.join(graph.rows("state.members", columns=["record", "entity"]), on="record")
    interest = members.group_by("entity").agg(
        sources=col("source").n_unique(),
        is_small=pl.len() <= 4,
        has_nameless=col("name").is_null().any(),
        spellings=col("name").n_unique(),
        first=col("record").min(),
    )
    entity = interest.sort(pl.exclude("entity"), descending=True)["entity"][0]
    shown = members.filter(entity=entity).sort(col("name").is_null(), "source", "source_id")
    values = pl.concat_str(
        col("name").fill_null("(no name)"), pl.coalesce("raw_domain", "domain"), separator="  ", ignore_nulls=True
    )
    return dict(shown.select(pl.format("{}:{}", "source", "source_id").alias("record"), values).rows())
