"""Templates, and the ways in which they write values."""

from datetime import date
from typing import Any
from urllib.parse import quote, urlencode

from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request

from ukg.model.records import RecordKey
from ukg.system.clock import ago

from .actions import LONGEST_NOTE
from .navigation import SECTIONS, place_of
from .tokens import COOKIE

LABELS = {"email": "E-mail", "external_id": "External ID", "shared_id": "Shared ID"}


def link(path: str, /, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
    return f"{path}?{given}" if given else path


def entity_link(rox_id: str) -> str:
    return f"/entities/{quote(rox_id, safe='')}"


def record_link(record: RecordKey, path: str = "/record") -> str:
    return link(path, entity_type=record.entity_type, record=record)


def label(name: str) -> str:
    return LABELS.get(name) or name[:1].upper() + name[1:].replace("_", " ")


def number(value: float) -> str:
    return f"{value:,.0f}"


def figure(value: object) -> str:
    """A roll-up, or an activity's attribute, of any kind."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,.2f}".rstrip("0").rstrip(".") if abs(value) < 1000 else number(value)
    return f"{value:%Y-%m-%d}" if isinstance(value, date) else str(value)


def day(time: date) -> str:
    return f"{time.day} {time:%b %Y}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def plural(noun: str) -> str:
    if noun == "person":
        return "people"
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "ch", "sh")) else f"{noun}s"


def percent(score: float) -> str:
    """A score short of certainty never reads as 100%."""
    return f"{score if score == 1 else min(score, 0.99):.0%}"


_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {"link": link, "LONGEST_NOTE": LONGEST_NOTE, "sections": SECTIONS, "place_of": place_of}
_templates.filters |= {
    each.__name__: each
    for each in (ago, counted, day, entity_link, figure, label, number, percent, plural, record_link)
}


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    frame = {
        "path": request.scope["path"],
        "here": link(quote(request.scope["path"]), **dict(request.query_params)) if status == 200 else "/",
        "reviewer": getattr(request.state, "reviewer", None),
        "is_read_only": getattr(request.state, "is_read_only", False),
        "is_signed_in": COOKIE in request.cookies,
        "applier": request.app.state.site.applier,
    }
    return HTMLResponse(_templates.get_template(template).render(frame | values), status)


def go_to(address: str) -> RedirectResponse:
    """Only ever to a page of this server."""
    is_local = address.startswith("/") and address[1:2] not in ("/", "\\") and address.isprintable()
    return RedirectResponse(address if is_local else "/", 303)
