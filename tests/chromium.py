"""One Chromium for each worker, and real servers for it to visit.

def test_something(open_page):  # on the `business` project
    page = open_page("/review", viewport=PHONE)

with serving(workspace.project) as address, visitors(browser, address) as open_page:  # on any other
    ...
"""

import asyncio
import shutil
import socket
import threading
import time
from contextlib import contextmanager

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright
from workspace import require

from ukg.web import Tokens, create_app

# Without these, Chromium calls its maker's hosts by itself.
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PHONE, LAPTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 800}
PATIENCE_SECONDS = 60
expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@pytest.fixture(scope="session")
def chromium():
    require(program := shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    with sync_playwright() as playwright:
        launched, loop = playwright.chromium.launch(executable_path=program, args=QUIET), asyncio.get_running_loop()
        yield launched, loop
        asyncio._set_running_loop(loop)


@pytest.fixture(scope="module")
def browser(chromium):
    """Playwright leaves its event loop marked as running, which would break `asyncio.run` in later files."""
    launched, loop = chromium
    asyncio._set_running_loop(loop)
    yield launched
    asyncio._set_running_loop(None)


@contextmanager
def serving(project):
    """Gives the address of the project's pages."""
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(create_app(project, is_listening=True), log_level="warning", proxy_headers=False)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()


@contextmanager
def visitors(browser, address):
    """Opens pages, each as a new visitor. Script errors, blocked content and requests to other hosts fail the test."""
    contexts, faults = [], []

    def open_page(path, **options):
        contexts.append(browser.new_context(base_url=address, **{"viewport": LAPTOP} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.goto(path)
        return page

    try:
        yield open_page
    finally:
        for context in contexts:
            context.close()
    assert faults == []


@pytest.fixture
def open_page(browser, business):
    with serving(business.project) as address, visitors(browser, address) as open_page:
        yield open_page


def press(page, key):
    """A key that leads to another page. A question takes no answer in its first moment."""
    page.wait_for_load_state()
    page.locator("[aria-disabled]").first.wait_for(state="detached")
    with page.expect_navigation():
        page.keyboard.press(key)


def sign_in(page, project, name, **kind):
    """On the sign-in page, with a new token."""
    page.get_by_label("Token").fill(Tokens(project).issue(name, **kind))
    press(page, "Enter")
    return page


def eventually(holds):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.2)
