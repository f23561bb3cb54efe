"""A tool call of an outside client. Its last call may have been served by a process that is gone, with its tab."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import takewhile
from typing import Any

from gofer.agent.events import Stepped
from gofer.agent.llm.types import Call
from gofer.agent.threads.state import State
from gofer.agent.threads.thread import Thread
from gofer.agent.tool import Context, Tool, User
from gofer.agent.turns.calls import run_call
from gofer.agent.turns.services import OpenPages
from gofer.browser_tools.snapshot.refs import ref_in

_ON_THE_PAGE = ("steps", "page")
_CONTROL = re.compile(r'(?<!\\)\[@(\d+) [^"\]]*(?:"((?:[^"\\]|\\.)*)")?')


async def run_outside_call(
    thread: Thread, tools: Mapping[str, Tool[Any]], pages: OpenPages, user: User, call: Call
) -> None:
    home, state = thread.home, thread.state
    context = Context(thread.id, thread.files, await home.zone(), user, sees=True, outside=True)
    steps = _steps_of(call)
    if call.name in tools and tools[call.name].kind in _ON_THE_PAGE and state.url and not pages.is_open(thread.id):
        await pages.restore(thread.id, state)
        if not (steps and steps[0].get("do") == "goto"):
            seen, entered = _pages_seen(state), _entered(state)
            again = Call("act", {"steps": entered}) if entered else Call("look", {})
            page = (await run_call(thread, tools, context, again, by="gofer")).text
            if steps and isinstance(call.arguments, dict):
                call = Call(call.name, call.arguments | {"steps": [_retargeted(step, seen, page) for step in steps]})
    await run_call(thread, tools, context, call, by="mcp")


def _steps_of(call: Call) -> list[dict[str, Any]]:
    steps = call.arguments.get("steps") if call.name == "act" and isinstance(call.arguments, dict) else None
    return steps if isinstance(steps, list) and all(isinstance(step, dict) for step in steps) else []


def _entered(state: State) -> list[dict[str, Any]]:
    """What was put into the page's fields since anything was last done that may have sent or cleared them."""

    def keeps_fields(stepped: Stepped) -> bool:
        harmless = stepped.step.do in ("fill", "upload", "wait", "hover", "scroll") or not stepped.ok
        return harmless and stepped.url == state.url and stepped.seq > sent_at

    sent_at = state.sent[-1].sending.seq if state.sent else 0
    done = [stepped for exchange in state.exchanges for stepped in exchange.steps]
    since = list(takewhile(keeps_fields, reversed(done)))
    entries = [each.step for each in since if each.ok and each.step.do in ("fill", "upload")]
    # The record has only the mask of a typed password. Of equal steps the last counts.
    distinct = dict.fromkeys(step for step in entries if "[password]" not in (step.value or ""))
    return [step.model_dump(exclude_defaults=True) for step in reversed(distinct)]


def _pages_seen(state: State) -> list[str]:
    """What the client was shown of the page, the latest first."""
    shown = [each for each in reversed(state.exchanges) if each.call.kind in _ON_THE_PAGE and each.call.by == "mcp"]
    return [each.result.text[each.result.read.start :] for each in shown[:3] if each.result and each.result.read]


def _retargeted(step: dict[str, Any], seen: list[str], page: str) -> dict[str, Any]:
    """Refs died with the tab. One now means the control that stands on the same line, else its control's name."""
    if (number := ref_in(str(step.get("target") or ""))) is None:
        return step
    now = {place: ref for ref, (place, _) in _controls(page).items()}
    for text in seen:
        if known := _controls(text).get(number):
            place, name = known
            return step | {"target": f"@{now[place]}" if place in now else name or "@0"}
    return step | {"target": "@0"}  # No control has this ref, whereas the old number may by now be another's.


def _controls(page: str) -> dict[int, tuple[tuple[str, int], str]]:
    """By ref: its line and how many controls stood on such lines before it, and its name."""
    found, before = {}, Counter[str]()
    for line in page.splitlines():
        plain = re.sub(r"@\d+", "", line)
        for control in _CONTROL.finditer(line):
            found[int(control[1])] = (plain, before[plain]), re.sub(r"\\(.)", r"\1", control[2] or "")
            before[plain] += 1
    return found
