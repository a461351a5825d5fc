import polars as pl

from ukg.model.frames import NO_RECORDS, distinct
from ukg.pipeline.context import Run
from ukg.pipeline.identify import Identified

from .activities import ActivityChanges, attach_activities
from .edges import relate
from .feed import note_touched, report_changes
from .membership import Membership
from .queue import list_questions
from .roll_ups import advance_window
from .values import replace_values, update_values
from .views import create_views


def materialise(
    run: Run,
    identified: Identified,
    scope: pl.DataFrame | None,
    changed_domains: pl.DataFrame | None,
    activity_changes: ActivityChanges,
    repinned: pl.DataFrame = NO_RECORDS,
) -> None:
    graph = run.graph
    membership = Membership(graph, identified, run.is_full)
    moved = identified.moves.select("record")
    activities, active = attach_activities(run, activity_changes, moved, membership)
    shifted = advance_window(run) if run.is_full or activity_changes.usage else moved["record"].clear()

    members, entities = identified.members, None
    if scope is not None:
        entities = distinct(
            "entity",
            members["entity"],
            identified.moves["old_entity"],
            active["entity"],
            membership.of_records(shifted, repinned["record"])["entity"],
        )
        types = graph.rows("state.identities", entities, ["entity", "entity_type"])
        members = membership.of_entities(entities["entity"]).join(types, on="entity")
        scope = distinct("record", scope["record"], members["record"])

    asked = list_questions(run, scope, membership)
    if entities is None:
        revalued = list(replace_values(run, members, asked, membership))
    else:
        revalued = list(update_values(run, types, members, asked, membership))
    related = relate(run, identified, changed_domains, membership)
    report_changes(run, identified, revalued)
    if entities is None:
        note_touched(run, related, activities)
        create_views(run)
    else:
        note_touched(run, distinct("entity", entities["entity"], related["entity"], asked["entity"]), activities)
