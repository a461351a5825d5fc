"""The tools. An assistant reads their docstrings, and learns from nothing else how to use them."""

from typing import Annotated, Any

from mcp.server.mcpserver import Context
from pydantic import Field

from ukg.handle import Handle
from ukg.model.project import Project
from ukg.model.records import RecordKey
from ukg.publish.files.queries import select_rows
from ukg.review.comparison import compare
from ukg.review.explain import explain
from ukg.review.naming import find_pair
from ukg.review.queue import Filters, View
from ukg.review.suggestions import LONGEST_REASON, advised_questions, suggest
from ukg.search.entities import describe_entity, find_entities, find_id
from ukg.store import Graph, read_graph
from ukg.store.decisions import Verdict

from .briefing import briefing, named, stated

SQL_SECONDS = 30
VALUES_SHOWN = 5

Result = dict[str, Any]
Text = Annotated[str, Field(max_length=2000)]
Reference = Annotated[str, Field(max_length=2000, description="A rox_id, or a record written source:id.")]
EntityType = Annotated[Text | None, Field(description="company, person, or a type of the project's own.")]
Limit = Annotated[int, Field(ge=1, le=100)]


class Tools:
    def __init__(self, project: Project, author: str | None) -> None:
        self._project, self._author, self._handle = project, author, Handle(project.folder)

    def search(self, text: Text, entity_type: EntityType = None, limit: Limit = 10) -> Result:
        """Find companies and people by name, even with a typo, or by domain, URL, e-mail, phone or any ID.

        The best come first. Start here, then give a rox_id to `entity`. To weigh several facts, use `resolve`.
        """
        with read_graph(self._project) as graph:
            found = find_entities(graph, text, entity_type, limit + 1)
        listed = [named(each, entity_type=each.entity_type) for each in found[:limit]]
        return {"entities": listed, "has_more": len(found) > limit}

    def entity(self, reference: Reference, entity_type: EntityType = None, limit: Limit = 15) -> Result:
        """What is going on at a company, or with a person, from every source.

        It gives the values; the totals (`roll_ups`), such as open pipeline, open tickets and product usage; tickets,
        opportunities and other activities, open ones first; people, parents and subsidiaries; job changes; and the
        source records. A null total is unknown, not zero. `limit` bounds each list, but counts and totals are whole.
        `recent_events` and `active_users` cover the last 30 days of usage data, and `earlier_events` the 30 before.
        """
        found = self._handle.entity(reference, entity_type, limit=limit)
        with read_graph(self._project) as graph:
            return briefing(self._project, graph, found, limit)

    def resolve(
        self,
        entity_type: Text,
        attributes: Annotated[
            dict[str, Text | list[Text]] | None, Field(description='Such as {"name": "Acme", "domain": "acme.com"}.')
        ] = None,
        terms: Annotated[list[Text] | None, Field(description="Values whose attribute is not known.")] = None,
        ids: Annotated[dict[str, Text | list[Text]] | None, Field(description="IDs, by their source's name.")] = None,
        limit: Limit = 10,
    ) -> Result:
        """Who is this? Look a `company` or a `person` up from what is known, such as an e-mail's signature.

        Values are cleaned as the graph's are, and a name may be misspelt. The score orders the entities, and is no
        probability. If `ambiguous` is true, several fit equally well.
        """
        found = self._handle.resolve(entity_type, attributes, terms=terms, ids=ids, hits=False, wait=True)
        entities = [{**each, "hits": each["hits"][:VALUES_SHOWN]} for each in found["entities"][:limit]]
        outcome = {"entities": entities, "total": len(found["entities"]), "ambiguous": found["ambiguous"]}
        return outcome | stated(ignored=found["ignored"], limits_reached=found["limits_reached"])

    def why(self, left: Reference, right: Reference, entity_type: EntityType = None) -> Result:
        """Why two records are one entity, or why not. The evidence is in log-odds: above 0 speaks for a match."""
        with read_graph(self._project) as graph:
            found = explain(graph, *_pair(graph, left, right, entity_type))
        evidence = [{"evidence": label, "weight": weight} for label, weight in found.evidence]
        return stated(verdict=found.verdict, chain=found.chain, score=round(found.score, 3), evidence=evidence)

    def sql(
        self, query: Annotated[str, Field(max_length=20_000)], limit: Annotated[int, Field(ge=1, le=1000)] = 100
    ) -> Result:
        """Run one DuckDB SELECT over the graph, for rankings, totals and whatever `entity` leaves out. It only reads.

        `show tables` lists the tables, and `describe company` gives one's columns. `company` and `person` have a row
        for each rox_id, with its values and totals. `ticket`, `opportunity` and `subscription` have `company_rox_id`
        and `person_rox_id`. `crosswalk` gives each source record's rox_id. There are also `relationships`, `families`,
        `duplicates`, `lead_matches`, `job_changes` and `value_history`. Times are UTC.
        """
        rows = select_rows(self._project, query, limit=limit + 1, seconds=SQL_SECONDS)
        return {"columns": rows.columns, "rows": rows.head(limit).rows(), "has_more": len(rows) > limit}

    def questions(
        self,
        entity_type: EntityType = None,
        source: Text | None = None,
        limit: Annotated[int, Field(ge=1, le=50)] = 10,
        offset: Annotated[int, Field(ge=0, le=10**9)] = 0,
    ) -> Result:
        """The doubtful matches that wait for a person, the most valuable first, with both sides' values."""
        with read_graph(self._project) as graph:
            queue, listed = View(self._project, graph).queue(Filters(entity_type, source)), []
            for question in advised_questions(self._project, graph, queue, limit, offset):
                left, right = (
                    {name: values[:VALUES_SHOWN] for name, values in side.values.items() if values}
                    for side in compare(graph, list(question.records)).sides
                )
                listed.append(
                    stated(
                        entity_type=question.left.entity_type,
                        left=question.left,
                        right=question.right,
                        left_values=left,
                        right_values=right,
                        likelihood=question.likelihood,
                        reason=question.reason,
                        other_candidates=[each.right for each in question.rivals[:VALUES_SHOWN]],
                        suggestions=[str(each) for each in question.suggestions[-VALUES_SHOWN:]],
                    )
                )
            return {"total": queue.count(), "questions": listed}

    def suggest(
        self,
        left: Reference,
        right: Reference,
        verdict: Verdict,
        reason: Annotated[str, Field(max_length=LONGEST_REASON, description="What a reviewer can check.")],
        context: Context,
        entity_type: EntityType = None,
    ) -> Result:
        """Give an opinion on one of the open `questions`. Reviewers see it with its reason, and a person decides.

        It changes nothing in the graph, and replaces your earlier opinion on that question. A wrong merge does far
        more harm than a missed one, so suggest nothing if you are unsure.
        """
        client = context.session.client_params
        author = self._author or (client and client.client_info.name.strip()) or "assistant"
        with read_graph(self._project) as graph:
            pair = _pair(graph, left, right, entity_type)
        made = suggest(self._project, pair, verdict, reason, author)
        return {"suggestion": made, "note": "Nothing has changed. The question stays open until a person decides."}


def _pair(graph: Graph, left: str, right: str, entity_type: str | None) -> tuple[RecordKey, RecordKey]:
    """A rox_id stands for its entity's most trusted record."""
    records = []
    for reference in left, right:
        if found := find_id(graph, reference):
            reference, entity_type = str(describe_entity(graph, found.entity, 1).members[0].key), found.entity_type
        records.append(reference)
    return find_pair(graph, records[0], records[1], entity_type)
