"""Companies that are joined by their primary parents."""

import polars as pl

from ukg.model.frames import distinct, left_join

FAMILIES = pl.Schema({"entity": pl.Int64, "top": pl.Int64, "is_cycle": pl.Boolean})


def families_of(parents: pl.DataFrame) -> pl.DataFrame:
    """Rows of state.families, from each company's one parent (from_entity, to_entity).

    A family has one company with no parent, or else one cycle, whose company with the oldest ID is taken as the top.
    """
    if parents.is_empty():
        return FAMILIES.to_frame()
    ancestors = left_join(
        distinct("entity", parents["from_entity"], parents["to_entity"]),
        parents.select("from_entity", above="to_entity"),
        by="entity",
    ).with_columns(above=pl.coalesce("above", "entity"), oldest="entity")
    # Each round doubles the generations climbed, until every company has reached the top or gone round the cycle.
    for _ in range(len(ancestors).bit_length()):
        further = left_join(ancestors.select("above"), ancestors.rename({"above": "further"}), by="above")
        ancestors = ancestors.select(
            "entity", above=further["further"], oldest=pl.min_horizontal("oldest", further["oldest"])
        )
    tops = left_join(ancestors.select("entity", "above"), ancestors.select("entity", top="oldest"), by="above")
    return tops.select("entity", "top", is_cycle=pl.col("top").is_in(parents["from_entity"].implode()))
