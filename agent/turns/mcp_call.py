"""A tool call of an MCP client. If the tab of its last call is gone, the page is restored first."""

import json
from collections.abc import Mapping
from typing import Any

from gofer.agent.events import ToolResult
from gofer.agent.llm.types import Call
from gofer.agent.storage.record import Record
from gofer.agent.threads.state import State
from gofer.agent.threads.thread import Thread
from gofer.agent.tool import Context, Tool, User
from gofer.agent.turns.calls import run_call
from gofer.agent.turns.services import OpenPages
from gofer.browser_tools.host import PageControl
from gofer.browser_tools.snapshot.refs import ref_in

_ON_THE_PAGE = ("steps", "page")


async def run_outside_call(
    thread: Thread, tools: Mapping[str, Tool[Any]], pages: OpenPages, user: User, call: Call
) -> None:
    home, state = thread.home, thread.state
    context = Context(thread.id, thread.files, await home.zone(), user, sees=True, outside=True, own_steps=True)
    steps = _steps_of(call)
    if call.name in tools and tools[call.name].kind in _ON_THE_PAGE and state.url and not pages.is_open(thread.id):
        await pages.restore(thread.id, state)
        if not (steps and steps[0].get("do") == "goto"):
            seen = await _controls_seen(home.record, state)
            entered = [step.model_dump(exclude_defaults=True) for step in state.entered.values()]
            again = Call("act", {"steps": entered}) if entered else Call("look", {})
            now = await _controls(home.record, await run_call(thread, tools, context, again, by="gofer"))
            if steps and isinstance(call.arguments, dict):
                call = Call(call.name, call.arguments | {"steps": [_retargeted(step, seen, now) for step in steps]})
    await run_call(thread, tools, context, call, by="mcp")


def _steps_of(call: Call) -> list[dict[str, Any]]:
    steps = call.arguments.get("steps") if call.name == "act" and isinstance(call.arguments, dict) else None
    return steps if isinstance(steps, list) and all(isinstance(step, dict) for step in steps) else []


async def _controls_seen(record: Record, state: State) -> dict[int | None, PageControl]:
    """By ref, the controls of the last pages that the client was shown."""
    shown = [each for each in state.exchanges if each.call.kind in _ON_THE_PAGE and each.call.by == "mcp"]
    return {control.ref: control for each in shown[-3:] for control in await _controls(record, each.result)}


async def _controls(record: Record, result: ToolResult | None) -> list[PageControl]:
    stored = result and result.read and result.read.controls and await record.blob(result.read.controls)
    return [PageControl(**fields) for fields in json.loads(stored or "[]")]


def _retargeted(step: dict[str, Any], seen: Mapping[int | None, PageControl], now: list[PageControl]) -> dict[str, Any]:
    """Refs ended with the tab. An old one now means the control in the same place, else the field of that name."""
    if (number := ref_in(str(step.get("target") or ""))) is None:
        return step
    target = "@0"  # No control has this ref, whereas the old number may by now be another's.
    if old := seen.get(number):
        by_name = old.name if old.is_field and old.name else target
        target = next((f"@{control.ref}" for control in now if control.place == old.place), by_name)
    return step | {"target": target}
