"""An entity's page, and finding one."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException
from fastapi.responses import Response

from ukg.model.records import RecordKey
from ukg.pipeline.decisions import entity_of, entity_records, pins_of
from ukg.publish.neo4j import browser_link
from ukg.search.entities import find_entities, find_record, outline_entity
from ukg.search.entities.usage import usage_of
from ukg.settings.urls import record_url
from ukg.store.decisions import Decision, as_acts, open_log
from ukg.system.database import is_among

from . import actions
from .actions import Number, Text
from .api import live_entity
from .entity_lists import Lists
from .forms import Returning, acting, names_in
from .rendering import entity_link, go_to, link, render
from .site import Visiting

router = APIRouter(include_in_schema=False)

ROWS_A_PAGE = 50
FOUND = 30
Standing = dict[str | None, tuple[Decision, list[Decision]]]  # by attribute: the pin, and those that it covers


class DetachForm(actions.Detach, Returning):
    pass


class PinForm(actions.Pin, Returning):
    pass


@router.get("/entities/{rox_id:path}")
def entity(visit: Visiting, rox_id: str, was: Text = "", list: Text = "", page: Number = 1) -> Response:
    """With `list`, a page of one of its lists."""
    graph, found = visit.graph, live_entity(visit, rox_id)
    if found.rox_id != rox_id:
        return go_to(link(entity_link(found.rox_id), was=rox_id, list=list))
    entity = outline_entity(graph, found.entity)
    main = entity.members[0].key
    records = entity_records(graph, [main])[main]
    with open_log(visit.project) as log:
        pins = pins_of(log, graph, found.entity)
        decisions = [*(decision for decision in log.about(records) if decision.verdict != "pin"), *pins]
        standing: Standing = {}
        for pin in (pin for pin in pins if not pin.undone_at):
            covered = [standing[pin.attribute][0]] if pin.attribute in standing else []
            standing[pin.attribute] = pin, sorted([*covered, *log.replaced_pins(pin)], key=lambda each: each.decided_at)
    pending = [decision for decision in visit.view.unapplied if decision in decisions]
    lists, page = Lists(graph, entity, as_acts(decisions)), max(page, 1)
    start = (page - 1) * ROWS_A_PAGE
    shown = {list: lists.part(list, ROWS_A_PAGE, start)} if list else lists.starts()
    coming = [decision for decision in pending if not decision.undone_at]
    return render(
        visit.request,
        "entity_list.html" if list else "entity.html",
        lists=shown,
        page=page,
        start=start,
        usage=None if list else usage_of(graph, entity),
        entity=entity,
        main=main,
        was=was if was in entity.former_ids else None,
        attributes=graph.settings.entities[found.entity_type].attributes,
        declared=graph.settings.entities[found.entity_type].roll_ups,
        seen=visit.view.seen,
        names=names_in(graph, shown["decisions"].rows if "decisions" in shown else []),
        pins=standing,
        leaving={decision.records[0] for decision in coming if decision.via == "detach"},
        is_applying=bool(pending),
        url_of=partial(record_url, graph.settings),
        browser=browser_link(visit.project, found.entity_type, found.rox_id),
    )


@router.get("/record")
def record(visit: Visiting, record: Text, entity_type: Text = "") -> Response:
    """Leads to whichever entity holds the record now."""
    key = find_record(visit.graph, record, entity_type or None)
    _, rox_id = entity_of(visit.graph, key)
    if rox_id is None:
        raise HTTPException(404, f"{key} is a reference record, and has joined no entity.")
    return go_to(entity_link(rox_id))


@router.get("/search")
def search(visit: Visiting, q: Text = "", type: Text = "", merge: Text = "") -> Response:
    """With `merge`, a rox_id, each result leads to a comparison with that entity."""
    graph = visit.graph
    merging = live_entity(visit, merge) if merge else None
    found = find_entities(graph, q, merging.entity_type if merging else type or None, FOUND + 2)
    found = [summary for summary in found if summary != merging]
    is_cut, found = len(found) > FOUND, found[:FOUND]
    entities = {summary.entity: summary for summary in (*found, merging) if summary}
    members: dict[int, list[RecordKey]] = {}
    rows = graph.fetch(f"select entity, source, source_id from state.members where {is_among('entity', entities)}")
    for row in sorted(rows, key=lambda row: (graph.settings.rank(row["source"]), row["source_id"])):
        key = RecordKey(entities[row["entity"]].entity_type, row["source"], row["source_id"])
        members.setdefault(row["entity"], []).append(key)
    return render(
        visit.request,
        "search.html",
        q=q,
        type=type,
        types=graph.settings.entities,
        found=found,
        is_cut=is_cut,
        members=members,
        merging=merging,
    )


@router.post("/detach")
def detach(visit: Visiting, form: Annotated[DetachForm, Form()]) -> Response:
    return acting(visit, form, lambda: actions.detach(visit, form))


@router.post("/pin")
def pin(visit: Visiting, form: Annotated[PinForm, Form()]) -> Response:
    return acting(visit, form, lambda: actions.pin(visit, form))
