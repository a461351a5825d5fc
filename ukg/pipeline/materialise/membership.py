"""Going between records and entities, reading the store only for those that the run does not hold."""

from functools import cached_property

import polars as pl

from ukg.model.frames import distinct, semi_join
from ukg.pipeline.identify import Identified
from ukg.store import Graph
from ukg.system.positions import Positions

COLUMNS = ["record", "entity"]


class Membership:
    def __init__(self, graph: Graph, identified: Identified, is_full: bool) -> None:
        self._graph = graph
        self._held = identified.members.select(COLUMNS).rechunk()
        self._is_full = is_full

    def of_records(self, *records: pl.Series) -> pl.DataFrame:
        """Record and entity, for those of the records that are in one."""
        return self._find(distinct("record", *records))

    def of_entities(self, *entities: pl.Series) -> pl.DataFrame:
        """Record and entity, for every member of the entities."""
        return self._find(distinct("entity", *entities))

    def with_entities(self, frame: pl.DataFrame, **record_columns: str) -> pl.DataFrame:
        """Add a column under each keyword, with the entity of the record in the column that it names."""
        members = self._held if self._is_full else self.of_records(*frame.select(record_columns.values()))
        positions = self._positions if self._is_full else Positions(members["record"])
        return frame.with_columns(
            members["entity"].gather(positions.of(frame[record])).alias(entity)
            for entity, record in record_columns.items()
        )

    @cached_property
    def _positions(self) -> Positions:
        return Positions(self._held["record"])

    def _find(self, keys: pl.DataFrame) -> pl.DataFrame:
        held = semi_join(self._held, keys.to_series(), by=keys.columns[0])
        if self._is_full or (others := keys.join(held, on=keys.columns, how="anti")).is_empty():
            return held
        return pl.concat([held, self._graph.rows("state.members", others, COLUMNS)])
