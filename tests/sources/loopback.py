"""An HTTP server on loopback, with a clock and faults that tests control."""

import json
import threading
from dataclasses import dataclass, field
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit


class FakeClock:
    def __init__(self):
        self.time, self.sleeps = 1_800_000_000.0, []

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.sleeps.append(seconds)
        self.time += seconds


@dataclass
class Call:
    method: str
    path: str
    query: dict
    body: bytes
    authorization: str
    target: str  # the path and query as they were sent
    headers: object = None

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))


@dataclass
class Reply:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    is_cut: bool = False  # the connection closes half-way through the body


class Loopback:
    secret, path = "hunter2-client-secret", ""

    def __init__(self, clock):
        self.clock, self.calls, self.faults, self.tokens, self.issued = clock, [], [], set(), []

    def answer(self, call):
        raise NotImplementedError

    def on(self, path, fault, *, after=0, times=1):
        """Give `fault` in place of some replies. A function may change the true reply, or only act."""
        self.faults.append({"path": path, "fault": fault, "after": after, "times": times})

    def new_token(self):
        self.issued.append(f"token-{len(self.issued)}-x9f3k")
        self.tokens.add(self.issued[-1])
        return self.issued[-1]

    def expire_tokens(self, reply=None):
        self.tokens.clear()
        return reply

    def count(self, path):
        return sum(path in call.path for call in self.calls)

    def _reply(self, call):
        self.calls.append(call)
        for rule in self.faults:
            if rule["path"] in call.path and rule["times"]:
                rule["after"] -= 1
                if rule["after"] < 0:
                    rule["times"] -= 1
                    return rule["fault"](self.answer(call)) if callable(rule["fault"]) else rule["fault"]
        return self.answer(call)

    def __enter__(self):
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                authorization = self.headers.get("Authorization", "")
                reply = server._reply(
                    Call(
                        self.command, url.path, dict(parse_qsl(url.query)), sent, authorization, self.path, self.headers
                    )
                )
                if reply is None:  # it hangs up
                    return
                body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
                self.send_response_only(reply.status)
                usual = {"Date": formatdate(server.clock.time, usegmt=True), "Content-Length": len(body)}
                for name, value in (usual | reply.headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body[: len(body) // 2] if reply.is_cut else body)

            do_POST = do_PUT = do_PATCH = do_GET

        self._server = HTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}{self.path}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()


def cut(reply):
    reply.is_cut = True
    return reply
