"""An entity as an assistant needs it: what is going on there, without the lineage of every value."""

from typing import Any

from ukg.model.project import Project
from ukg.review.naming import names_of
from ukg.review.queue import View
from ukg.search.entities import Entity, Summary
from ukg.search.entities.listing import ROLES
from ukg.settings.urls import record_url
from ukg.store import Graph
from ukg.system.database import is_among


def named(summary: Summary | None, **more: Any) -> dict[str, Any]:
    return stated(rox_id=summary.rox_id, name=summary.name, detail=summary.detail, **more) if summary else {}


def stated(**facts: Any) -> dict[str, Any]:
    return {name: fact for name, fact in facts.items() if fact not in (None, [], {})}


def briefing(project: Project, graph: Graph, entity: Entity, limit: int) -> dict[str, Any]:
    summary, settings, family = entity.summary, graph.settings, entity.family
    questions = View(project, graph).queue().about([entity.members[0].key])[0][:limit] if entity.members else []
    names = names_of(graph, [question.right for question in questions])
    are_neighbours = is_among("entity", (each.summary.entity for each in entity.neighbours))
    people = graph.fetch(f"select entity, title from state.person_values where {are_neighbours}")
    titles = {row["entity"]: row["title"] for row in people}
    neighbours = {
        ROLES[kind]: {
            "total": total,
            "listed": [
                named(each.summary, title=titles.get(each.summary.entity))
                for each in entity.neighbours
                if (each.type, each.is_outgoing) == kind
            ],
        }
        for kind, total in entity.neighbour_counts.items()
    }
    return stated(
        rox_id=summary.rox_id,
        entity_type=summary.entity_type,
        name=summary.name,
        values={value.attribute: value.value for value in entity.values if value.value},
        other_names=entity.other_names,
        roll_ups=entity.roll_ups,  # with their nulls, which mean unknown
        family=family and {"top": named(family.top), "companies": family.companies, "roll_ups": family.roll_ups},
        activity_counts=entity.activity_counts,
        activities=[
            stated(
                **{name: fact for name, fact in vars(each).items() if name != "object"},
                url=record_url(settings, each.source, each.object or "", each.source_id),
            )
            for each in entity.activities
        ],
        **neighbours,
        job_changes=[
            stated(person=named(each.person), left=named(each.former), joined=named(each.later), at=each.at)
            for each in entity.job_changes
        ],
        lead_matches=[stated(**vars(each) | {"company": named(each.company)}) for each in entity.lead_matches],
        open_questions=[
            stated(left=each.left, right=each.right, right_name=names.get(each.right), reason=each.reason)
            for each in questions
        ],
        record_count=entity.member_count,
        records=[
            stated(
                record=each.key,
                updated_at=each.updated_at,
                duplicate=each.duplicate_reason,
                url=record_url(settings, each.key.source, each.object or "", each.key.source_id),
            )
            for each in entity.members
        ],
        past_values=entity.past_values,
        history=entity.history[::-1],
        graph_changed_at=graph.fetch("select max(finished_at) as latest from runs")[0]["latest"],
    )
