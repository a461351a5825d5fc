"""Reviewers with tokens, in Chromium, behind nginx as the manual sets it up."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import pytest
from chromium import eventually, press, serving, sign_in, visitors
from playwright.sync_api import expect
from workspace import CHECKS, require

from ukg.system.local import LOOPBACK, free_port
from ukg.web import Tokens

MANUAL = Path(__file__).parents[2] / "docs" / "access.md"
NGINX = """
    daemon off; master_process off; pid nginx.pid; events {{}}
    http {{
        access_log off; {temporary}
        server {{ listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem; {block} }}
    }}
"""
HALDEN, PELLUCID = "/review?record=salesforce:a", "/review?record=salesforce:b"


@contextmanager
def running_nginx(folder, port, upstream):
    require(nginx := shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin:{CHECKS}/usr/sbin"), "nginx")
    certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    subprocess.run([*certify.split(), "-keyout", "key.pem", "-out", "cert.pem"], cwd=folder, check=True)
    [block] = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    temporary = "".join(f"{each}_temp_path {each};" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    block = block.replace("http://127.0.0.1:8000", upstream)
    (folder / "nginx.conf").write_text(NGINX.format(port=port, block=block, temporary=temporary))

    def is_listening():
        assert process.poll() is None
        with suppress(ConnectionRefusedError), socket.create_connection((LOOPBACK, port)):
            return True

    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            eventually(is_listening)
            yield
        finally:
            process.terminate()


@pytest.fixture
def open_page(browser, business, tmp_path):
    port = free_port()
    business.write({".env": f"UKG_PUBLIC_URL={(public := f'https://localhost:{port}')}"})
    Tokens(business.project).issue("The owner")
    with (
        serving(business.project) as upstream,
        running_nginx(tmp_path, port, upstream),
        visitors(browser, public) as open_page,
    ):
        yield partial(open_page, ignore_https_errors=True)


def answer(page, verdict):
    with page.expect_navigation():
        page.locator(f"button[name=answer][value={verdict}]").click()


def decisions(business):
    return sorted(business.sql("select decided_by, verdict, note from decisions"), key=str)


def test_a_link_survives_signing_in_and_leads_to_no_other_site(business, open_page):
    page = open_page(link := "/search?q=%E3%81%BF%E3%81%AA%E3%81%A8+%26&type=company#content")
    site = page.url.partition("/sign-in")[0]
    page.get_by_label("Token").fill("ukg_mistyped")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("not known")
    page.get_by_label("Token").fill(token := Tokens(business.project).issue("Ana"))
    press(page, "Enter")
    assert page.url == site + link
    [cookie] = page.context.cookies()
    assert (cookie["secure"], cookie["httpOnly"]) == (True, True)

    elsewhere = site.replace("https://localhost", LOOPBACK)  # the same proxy, under another name
    for then in (f"https://{elsewhere}/api", f"//{elsewhere}/api", f"/%5C{elsewhere}/api", f"/%09/{elsewhere}/api"):
        page.goto(f"/sign-in?then={then}")
        page.get_by_label("Token").fill(token)
        press(page, "Enter")
        assert page.url == f"{site}/review"

    Tokens(business.project).revoke("Ana")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")
    assert page.context.cookies() == []


def test_two_reviewers_answer_the_same_question_and_then_their_own(business, open_page):
    ana, ben = (sign_in(open_page(HALDEN), business.project, name) for name in ("Ana", "Bén"))
    answer(ana, "same")
    answer(ben, "different")
    expect(ben.locator("main")).to_contain_text("changed while you were looking")
    expect(ben.locator("main")).to_contain_text("Ana")
    ben.goto(PELLUCID)
    answer(ben, "different")
    eventually(lambda: len(decisions(business)) == 2 and ["salesforce:a", "zendesk:1"] in business.groups())
    assert decisions(business) == [
        {"decided_by": "Ana", "verdict": "same", "note": None},
        {"decided_by": "Bén", "verdict": "different", "note": None},
    ]


@pytest.mark.parametrize("has_scripts", [True, False])
def test_an_answer_after_the_sign_in_has_ended_says_that_it_was_not_saved(business, open_page, has_scripts):
    page = sign_in(open_page(PELLUCID, java_script_enabled=has_scripts), business.project, "Ana")
    question = page.url
    page.locator("[name=note]").fill(note := "<b>sold</b> & renamed")
    Tokens(business.project).revoke("Ana")
    answer(page, "same")
    expect(page.get_by_role("alert")).to_contain_text("was not saved")
    expect(page.locator("blockquote")).to_have_text(note)

    assert sign_in(page, business.project, "Ana").url == question
    page.locator("[name=note]").fill("again")
    answer(page, "different")
    eventually(lambda: decisions(business))
    assert decisions(business) == [{"decided_by": "Ana", "verdict": "different", "note": "again"}]


def test_an_unsent_note_is_not_shown_to_whoever_signs_in_next(business, open_page):
    page = sign_in(open_page(PELLUCID), business.project, "Ana")
    page.locator("[name=note]").fill("for my eyes")
    page.reload()
    expect(page.locator("[name=note]")).to_have_value("for my eyes")
    Tokens(business.project).revoke("Ana")
    page.reload()
    expect(sign_in(page, business.project, "Bo").locator("[name=note]")).to_have_value("")
