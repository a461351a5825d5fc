"""What every request passes before any route sees it."""

import socket
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import parse_qs, urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.store import current_user
from ukg.system.local import is_loopback

from .peers import is_own_account
from .refusals import refuse, wants_page
from .rendering import render
from .tokens import COOKIE, Tokens

MAX_BODY_BYTES = 10_000_000
MAX_SIGN_IN_BYTES = 100_000
SIGN_IN = "/sign-in"
SIGN_OUT = "/sign-out"
HEALTHZ = "/healthz"
METRICS = "/metrics"
# A read-only token may post only these, which store nothing.
HARMLESS_POSTS = (SIGN_IN, SIGN_OUT, "/review/skip", "/review/unskip", "/_zentity/resolution")
OPEN_PATHS = (SIGN_IN, SIGN_OUT, HEALTHZ)
NEEDS_TOKEN = (
    "This needs a token, as `Authorization: Bearer TOKEN`. Whoever runs ukg issues one with `ukg token add NAME`."
)
PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
RESPONSE_HEADERS = {
    "content-security-policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cache-control": "no-store",
}


def _address(host: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(host)
    return None


@dataclass(frozen=True)
class Access:
    """Where the server listens, and the address at which a proxy offers it."""

    host: str
    public_origin: str | None
    tokens: Tokens
    is_listening: bool  # if not, requests are calls from within this process

    @classmethod
    def of(cls, project: Project, host: str, is_listening: bool) -> "Access":
        public = project.environment().get("UKG_PUBLIC_URL", "").lower().rstrip("/") or None
        if public and not _is_origin(public):
            raise UkgError(f"UKG_PUBLIC_URL is `{public}`. Give an address like https://ukg.example.com, with no path.")
        access = cls(host.lower(), public, Tokens(project), is_listening)
        if access.is_shared and not access.tokens.by_reviewer():
            raise UkgError(
                f"Serving at {public or host} lets other machines in, so every reviewer needs a token. "
                "Issue one with `ukg token add NAME`."
            )
        return access

    @property
    def is_shared(self) -> bool:
        return bool(self.public_origin) or not is_loopback(self.host)

    def knows(self, name: str) -> bool:
        """Another name could be a stranger's, pointed here so that their page may read the graph."""
        if is_loopback(name) or name == urlsplit(self.public_origin or "").hostname:
            return True
        return not is_loopback(self.host) and (
            bool(_address(name)) or name in (self.host, socket.gethostname().lower())
        )


def _is_origin(url: str) -> bool:
    with suppress(ValueError):
        parts = urlsplit(url)
        is_plain = url == f"{parts.scheme}://{parts.netloc}" and "@" not in url and parts.port != 0
        return is_plain and parts.scheme in ("http", "https") and bool(parts.hostname)
    return False


class Guard:
    """Checks the host, origin, token and size, and leaves `reviewer` and `is_read_only` in `request.state`."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in RESPONSE_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope, receive)
        answer = self._app
        try:
            self._check_origin(request)
            reviewer, is_read_only = self._holder(request) or (self._owner(request), False)
            request.state.reviewer, request.state.is_read_only = reviewer, is_read_only
            if not reviewer and scope["path"] not in OPEN_PATHS and not scope["path"].startswith("/static/"):
                raise HTTPException(401, NEEDS_TOKEN)
            if is_read_only and request.method not in ("GET", "HEAD") and not scope["path"].startswith(HARMLESS_POSTS):
                raise HTTPException(
                    403, "This token is read-only, so nothing was stored. Ask for one with full access."
                )
            receive = await _read_body(request, MAX_BODY_BYTES if reviewer else MAX_SIGN_IN_BYTES)
        except HTTPException as refusal:
            if refusal.status_code == 401 and wants_page(request):
                answer = await _ask_to_sign_in(request)
            else:
                answer = refuse(request, refusal.status_code, refusal.detail)
        except UkgError as error:
            answer = refuse(request, 503, str(error))
        except ClientDisconnect:
            return None
        return await answer(scope, receive, send_with_headers)

    def _check_origin(self, request: Request) -> None:
        headers = request.headers
        own = f"http://{headers.get('host', '').lower()}"
        if not _is_origin(own) or not self._access.knows(urlsplit(own).hostname or ""):
            raise HTTPException(400, "This server does not answer to that host name. Set UKG_PUBLIC_URL to it.")
        public = self._access.public_origin
        if public and urlsplit(own).hostname == urlsplit(public).hostname:
            own = public
        is_followed_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        if headers.get("origin", own) not in (own, public) or (
            headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_followed_link
        ):
            raise HTTPException(403, "Requests from other sites are refused.")

    def _holder(self, request: Request) -> tuple[str | None, bool] | None:
        """A wrong bearer token is refused even to the owner, but a cookie may be left from another project."""
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._access.tokens.holder(token.strip(), for_metrics=request.scope["path"] == METRICS) or (
                None,
                False,
            )
        return self._access.tokens.holder(request.cookies[COOKIE]) if COOKIE in request.cookies else None

    def _owner(self, request: Request) -> str | None:
        # A proxy on this machine makes every visitor look local.
        is_proxied = any(header in request.headers for header in PROXY_HEADERS)
        if self._access.is_shared or is_proxied or not (request.client and is_loopback(request.client.host)):
            return None
        is_owner = not self._access.is_listening or is_own_account(request.client, request.scope["server"])
        return current_user() if is_owner else None


async def _ask_to_sign_in(request: Request) -> Response:
    """And then to return. A form is not sent again for its author, since what it answered may have changed."""
    if request.method in ("GET", "HEAD"):
        then = b"?".join(filter(None, [request.scope["raw_path"], request.scope["query_string"]]))
        return RedirectResponse(f"{SIGN_IN}?{urlencode({'then': then})}", 303)
    note, page = "", "/"
    with suppress(HTTPException, ClientDisconnect):
        sent = await (await _read_body(request, MAX_SIGN_IN_BYTES))()
        note = parse_qs(sent["body"].decode(errors="replace")).get("note", [""])[0]
    with suppress(ValueError):
        page = urlsplit(request.headers.get("referer", "/"))._replace(scheme="", netloc="").geturl()
    return render(request, "sign_in.html", 401, then=page, fault="not saved", note=note)


async def _read_body(request: Request, limit: int) -> Receive:
    """Read before any route acts, so that a request over the limit changes nothing."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise HTTPException(413, f"A request may hold at most {limit:,} bytes. Send it in parts.")
    unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def receive() -> Message:
        return unread.pop() if unread else await request.receive()

    return receive
