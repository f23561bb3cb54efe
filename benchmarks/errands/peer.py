"""Runs errands through Playwright MCP, in the loop that an MCP client has: each round is sent the whole transcript.

The peer has no vault, so the password is in the user's words. Nothing asks for approval.
"""

import asyncio
import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.errands.errand import Application, Errand, Json, Site
from benchmarks.errands.players import Player, prompt_of
from benchmarks.errands.running import checks_of, expected_of, words_of
from benchmarks.peers import playwright_mcp
from tests.support.model import Call

INSTRUCTIONS = (
    "You run errands in a real browser for a user who is on their phone. Rounds are slow, so use as few as you can: "
    "several calls in one reply run in order. A reply without a call is your final answer."
)
MOST_ROUNDS = 30
_SAVED_SNAPSHOT = re.compile(r"- \[Snapshot\]\((.+?)\)")


def suits(errand: Errand) -> bool:
    """The peer has no cards to refuse, and no mailbox, watches, routines or stored cards."""
    needs_more = errand.user_refuses or errand.awaited or errand.rounds or errand.after or "{{" in repr(errand.steps)
    return bool(errand.steps) and not needs_more


@contextmanager
def runner(application: Application, site: Site, actor: Player) -> Iterator[Callable[[Errand], Json]]:
    """One browser for an application's errands, so that it stays signed in as Gofer's does."""
    with asyncio.Runner() as loop:
        opened = playwright_mcp()
        tool = loop.run(opened.__aenter__())
        try:
            yield lambda errand: loop.run(_run(tool, application, site, errand, actor))
        finally:
            loop.run(opened.__aexit__(None, None, None))


async def _run(tool, application: Application, site: Site, errand: Errand, actor: Player) -> Json:
    errand.prepare(site)
    words = words_of(application, site, errand) + f"\nMy password is {site.password}" * bool(site.password)
    for name, content in errand.files.items():
        (path := Path(tool.folder, name)).write_bytes(content)
        words += f"\nAttached: {path}"
    messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": words}]
    before, started, calls, events, seen = site.data(), time.monotonic(), [], [], 2
    while len(calls) < MOST_ROUNDS:
        size = len(json.dumps([tool.offers, None])) + len(prompt_of({"messages": messages}))
        # The player remembers the earlier rounds, so it is not shown them again. They are counted all the same.
        reply = await asyncio.to_thread(actor, {"tools": tool.offers, "messages": [*messages[:2], *messages[seen:]]})
        calls.append({"role": "acting", "characters": size, "prompt": "", "reply": repr(reply)})
        if not (asked := [piece for piece in reply if isinstance(piece, Call)]):
            events.append({"type": "answer", "text": " ".join(reply)})
            break
        messages.append({"role": "assistant", "tool_calls": [{"function": vars(each)} for each in asked]})
        seen = len(messages)
        for each in asked:
            text = await _result(tool, each)
            messages.append({"role": "tool", "content": text})
            events.append({"type": "tool_result", "text": text})
    await asyncio.sleep(application.quiet_s)
    record = {
        "name": errand.name,
        "application": application.name,
        "words": words,
        "expected": expected_of(errand) | {"final": None},
        "checks": checks_of(errand, site) | {"changed": site.data() != before},
        "checks_at_cards": {},
        "seconds": round(time.monotonic() - started, 1),
        "events": [*events, {"type": "turn_ended", "outcome": "done", "filed": None, "text": ""}],
        "calls": calls,
    }
    await tool("browser_navigate", url="about:blank")
    return record


async def _result(tool, call: Call) -> str:
    """The peer saves an action's snapshot to a file. It is put in the result, which spares a round for reading it."""
    try:
        text = await tool(call.name, **json.loads(call.arguments))
    except AssertionError as error:
        text = str(error)
    return _SAVED_SNAPSHOT.sub(lambda link: Path(tool.folder, link[1]).read_text(), text)
