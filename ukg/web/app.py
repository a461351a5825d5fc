"""The application: every router, behind one guard."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from fastapi.concurrency import run_in_threadpool
from fastapi.staticfiles import StaticFiles

from ukg.errors import UkgError
from ukg.model.project import Project
from ukg.search.resolve import Indexes
from ukg.system.local import LOOPBACK

from . import (
    api,
    audit_pages,
    entity_pages,
    monitoring,
    other_pages,
    pattern_pages,
    records,
    review_pages,
    sign_in,
    table_pages,
    work_lists,
    zentity,
)
from .guard import Access, Guard
from .refusals import HANDLERS
from .site import Site

# A router listed here is guarded, described in /openapi.json, and may raise UkgError to refuse a request.
ROUTERS = [
    api.router,
    monitoring.router,
    records.router,
    review_pages.router,
    table_pages.router,
    pattern_pages.router,
    audit_pages.router,
    entity_pages.router,
    other_pages.router,
    work_lists.router,
    sign_in.router,
    zentity.router,
]


def create_app(project: Project, host: str = LOOPBACK, *, is_listening: bool = False, is_main: bool = False) -> FastAPI:
    """`host` is the address that the server binds. Any but loopback makes every request need a token.

    An app that `is_listening` on a socket can be reached by other accounts, so it asks whose each connection is.
    One that `is_main` in its program may start worker processes.
    """
    access = Access.of(project, host, is_listening)
    site = Site(project, may_start_workers=is_main)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        site.applier.start()
        yield
        await run_in_threadpool(site.applier.stop)
        await run_in_threadpool(site.follower.wait)
        await run_in_threadpool(site.workers.stop)

    # The usual documentation pages load their scripts from other hosts.
    app = FastAPI(
        title="ukg",
        version=version("ukg"),
        lifespan=lifespan,
        exception_handlers=HANDLERS,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.site, app.state.access, app.state.indexes = site, access, Indexes(project)
    app.add_middleware(Guard, access=access)
    for router in ROUTERS:
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    return app


def serve_pages(project: Project, host: str, port: int) -> None:
    """Serve until interrupted."""
    app = create_app(project, host, is_listening=True, is_main=True)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise UkgError(f"Cannot listen at {host}:{port} ({error}). Choose another with --port.") from None
    # asyncio sets this only on its own sockets. Without it, each response waits 40 ms between headers and body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # Addresses hold what people search for, so they are kept out of the log.
    config = uvicorn.Config(app, log_level="warning", access_log=False, proxy_headers=False, server_header=False)
    with listener:
        uvicorn.Server(config).run([listener])
