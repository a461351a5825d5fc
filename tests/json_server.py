"""A server on loopback that takes JSON posts, and imitations of Slack's webhook and a model's API on it."""

import json

from sources.loopback import FakeClock, Loopback, Reply


class JsonServer(Loopback):
    """`faults` are given first, in turn: a status, or (status, body, headers), or None to hang up."""

    def __init__(self):
        super().__init__(FakeClock())

    def _reply(self, call):
        self.calls.append(sent := json.loads(call.body))
        if (reply := self.faults.pop(0) if self.faults else self.answer(call.path, call.headers, sent)) is None:
            return None
        status, body, headers = (reply, "", {"Retry-After": "0"}) if isinstance(reply, int) else reply
        return Reply(body.encode() if isinstance(body, str) else body, status, headers)


class Webhook(JsonServer):
    path = "/services/T0/B0/s3cr3t"

    def __init__(self):
        super().__init__()
        self._texts = []

    def answer(self, path, headers, sent):
        if path != self.path:
            return 404, "channel_not_found", {}
        if list(sent) != ["text"] or headers["Content-Type"] != "application/json":
            return 400, "invalid_payload", {}
        self._texts.append(sent["text"])
        return 200, "ok", {}

    def take(self):
        texts, self._texts = self._texts, []
        return texts


class ModelServer(JsonServer):
    """It gives its `replies` in turn, and then `different`. A reply may be a function, to act during the call."""

    path, key = "/v1", "sk-test-k3y"

    def __init__(self):
        super().__init__()
        self.replies = []

    def answer(self, path, headers, sent):
        if path != "/v1/chat/completions":
            return 404, {"error": {"message": "Unknown URL"}}, {}
        if headers["Authorization"] != f"Bearer {self.key}":
            return 401, {"error": {"message": f"Incorrect API key: {headers['Authorization']}"}}, {}
        reply = self.replies.pop(0) if self.replies else verdict("different", "Nothing agrees.")
        message = {"role": "assistant", "content": reply() if callable(reply) else reply}
        return 200, {"object": "chat.completion", "choices": [{"index": 0, "message": message}]}, {}

    @property
    def asked(self):
        return [json.loads(call["messages"][-1]["content"]) for call in self.calls]


def verdict(word, reason):
    return json.dumps({"verdict": word, "reason": reason})
