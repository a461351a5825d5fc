from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class Identified:
    """What `identify` did with the part of the graph that it reconsidered."""

    members: pl.DataFrame  # rows of state.members for whole entities, with their entity_type
    moves: pl.DataFrame  # record, old_entity, entity: each that came, went or changed entity
    changes: pl.DataFrame  # change, entity, other_entity, entity_type; nothing is `updated` yet
    # The rest take an imported crosswalk as the graph before the run.
    old_members: pl.DataFrame
    churn: pl.DataFrame  # like `changes`: the existing entities that were merged, split or dropped
    existing: int  # live entities in the whole graph
