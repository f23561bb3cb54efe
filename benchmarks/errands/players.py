"""The model that Gofer calls. It hands acting calls to one player and judging calls to another, and keeps them."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2

from benchmarks.errands.errand import Json
from tests.support.model import Call, ScriptedModel
from tests.support.outside import shared

Reply = list[str | Call]
Player = Callable[[Json], Reply]
"""Answers a Chat Completions request."""

JUDGING_TOOLS = ("stakes", "outcome", "admit", "holds")
RELAY_WAIT_S = 1800


def silent(request: Json) -> Reply:
    return ["No verdict."]


@contextmanager
def relay(folder: Path) -> Iterator[Player]:
    """Whoever answers the relay in `folder`. The file `status` there tells them when to stop."""

    def play(request: Json) -> Reply:
        whole = request | {"stream": False}
        response = httpx2.post(f"{url}/chat/completions", json=whole, timeout=RELAY_WAIT_S, trust_env=False)
        message = response.raise_for_status().json()["choices"][0]["message"]
        calls = [Call(**each["function"]) for each in message.get("tool_calls", [])]
        return [message["content"], *calls] if message["content"] else calls

    command = [sys.executable, "-B", shared("tools/relay.py"), "serve", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            (folder / "status").write_text("running\n")
            yield play
        finally:
            process.terminate()
            (folder / "status").write_text("finished\n")


class Model(ScriptedModel):
    def __init__(self) -> None:
        super().__init__(script=None)
        self.begin(silent, silent)

    def begin(self, actor: Player, judge: Player) -> list[Json]:
        """Starts an errand. The result grows with its calls."""
        self._players, self._calls = {"acting": actor, "judging": judge}, []
        self.background: list[str] = []
        return self._calls

    def reply_to(self, request: Json) -> Reply:
        tools = tools_of(request)
        judging = len(tools) == 1 and tools[0] in JUDGING_TOOLS
        if not judging and "act" not in tools:
            self.background.append(prompt_of(request))
            return ["[]"]  # Memory's background calls.
        role, prompt = "judging" if judging else "acting", prompt_of(request)
        schemas = json.dumps([request.get("tools"), request.get("response_format")])
        call = {"role": role, "characters": len(schemas) + len(prompt), "prompt": prompt, "reply": None}
        self._calls.append(call)
        reply = self._players[role](request)
        call["reply"] = [vars(piece) if isinstance(piece, Call) else piece for piece in reply]
        return reply


def tools_of(request: Json) -> list[str]:
    return [tool["function"]["name"] for tool in request.get("tools") or []]


def prompt_of(request: Json) -> str:
    return "\n".join(map(text_of, request["messages"]))


def text_of(message: Json) -> str:
    """Without pictures."""
    content = message.get("content") or ""
    parts = [content] if isinstance(content, str) else [part["text"] for part in content if "text" in part]
    calls = [json.dumps(call["function"], ensure_ascii=False) for call in message.get("tool_calls") or []]
    return "\n".join(parts + calls)
