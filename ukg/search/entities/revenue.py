"""An entity's family, lead matches, job changes and earlier values."""

from ukg.model.records import RecordKey
from ukg.store import Graph
from ukg.system.database import is_among, sql_text

from .model import Family, JobChange, LeadMatch, PastValue
from .summaries import summaries_of, summarise


def family_of(graph: Graph, entity: int) -> Family | None:
    sql = "from state.family_totals where entity = (select top from state.families where entity = $entity)"
    for row in graph.fetch(sql, entity=entity):
        return Family(summarise(graph, [row.pop("entity")])[0], row.pop("companies"), row)
    return None


def lead_matches_of(graph: Graph, records: list[RecordKey]) -> list[LeadMatch]:
    keys = {record.number: record for record in records}
    rows = graph.fetch(f"from state.lead_matches where {is_among('record', keys)} order by score desc, record, company")
    companies = summaries_of(graph, (row["company"] for row in rows))
    return [LeadMatch(keys[row.pop("record")], companies[row.pop("company")], **row) for row in rows]


def job_changes_of(graph: Graph, entity: int, limit: int) -> list[JobChange]:
    """With those of the entities that were merged into it."""
    former = graph.fetch("select entity from state.identities where successor = $entity", entity=entity)
    entities = [entity, *(row["entity"] for row in former)]
    rows = graph.fetch(sql_text("entities/job_changes"), entities=entities, limit=limit)
    found = summaries_of(graph, (row[end] for row in rows for end in ("person", "former", "later")))
    return [
        JobChange(found[row["person"]], found.get(row["former"]), found.get(row["later"]), row["run"], row["at"])
        for row in rows
        if row["person"] in found
    ]


def past_values_of(graph: Graph, entity: int, limit: int) -> list[PastValue]:
    sql = (
        "select attribute, value, source, run as to_run from state.value_changes "
        "where entity = $entity and value is not null order by run desc, attribute limit $limit"
    )
    return [PastValue(**row) for row in graph.fetch(sql, entity=entity, limit=limit)]
