"""Scoring a few pairs while a person waits."""

from collections.abc import Sequence

import polars as pl

from ukg.pipeline.delta.matchers import load_models
from ukg.pipeline.match import Matcher, Model
from ukg.store import Graph
from ukg.system.database import identifier, is_among

from .remembering import latest_training

MOST_KEYS = 500
# Reading a model's frequencies takes longer than a question does.
_trained: tuple[object, dict[str, Model]] = None, {}


class FewRows:
    """The graph's tables, read by keys that are written into the query. A join would read every row first."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def rows(self, table: str, where: pl.DataFrame | None = None, columns: Sequence[str] | None = None) -> pl.DataFrame:
        graph = self._graph
        is_few = where is not None and where.dtypes == [pl.Int64] and len(where) <= MOST_KEYS
        if where is None or not is_few or graph.cached or not graph.is_current:
            return graph.rows(table, where, columns)
        wanted = is_among(identifier(where.columns[0]), where.to_series().drop_nulls())
        chosen = ", ".join(map(identifier, columns)) if columns else "*"
        return graph.query(f"select {chosen} from {identifier(table)} where {wanted}")


def matcher_for(graph: Graph, entity_type: str) -> Matcher:
    """It scores any pair as the graph's last run would have."""
    global _trained
    training = graph.fact("model"), latest_training(graph)
    known, models = _trained
    if known != training or not training[1]:
        _trained = training, (models := load_models(graph))
    return Matcher(FewRows(graph), graph.settings, entity_type, models[entity_type])
