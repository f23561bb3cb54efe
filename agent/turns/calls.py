"""One tool call, from its arguments to its result in the record."""

import json
import logging
import time
from collections.abc import Collection, Mapping
from typing import Any, Literal

from pydantic import ValidationError

from gofer.agent.events import Noted, Notes, Reading, ToolCall, ToolResult
from gofer.agent.invalid import what_is_wrong
from gofer.agent.llm.types import Call
from gofer.agent.storage.record import Blob
from gofer.agent.threads.state import State
from gofer.agent.threads.thread import Thread
from gofer.agent.tool import Context, Result, Tool
from gofer.agent.turns.consent import voided
from gofer.errors import GoferError
from gofer.text import clip, digest, one_line, storable, words

log = logging.getLogger(__name__)


async def run_call(
    thread: Thread,
    tools: Mapping[str, Tool[Any]],
    context: Context,
    call: Call,
    in_prompt: Collection[str] = (),
    by: Literal["model", "gofer", "mcp"] = "model",
) -> ToolResult:
    """`in_prompt` has the digests of what the caller can see whole; reading one of those again gives a receipt."""
    await thread.home.vault.refresh()
    arguments = call.arguments if isinstance(call.arguments, dict) else {"not_json": clip(call.arguments, 300)}
    kind = tools[call.name].kind if call.name in tools else "other"
    announced = ToolCall(name=storable(call.name), arguments=arguments, by=by, kind=kind)
    await thread.emit(announced, *_noted(thread.state, arguments.get("notes")))
    started = time.monotonic() - context.user.waited_s
    result = await _result_of(tools, context, call)
    ms = round((time.monotonic() - context.user.waited_s - started) * 1000)
    event, blobs = recorded(thread, announced, result, ms, in_prompt, context.outside)
    await thread.emit(*voided(thread.state), event, blobs=blobs)
    return event


async def _result_of(tools: Mapping[str, Tool[Any]], context: Context, call: Call) -> Result:
    if not (tool := tools.get(call.name)):
        return Result(f"There is no tool named {call.name[:60]!r}. Tools: {', '.join(tools)}.", ok=False, cause="model")
    if isinstance(call.arguments, str):
        return Result("The arguments are not a valid JSON object; nothing was run.", ok=False, cause="model")
    given = {
        name: value for name, value in call.arguments.items() if name not in ("notes", "answer") and value is not None
    }
    try:
        arguments = tool.arguments.model_validate(given)
    except ValidationError as invalid:
        faults = "; ".join(
            f"{'.'.join(map(str, error['loc']))} {what_is_wrong(error)}" for error in invalid.errors()[:4]
        )
        return Result(f"Wrong arguments; nothing was run. {faults}", ok=False, cause="model")
    try:
        return await tool.run(context, arguments)
    except GoferError as error:
        if error.cause == "storage":
            raise
        return Result(str(error), ok=False, cause=error.cause)
    except Exception as error:
        log.exception("The tool %s failed", tool.name)
        return Result(f"A fault in Gofer: {one_line(repr(error), 300)}", ok=False, cause="gofer")


def recorded(
    thread: Thread, call: ToolCall, result: Result, ms: int, in_prompt: Collection[str], outside: bool
) -> tuple[ToolResult, list[Blob]]:
    """Masks the parts before the record does, since the offset and the digest depend on the masked text."""

    def mask(text: str) -> str:
        return thread.home.vault.mask_all(storable(text))

    text, reading, reread = mask(result.text), None, False
    pictures = [Blob(picture) for picture in result.pictures]
    gist = controls = None
    passed = {mask(page.key): (page, Blob(mask(page.gist).encode())) for page in result.passed if page.gist}
    if read := result.read:
        key, title, body = mask(read.key), mask(read.title), mask(read.text)
        mark = digest(key, body)
        gist = None if read.gist is None else Blob(mask(read.gist).encode())
        if outside and read.controls:
            controls = Blob(json.dumps([vars(each) for each in read.controls if each.ref]).encode())
        # After an action the page always follows its report, so that the two are read together.
        if reread := mark in in_prompt and not (read.url and text) and not pictures:
            body = f"Already read: {one_line(title, 100)} is unchanged and stands in this prompt."
        head = f"{text}\n\n" if text else ""
        text = head + body
        reading = Reading(
            key=key,
            title=title,
            start=len(text) if reread else len(head),
            digest=mark,
            url=read.url and mask(read.url),
            gist=gist.hash if gist else None,
            controls=controls.hash if controls else None,
        )
    event = ToolResult(
        name=call.name,
        kind=call.kind,
        ok=result.ok,
        text=text,
        ms=ms,
        cause=result.cause,
        read=reading,
        reread=reread,
        pictures=[picture.hash for picture in pictures],
        previews={mask(file): mask(preview) for file, preview in result.previews.items()},
        origins=result.origins,
        passed=[
            Reading(
                key=key, title=mask(page.title), start=0, digest=digest(key, blob.hash), url=page.url, gist=blob.hash
            )
            for key, (page, blob) in passed.items()
        ],
    )
    return event, [*pictures, *filter(None, [gist, controls]), *(blob for _, blob in passed.values())]


def _noted(state: State, written: object) -> list[Noted]:
    """Notes in any shape that a model comes up with. They never fail the call."""
    if not written:
        return []
    fields = written if isinstance(written, dict) else {"facts": written}
    goal, upcoming = (" ".join(_lines(fields.get(name))) or None for name in ("goal", "next"))
    by_source: dict[int, list[str]] = {}
    for fact in _lines(fields.get("facts")):
        by_source.setdefault(_source_of(state, fact), []).append(fact)
    noted = [Noted(notes=Notes(facts=facts), source=source) for source, facts in by_source.items()]
    rest = Notes(goal=goal, decisions=_lines(fields.get("decisions")), next=upcoming)
    return noted + ([Noted(notes=rest, source=state.seq)] if rest != Notes() else [])


def _lines(value: object) -> list[str]:
    if isinstance(value, dict):
        return [f"{name}: {' '.join(_lines(part))}" for name, part in value.items()]
    if isinstance(value, list):
        return [one_line("; ".join(_lines(part)), 1000) for part in value[:50] if part]
    return [] if value is None else [one_line(str(value), 1000)]


def _source_of(state: State, fact: str) -> int:
    """The read or message that shares the most words with the fact, else the last result.

    A message must hold most of the fact: the model's own idea must not pass for the user's.
    """
    wanted = words(fact)
    read = [(len(wanted & each.words), each.seq) for each in state.reads.values()]
    said = [(len(wanted & words(message.said.text)), message.said.seq) for message in state.messages[-10:]]
    last = next((exchange.result.seq for exchange in reversed(state.exchanges) if exchange.result), state.seq)
    return max([(0, last), *read, *(each for each in said if each[0] > len(wanted) * 0.6)])[1]
