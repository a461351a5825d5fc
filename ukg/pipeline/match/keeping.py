"""A process that keeps the graph's tables can keep its profiles too, so that a batch makes only those that changed."""

import polars as pl

from ukg.settings import Settings
from ukg.store import Draft, Memory

from .matcher import Matcher
from .model import Model, load_models


def keep_profiles(memory: Memory) -> None:
    if wanted := [name for name in memory.settings.entities if f"{name} profiles" not in memory.scratch]:
        models = load_models(memory)
        for name in wanted:
            memory.keep_scratch(f"{name} profiles", Matcher(memory, memory.settings, name, models[name]).profiles(None))


def delta_matcher(graph: Draft, settings: Settings, entity_type: str, model: Model, dirty: pl.DataFrame) -> Matcher:
    """`dirty` holds every record whose profile may have changed, come or gone."""
    matcher = Matcher(graph, settings, entity_type, model)
    if (kept := graph.scratch(f"{entity_type} profiles")) is None:
        return matcher
    if len(dirty):
        kept.delete(dirty)
        kept.append(matcher.profiles(dirty))
    return Matcher(graph, settings, entity_type, model, stored=kept.rows)
