"""zentity's resolution endpoints. Their bodies and errors have its shapes, so FastAPI checks nothing here."""

import json
import logging
from typing import Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool

from ukg.errors import UkgError
from ukg.search.resolve import Indexes, envelope, look_up, look_up_in_bulk, parse_json, split_parameters

from .api import TOKEN

router = APIRouter(prefix="/_zentity/resolution", dependencies=[Depends(TOKEN)])


def _taking(media_type: str, example: object) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": {media_type: {"example": example}}}}


EXAMPLE = {"attributes": {"email": ["ida@halden.com"]}}
ONE = _taking("application/json", EXAMPLE)
MANY = _taking("application/x-ndjson", f"{{}}\n{json.dumps(EXAMPLE)}\n")


@router.post("/_bulk", openapi_extra=MANY)
async def resolve_in_bulk(request: Request) -> Response:
    """Many look-ups, each naming its `entity_type` among its parameters."""
    return await _answer(request, in_bulk=True)


@router.post("/{entity_type}/_bulk", openapi_extra=MANY)
async def resolve_type_in_bulk(request: Request, entity_type: str) -> Response:
    """Many look-ups. The lines alternate between a job's parameters and its request."""
    return await _answer(request, in_bulk=True)


@router.post("", openapi_extra=ONE)
async def resolve(request: Request) -> Response:
    """A look-up, with `entity_type` as a parameter."""
    return await _answer(request, in_bulk=False)


@router.post("/{entity_type}", openapi_extra=ONE)
async def resolve_type(request: Request, entity_type: str) -> Response:
    """Look an entity up by `attributes`, `terms` or `ids`, within a `scope`. It stores nothing."""
    return await _answer(request, in_bulk=False)


async def _answer(request: Request, in_bulk: bool) -> Response:
    parameters = {**request.query_params, **request.path_params}
    return await run_in_threadpool(_respond, request.app.state.indexes, await request.body(), parameters, in_bulk)


def _respond(indexes: Indexes, body: bytes, parameters: dict[str, str], in_bulk: bool) -> Response:
    indent = 2 if parameters.get("pretty") in ("", "true") else None
    try:
        if in_bulk:
            answer = look_up_in_bulk(indexes, body, parameters)
        else:
            entity_type, switches = split_parameters(parameters)
            answer = dict(look_up(indexes, entity_type, parse_json(body), switches))
        status = 500 if "error" in answer else 200
    except Exception as error:
        if not isinstance(error, UkgError):
            logging.getLogger("ukg").exception("A look-up failed.")
        answer = envelope(error)
        status = answer["status"]
    return Response(json.dumps(answer, indent=indent, ensure_ascii=False), status, media_type="application/json")
