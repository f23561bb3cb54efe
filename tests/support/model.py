"""A scripted model behind the real Chat Completions wire."""

import json
import threading
from dataclasses import dataclass, field

from tests.support.http import LocalServer, QuietHandler


@dataclass
class Call:
    name: str
    arguments: dict | str


@dataclass
class Refusal:
    """An HTTP error in place of a reply."""

    status: int
    error: dict
    headers: dict = field(default_factory=dict)


class Cut:
    """Ends the stream where it stands, with no finish reason."""


def call(tool, /, **arguments):
    return Call(tool, arguments)


def act(*steps, **arguments):
    """Each step is a dict, or (do, target, value) with what is not needed left off. `goto` takes its URL second."""

    def spelled(step):
        if isinstance(step, dict):
            return step
        names = ("do", "value") if step[0] in ("goto", "wait", "dialog", "profile") else ("do", "target", "value")
        return {name: part for name, part in zip(names, step, strict=False) if part is not None}

    return call("act", steps=[spelled(step) for step in steps], **arguments)


def in_order(*replies):
    """A script that gives these replies one after another, then the last for ever. A function is given the prompt."""
    left = list(replies)

    def script(prompt):
        reply = left.pop(0) if len(left) > 1 else left[0]
        return reply(prompt) if callable(reply) else reply

    return script


class Prompt(str):
    """All the text of a request. `.request` is the request itself."""

    request: dict

    @property
    def last_result(self):
        return next((_text(m) for m in reversed(self.request["messages"]) if m["role"] == "tool"), "")

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.request.get("tools") or []]

    @property
    def acting(self):
        return len(self.tools) > 1


class ScriptedModel(LocalServer):
    """`script(prompt)` gives text, a Call, a Refusal, or a list or generator of pieces to stream.

    Calls that offer no tools (memory's, and the trial of `gofer setup`) go to `background` instead.
    A judging call goes to the function of the prompt that `verdicts` has under its tool's name, which gives the
    tool's arguments or any other reply. Without one, it gets no verdict.
    """

    def __init__(self, script, background=lambda prompt: "[]", answers_as=None, verdicts=None):
        super().__init__(_Handler)
        self.url += "/v1"
        self.script, self.background, self.answers_as = script, background, answers_as
        self.prompts, self.background_prompts, self.keys = [], [], []
        self.verdicts, self.judging_prompts = verdicts or {}, []
        self._asked = threading.Condition()

    def asked(self, count):
        """Wait for the acting call with this number, from 1, and return its prompt."""
        with self._asked:
            assert self._asked.wait_for(lambda: len(self.prompts) >= count, 120), f"call {count} never came"
        return self.prompts[count - 1]

    def reply_to(self, request):
        prompt = Prompt("\n".join(_text(message) for message in request["messages"]))
        prompt.request = request
        if len(prompt.tools) == 1:
            self.judging_prompts.append(prompt)
            verdict = self.verdicts.get(prompt.tools[0], lambda _: "No idea.")(prompt)
            return Call(prompt.tools[0], verdict) if isinstance(verdict, dict) else verdict
        with self._asked:
            (self.prompts if prompt.acting else self.background_prompts).append(prompt)
            self._asked.notify_all()
        return (self.script if prompt.acting else self.background)(prompt)


def _text(message):
    content = message.get("content") or ""
    parts = [content] if isinstance(content, str) else [part.get("text", "[picture]") for part in content]
    calls = [f"{c['function']['name']} {c['function']['arguments']}" for c in message.get("tool_calls") or []]
    return "\n".join(parts + calls)


class _Handler(QuietHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        model = self.server
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if len(body) < int(self.headers["Content-Length"]):
            return  # The caller was stopped or killed.
        request = json.loads(body)
        model.keys.append(self.headers.get("Authorization"))
        reply = model.reply_to(request)
        try:
            if isinstance(reply, Refusal):
                self._head(reply.status, "application/json", reply.headers)
                self.wfile.write(json.dumps({"error": reply.error}).encode())
            else:
                self._stream(request, [reply] if isinstance(reply, str | Call) else reply)
        except ConnectionError:
            pass  # Stop closes the stream.

    def _stream(self, request, pieces):
        def send(**chunk):
            name = self.server.answers_as or request["model"]
            head = {"id": "scripted", "object": "chat.completion.chunk", "created": 1_800_000_000, "model": name}
            self.wfile.write(f"data: {json.dumps(head | chunk)}\n\n".encode())

        self._head(200, "text/event-stream", {})
        calls = 0
        for piece in pieces:
            if isinstance(piece, Cut):
                return
            delta = {"role": "assistant", "content": piece}
            if isinstance(piece, Call):
                written = piece.arguments if isinstance(piece.arguments, str) else json.dumps(piece.arguments)
                function = {"name": piece.name, "arguments": written}
                delta = {"tool_calls": [{"index": calls, "id": f"c{calls}", "type": "function", "function": function}]}
                calls += 1
            send(choices=[{"index": 0, "delta": delta}])
        send(choices=[{"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}])
        sent = len(json.dumps(request)) // 4
        send(choices=[], usage={"prompt_tokens": sent, "completion_tokens": 20, "total_tokens": sent + 20})
        self.wfile.write(b"data: [DONE]\n\n")

    def _head(self, status, media_type, headers):
        self.send_response(status)
        for name, value in {"Content-Type": media_type, **headers}.items():
            self.send_header(name, value)
        self.end_headers()
