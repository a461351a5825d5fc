"""The `review` table: each open question with its records' keys, its entities and what it is worth."""

import polars as pl

from ukg.model.frames import PAIR, distinct
from ukg.pipeline.context import Run

from .activities import SIDES
from .membership import Membership
from .roll_ups import roll_up

ENDS = ("left", "right")
# Each adds its weight to the priority for every tenfold rise.
WEIGHTS = {"open_pipeline": 3.0, "open_tickets": 6.0, "events": 1.0}


def list_questions(run: Run, records: pl.DataFrame | None, membership: Membership) -> pl.DataFrame:
    """Redo the questions that name one of `records`. Gives the entities that they are about now."""
    graph = run.graph
    questions = graph.rows("state.questions", columns=PAIR)
    run.report.summary.questions = len(questions)
    if records is not None:
        is_concerned = pl.any_horizontal(pl.col(PAIR).is_in(records["record"].implode()))
        graph.delete("review", graph.rows("review", columns=PAIR).filter(is_concerned))
        if (questions := questions.filter(is_concerned)).is_empty():
            return pl.DataFrame(schema={"entity": pl.Int64})

    rows = graph.rows("state.questions", None if records is None else questions)
    subjects = _subjects(run, distinct("record", *questions), membership)
    for end in ENDS:
        rows = rows.join(subjects.select(pl.all().name.prefix(f"{end}_")), on=f"{end}_record")
    priority = pl.sum_horizontal(
        weight * (1 + pl.sum_horizontal(f"{end}_{name}" for end in ENDS).clip(0)).log10()
        for name, weight in WEIGHTS.items()
    )
    rows = rows.select(
        "score",
        "reason",
        *(f"{end}_{column}" for end in ENDS for column in ("source", "id", "rox_id", "record", "entity")),
        entity_type="left_entity_type",
        priority=priority.round(3),
    ).sort("priority", "score", *PAIR, descending=[True, True, False, False])
    if records is None:
        graph.replace("review", rows)
    else:
        graph.append("review", rows)
    return distinct("entity", rows["left_entity"], rows["right_entity"])


def _subjects(run: Run, records: pl.DataFrame, membership: Membership) -> pl.DataFrame:
    """Each record's key, entity, rox_id and roll-ups."""
    keys = run.graph.rows("lookup", records, ["record", "entity_type", "source", "source_id"])
    subjects = membership.with_entities(keys.rename({"source_id": "id"}), entity="record")
    ids = run.graph.rows("state.identities", distinct("entity", subjects["entity"]), ["entity", "rox_id"])
    worth = pl.concat(
        roll_up(run, side, membership.of_entities(subjects.filter(entity_type=side)["entity"]), membership)
        for side in SIDES
    )
    return subjects.join(ids, on="entity", how="left").join(worth, on="entity", how="left")
