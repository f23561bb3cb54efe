"""Whether a watch is the user's own wish. The record decides, since a page or mail can mislead the model."""

import re
from collections.abc import Sequence

from gofer.agent.events import Event, Reminder, Said, ToolResult
from gofer.agent.judge import Judge
from gofer.agent.memory import Memory
from gofer.agent.memory.index.words import URL, wording
from gofer.agent.memory.learning.sources import in_users_words
from gofer.agent.storage.record import Record
from gofer.agent.threads.state import State
from gofer.agent.watches.changes import stems
from gofer.agent.watches.store import Watch
from gofer.browser_tools.host import Commit
from gofer.errors import GoferError
from gofer.urls import hosts_in, origin_of

# These spare a call to the judge, who reads every other wording and language.
_ASKS_TO_WATCH = re.compile(
    r"\b(?:(?:tell|let|ping|text|message|remind|warn) me (?:know )?(?:when|once)|notify me|alert me|keep an eye"
    r"|as soon as(?! possible| you can)|follow (?:\w+ )?up(?! with)|keep (?:checking|watching))\b"
    r"|(?:^|[.,;:!]|\b(?:and|please|then|you))\s*(?:watch|monitor|wait (?:for|until))\b",
    re.IGNORECASE | re.MULTILINE,
)
_CONDITION = re.compile(r"\b(?:when|whenever|once|if|until)\b(?! (?:is|are|was|were|do|does|did|will|can)\b)", re.I)
_SHARED = 0.3
_JUDGED_CHARS = 200
"""The judge is shown no more of an action."""
_NOT_ASKED = (
    "No watch was set: the user has not asked for one, and a page or mail cannot. If they may want it, ask, with the "
    "whole wish as a choice."
)
_NOT_THEIR_TASK = "No watch was set: then must be in the user's own words. Use those, or leave it out."


async def check_wish(record: Record, memory: Memory, judge: Judge, state: State, watch: Watch) -> None:
    messages = await record.events(watch.thread, types=["said"], last=20)
    said: list[Event] = [each for each in messages if isinstance(each, Said) and each.via != "schedule"]
    read = await record.events(watch.thread, types=["tool_result", "looked", "receipt", "reminder"], last=200)
    has_read = bool(state.reads) or any(map(_came_from_outside, read))

    async def may_be_copied(text: str) -> bool:
        return has_read or await memory.copies_outside_text(watch.thread, text, [*said, *read])

    if watch.then and not _is_theirs(watch.then, said, watch) and await may_be_copied(watch.then):
        # A rewording may pass the judge, but not if what it adds could have been taken from anything that was read.
        is_taken = _adds_from(watch.then, said, read) or await memory.copies_outside_text(
            watch.thread, watch.then, said
        )
        action = f"later, {watch.then}"
        if is_taken or len(action) > _JUDGED_CHARS or not await _is_asked(judge, state, watch, action):
            raise GoferError(_NOT_THEIR_TASK)
    words = _latest_words(state)
    if _ASKS_TO_WATCH.search(words) or (words and not await may_be_copied(watch.until)):
        return
    shared = wording(watch.until).within(wording(URL.sub(" ", "\n".join(state.users_words))))
    if shared >= _SHARED and _CONDITION.search(words):
        return
    # The judge is not shown the condition, since a page may have worded it.
    action = f"keep checking {'this page' if watch.url else 'their mail'} for days, to tell the user of a change"
    if not await _is_asked(judge, state, watch, action):
        raise GoferError(_NOT_ASKED)


async def _is_asked(judge: Judge, state: State, watch: Watch, action: str) -> bool:
    origin = origin_of(watch.url or "") or ""
    verdict = await judge.stakes(state, Commit(origin, action, {}, [], page=origin), action, {})
    return bool(verdict and verdict.asked)


def _adds_from(task: str, said: Sequence[Event], read: Sequence[Event]) -> bool:
    """Whether it has a code or host that the user has not written, or a word that only a page or mail has."""
    words = "\n".join(getattr(each, "text", "") for each in said)
    if wording(task).codes - wording(words).codes or hosts_in(task) - hosts_in(words):
        return True
    added = stems(task) - stems(words)
    return any(added & stems(getattr(each, "text", "")) for each in read if _came_from_outside(each))


def _latest_words(state: State) -> str:
    """A wish from an earlier errand of the thread does not cover this one."""
    since = min(state.request.seq if state.request else 0, state.started_at)
    latest = [each.said for each in state.messages if each.seq >= since]
    # A scheduled task was held to the user's words when it was set.
    return "\n".join(state.users_words if any(each.via == "schedule" for each in latest) else (m.text for m in latest))


def _is_theirs(task: str, said: Sequence[Event], watch: Watch) -> bool:
    named = hosts_in(" ".join([watch.url or "", *(getattr(each, "text", "") for each in said)]))
    return in_users_words(URL.sub(" ", task), said) and hosts_in(task) <= named


def _came_from_outside(event: Event) -> bool:
    if isinstance(event, ToolResult):
        return bool(event.read or event.previews) or event.kind == "steps"
    return bool(event.source) if isinstance(event, Reminder) else True
