import polars as pl

from ukg.frames import batch_size, in_threads
from ukg.identify import Identified
from ukg.run import Run
from ukg.updates import differing, distinct, update

from .activities import ActivityChanges, attach_activities
from .edges import relate
from .feed import note_touched, report_changes
from .membership import Membership
from .queue import list_questions
from .roll_ups import advance_window, roll_up
from .survivorship import lookup_columns, survive
from .views import create_views, previous_values


def materialise(
    run: Run,
    identified: Identified,
    scope: pl.DataFrame | None,
    changed_domains: pl.DataFrame | None,
    activity_changes: ActivityChanges,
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
            membership.of_records(shifted)["entity"],
        )
        types = graph.rows("state.identities", entities, ["entity", "entity_type"])
        members = membership.of_entities(entities["entity"]).join(types, on="entity")
        scope = distinct("record", scope["record"], members["record"])

    asked = list_questions(run, scope, membership)
    revalued = []
    for entity_type in run.settings.entities:
        of_type = members.filter(entity_type=entity_type).select("record", "entity")
        if entities is None:
            revalued.append(_replace_values(run, entity_type, _values(run, entity_type, of_type, asked, membership)))
        elif not (redone := types.filter(entity_type=entity_type).select("entity")).is_empty():
            table = f"state.{entity_type}_values"
            old, new = graph.rows(table, redone), _values(run, entity_type, of_type, asked, membership)
            update(graph, table, old, new, "entity")
            revalued.append(_revalued(run, entity_type, old, new))

    related = relate(run, identified, changed_domains, membership)
    report_changes(run, identified, revalued)
    if entities is None:
        note_touched(run, related, activities)
        create_views(run)
    else:
        note_touched(run, distinct("entity", entities["entity"], related["entity"], asked["entity"]), activities)


def _values(
    run: Run, entity_type: str, members: pl.DataFrame, asked: pl.DataFrame, membership: Membership
) -> pl.DataFrame:
    """Rows of `state.TYPE_values`."""
    graph = run.graph
    where = None if run.is_full else members.select("record")
    lookup = graph.rows("lookup", where, lookup_columns(run.settings, entity_type))
    pins, domains = graph.rows("state.pins", where), graph.rows("state.company_domains", where)
    # Ranges of entities, so that each is whole in one batch.
    batch = (pl.col("entity").rank("min") // batch_size(len(members))).alias("batch")
    batches = members.with_columns(batch).sort("batch").partition_by("batch", include_key=False) or [members]
    values = pl.concat(
        in_threads(lambda part: survive(run.settings, entity_type, lookup, part, pins, domains), batches)
    )
    values = values.with_columns(provisional=pl.col("entity").is_in(asked["entity"].implode()))
    if entity_type == "company":
        return values.join(roll_up(graph, "company", members, membership), on="entity", maintain_order="left")
    return values


def _replace_values(run: Run, entity_type: str, values: pl.DataFrame) -> pl.Series:
    old = previous_values(run, entity_type)
    run.graph.replace(f"state.{entity_type}_values", values)
    return values["entity"].clear() if old is None else _revalued(run, entity_type, old, values)


def _revalued(run: Run, entity_type: str, old: pl.DataFrame, new: pl.DataFrame) -> pl.Series:
    """The entities whose attributes differ. One that the settings added or removed counts as null."""
    attributes = dict.fromkeys([*run.settings.entities[entity_type].attributes])
    attributes |= dict.fromkeys(name.removesuffix(":record") for name in old.columns if name.endswith(":record"))
    blank = pl.DataFrame(schema={"entity": pl.Int64} | dict.fromkeys(attributes, pl.String))
    old, new = (pl.concat([blank, rows], how="diagonal").select(blank.columns) for rows in (old, new))
    return differing(old, new, "entity")["entity"]
