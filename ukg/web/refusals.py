"""Every refusal, as a page for people and as JSON for programs."""

from collections.abc import Callable
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from ukg.errors import TransientError, UkgError
from ukg.pipeline.decisions import Contradiction
from ukg.review.staleness import Stale
from ukg.store import ProjectBusy

from .rendering import label, render

TITLES = {404: "Nothing here", 503: "Not ready yet"}
NO_PAGE = "There is no page at this address. Check it, or search for what you wanted."
# A validator's faults, in words for somebody who filled in a form.
FAULTS = {"string_too_long": "may hold at most {max_length:,} characters", "missing": "is missing"}


def wants_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def refuse(request: Request, status: int, message: str) -> Response:
    message = message.encode(errors="replace").decode()
    if wants_page(request):
        title = "Not saved" if request.method == "POST" else TITLES.get(status, "That did not work")
        return render(request, "refusal.html", status, title=title, message=message)
    headers = {"www-authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"detail": message}, status, headers)


def _mendable(request: Request, error: UkgError) -> Response:
    if isinstance(error, Stale | Contradiction):
        return refuse(request, 409, str(error))
    is_early = not request.app.state.site.project.graph_file.exists()
    return refuse(request, 503 if is_early or isinstance(error, TransientError | ProjectBusy) else 400, str(error))


def _malformed(request: Request, error: RequestValidationError) -> Response:
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in error.errors()[:5])
    if wants_page(request):
        faults = (_in_words(fault) for fault in error.errors()[:5])
    return refuse(request, 422, " ".join(faults))


def _in_words(fault: dict[str, Any]) -> str:
    field = next(part for part in reversed(fault["loc"]) if isinstance(part, str))
    words = FAULTS.get(fault["type"], "has a value that this page cannot use").format(**fault.get("ctx", {}))
    return f"“{label(field)}” {words}. Go back, and try again."


def _http(request: Request, error: HTTPException) -> Response:
    is_no_page = wants_page(request) and error.detail in ("Not Found", "Method Not Allowed")
    response = refuse(request, error.status_code, NO_PAGE if is_no_page else error.detail)
    response.headers.update(error.headers or {})
    return response


HANDLERS: dict[int | type[Exception], Callable[[Request, Any], Any]] = {
    UkgError: _mendable,
    RequestValidationError: _malformed,
    HTTPException: _http,
}
