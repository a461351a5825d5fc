"""The graph as Neo4j should hold it. docs/neo4j.md has its picture."""

from collections.abc import Iterator

import polars as pl

from ukg.model.frames import distinct, records_in
from ukg.pipeline.materialise import derived_columns
from ukg.settings import Settings
from ukg.settings.activities import ACTIVITY_RELATIONSHIPS, column_of, relationships_of
from ukg.store import Graph
from ukg.system.database import sql_text

from .compare import Wanted
from .cypher import Edges, Nodes
from .names import label_of
from .scope import Touched, identities

ACTIVITY_PROPERTIES = ["source", "source_id", "name", "status", "is_open", "amount", "currency", "updated_at"]
CAPTION = "ukg_caption"
DUPLICATE = "duplicate_reason"  # why a record is not its source's master
ENTITY_EDGES = [("person", "WORKS_AT", "company"), ("company", "SUBSIDIARY_OF", "company")]
RELATIONSHIP_TYPES = {
    "RESOLVES_TO": ["method", "score"],
    "FEEDBACK_REQUIRED": ["score", "reason"],
    "WORKS_AT": ["source", "is_primary"],
    "WORKED_AT": ["until"],
    "SUBSIDIARY_OF": ["source", "is_primary"],
    **{name: [] for name in ACTIVITY_RELATIONSHIPS},
}


def node_types(settings: Settings) -> dict[str, list[str]]:
    """Each with its properties."""
    entities = {
        name: ["rox_id", CAPTION, *entity_type.attributes, *derived_columns(settings, name)]
        for name, entity_type in settings.entities.items()
    }
    attributes = dict.fromkeys(name for entity_type in settings.entities.values() for name in entity_type.attributes)
    records = {"record": ["entity_type", "source", "object", "source_id", CAPTION, *(attributes | {DUPLICATE: None})]}
    return (
        entities
        | records
        | {name: [*ACTIVITY_PROPERTIES, CAPTION, *own] for name, own in settings.activity_types.items()}
    )


def former_jobs(graph: Graph) -> pl.DataFrame:
    """from_entity, to_entity and until. They are few, so every sync compares them all."""
    if len(graph.rows("state.job_changes", columns=["entity"])):
        return graph.query(sql_text("neo4j/former_jobs"))
    return pl.DataFrame(schema={"from_entity": pl.Int64, "to_entity": pl.Int64, "until": pl.Datetime("us")})


def _stored(properties: list[str], rows: pl.DataFrame) -> list[str]:
    """A graph of an earlier release lacks the newer ones, until it is rebuilt."""
    return [name for name in properties if name in rows.columns]


class WantedGraph:
    """The part within a scope, or all of it for None."""

    def __init__(self, graph: Graph, scope: Touched | None) -> None:
        self._graph = graph
        self._scope = scope
        self._properties = node_types(graph.settings)
        self._members = graph.rows("state.members", scope and scope.records, ["record", "entity", "method", "score"])
        self._edges = graph.rows("state.edges", scope and scope.entities.select(from_entity="entity"))
        self._activities = graph.rows("state.activities", scope and scope.activities).rename({"activity": "ukg_key"})
        self._identities = identities(graph, scope and self._entities_named(scope))

    def parts(self) -> Iterator[Wanted]:
        """Edges come after the nodes that they join."""
        entity_types = list(filter(self._is_in_scope, self._graph.settings.entities))
        yield from map(self._entities, entity_types)
        if self._is_in_scope("record"):
            yield self._records()
            yield self._questions()
            members = self._members.rename({"record": "ukg_key"})
            for entity_type in entity_types:
                edge = ("record", "RESOLVES_TO", entity_type)
                yield self._to_entities(edge, members, "entity")

        edges = self._edges.join(self._identities.select("ukg_key", from_entity="entity"), on="from_entity")
        for edge in ENTITY_EDGES:
            if edge[0] in entity_types:
                yield self._to_entities(edge, edges.filter(type=edge[1]), "to_entity")

        yield self._former_jobs()

        for activity_type, attributes in self._graph.settings.activity_types.items():
            if not self._is_in_scope(activity_type):
                continue
            rows = self._activities.filter(activity_type=activity_type)
            own = {column_of(activity_type, name): name for name in attributes}
            nodes = rows.select("ukg_key", *_stored([*ACTIVITY_PROPERTIES, *own], rows)).rename(own, strict=False)
            unnamed = pl.lit(f"{activity_type} ") + pl.col("source_id")
            nodes = nodes.with_columns(ukg_caption=pl.coalesce("name", unnamed))
            yield Wanted(Nodes(label_of(activity_type)), nodes, self._keys(activity_type))
            for relationship in relationships_of(activity_type):
                end = ACTIVITY_RELATIONSHIPS[relationship]
                yield self._to_entities((activity_type, relationship, end), rows, f"{end}_entity")

    def _is_in_scope(self, node_type: str) -> bool:
        return (keys := self._keys(node_type)) is None or not keys.is_empty()

    def _entities_named(self, scope: Touched) -> pl.DataFrame:
        return distinct(
            "entity",
            scope.entities["entity"],
            self._members["entity"],
            self._edges["to_entity"],
            *self._activities.select("company_entity", "person_entity"),
        )

    def _keys(self, node_type: str) -> pl.Series | None:
        if self._scope is None:
            return None
        if node_type == "record":
            return self._scope.records["record"]
        if node_type in self._graph.settings.activity_types:
            return self._scope.activities["activity"]
        return self._scope.entities.filter(entity_type=node_type)["ukg_key"]

    def _entities(self, entity_type: str) -> Wanted:
        table, properties = f"state.{entity_type}_values", self._properties[entity_type]
        properties = _stored(properties, self._graph.rows(table, pl.DataFrame(schema={"entity": pl.Int64})))
        rows = self._graph.rows(table, self._scope and self._scope.entities.select("entity"), ["entity", *properties])
        rows = rows.join(self._identities.filter(entity_type=entity_type), on="entity")
        kinds = self._graph.settings.entities[entity_type].attributes
        flags = (pl.col(name) == "true" for name, kind in kinds.items() if kind == "flag")
        rows = rows.select("ukg_key", "rox_id", *properties).with_columns(flags)
        telling = self._graph.settings.entities[entity_type].telling_attributes
        rows = rows.with_columns(ukg_caption=pl.coalesce(pl.col(*telling, "rox_id").cast(pl.String)))
        return Wanted(Nodes(label_of(entity_type)), rows, self._keys(entity_type))

    def _former_jobs(self) -> Wanted:
        jobs = former_jobs(self._graph)
        keys = identities(self._graph, distinct("entity", jobs["from_entity"], jobs["to_entity"]))
        for end, key in ("from_entity", "ukg_key"), ("to_entity", "ukg_target"):
            jobs = jobs.join(keys.select(pl.col("entity").alias(end), pl.col("ukg_key").alias(key)), on=end)
        people = self._keys("person")
        people = people if people is None else distinct("ukg_key", people, jobs["ukg_key"]).to_series()
        return Wanted(Edges("Person", "WORKED_AT", "Company"), jobs.select("ukg_key", "ukg_target", "until"), people)

    def _records(self) -> Wanted:
        """Those in an entity, and reference records that are only asked about."""
        asked = self._graph.rows("review", columns=["left_record", "right_record"])
        where, columns = self._scope and self._scope.records, ["record", *self._properties["record"]]
        is_own = any(DUPLICATE in each.attributes for each in self._graph.settings.entities.values())
        rows = self._graph.rows(
            "lookup", where, [name for name in columns if name != CAPTION and (is_own or name != DUPLICATE)]
        )
        if not is_own:
            masters = self._graph.rows("state.masters", where, ["record", "reason"])
            rows = rows.join(masters.rename({"reason": DUPLICATE}), on="record", how="left")
            # As in `duplicates`: nobody can merge a product's accounts, or the records of a reference source.
            sources = self._graph.settings.sources
            fixed = [name for name, source in sources.items() if source.type == "usage" or source.reference]
            rows = rows.with_columns(pl.when(~pl.col("source").is_in(fixed)).then(DUPLICATE))
        rows = rows.join(records_in(self._members.select("record"), asked), on="record", how="semi")
        rows = rows.with_columns(
            ukg_caption=pl.format("{}: {}", "source", pl.coalesce("name", "domain", "email", "source_id"))
        )
        return Wanted(Nodes("Record"), rows.rename({"record": "ukg_key"}), self._keys("record"))

    def _questions(self) -> Wanted:
        where = self._scope and self._scope.records.select(left_record="record")
        rows = self._graph.rows(
            "review", where, ["left_record", "right_record", *RELATIONSHIP_TYPES["FEEDBACK_REQUIRED"]]
        )
        rows = rows.rename({"left_record": "ukg_key", "right_record": "ukg_target"})
        return Wanted(Edges("Record", "FEEDBACK_REQUIRED", "Record"), rows, self._keys("record"))

    def _to_entities(self, edge: tuple[str, str, str], rows: pl.DataFrame, entity: str) -> Wanted:
        start, relationship, end = edge
        targets = self._identities.filter(entity_type=end).select(pl.col("entity").alias(entity), ukg_target="ukg_key")
        rows = rows.join(targets, on=entity).select("ukg_key", "ukg_target", *RELATIONSHIP_TYPES[relationship])
        return Wanted(Edges(label_of(start), relationship, label_of(end)), rows, self._keys(start))
