"""Threads as things that the user keeps: open, search, rename, export and delete."""

import json
import re
import unicodedata
from collections.abc import AsyncIterator, Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from gofer.agent import events as e
from gofer.agent.formats.words import fold
from gofer.agent.storage.files import plain_name
from gofer.agent.storage.home import Home
from gofer.agent.storage.threads import ThreadInfo
from gofer.server.routes.dependencies import (
    EngineDep,
    HomeDep,
    Seq,
    ThreadId,
)
from gofer.server.routes.files import attachment_header, missing
from gofer.server.routes.transcript import transcript
from gofer.text import clip, in_strings, one_line

router = APIRouter(prefix="/api")

_RESULT_CHARS = 300
# Long values of an event that the timeline has no use for.
_BULKY = {"prompt", "read", "previews", "pictures", "notes", "origins", "passed"}


class Title(BaseModel):
    title: str = Field(pattern=r"\S")


def _summary(info: ThreadInfo) -> dict[str, Any]:
    return {"id": info.id, "title": info.title, "sealed": info.sealed, "usd": info.usd, "updated_at": info.updated_at}


@router.get("/threads/{thread}")
async def one_thread(engine: EngineDep, home: HomeDep, thread: ThreadId) -> dict[str, Any]:
    """A thread's title, seal and cost, and in `doubt` a warning if it sent something that is not confirmed."""
    return _summary(await home.threads.get(thread) or ThreadInfo(thread)) | {"doubt": await engine.doubt_in(thread)}


@router.patch("/threads/{thread}", status_code=204)
async def rename(engine: EngineDep, home: HomeDep, thread: ThreadId, given: Title) -> None:
    """Renames a thread."""
    await home.threads.rename(thread, given.title)
    engine.frames.send(thread, {"type": "renamed"})


@router.delete("/threads/{thread}", status_code=204)
async def delete(engine: EngineDep, thread: ThreadId) -> None:
    """Deletes a thread and all that came of it."""
    await engine.delete(thread)


@router.get("/threads/{thread}/timeline")
async def timeline(
    home: HomeDep,
    thread: ThreadId,
    after: Seq = 0,
    before: Seq = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 200,
) -> list[dict[str, Any]]:
    """The last `limit` events in the range, without the pages and mails that tools read."""
    events = await home.record.events(thread, after=after, before=before or None, last=limit)
    return [
        event.model_dump(exclude=_BULKY)
        | ({"text": clip(event.text, _RESULT_CHARS)} if isinstance(event, e.ToolResult | e.Looked) else {})
        for event in events
    ]


@router.get("/search")
async def search(home: HomeDep, q: Annotated[str, Query(max_length=200)]) -> list[dict[str, Any]]:
    """Threads that have all the words in their title or in one message, answer or receipt; the latest first."""
    words = unicodedata.normalize("NFC", q).replace("\0", " ").split()
    if not words:
        return []
    return [_summary(info) | {"passage": _around(text, words[0])} for info, text in await home.threads.search(words)]


def _around(text: str, word: str) -> str:
    runs = (run for run in re.finditer(r"\S+", text) if fold(word) in fold(run[0]))
    found = re.search(re.escape(word), text, re.IGNORECASE) or next(runs, None)
    start = max(0, found.start() - 15) if found else 0
    return ("…" if start else "") + one_line(text[start:], 120)


@router.get("/threads/{thread}/export")
async def export(home: HomeDep, thread: ThreadId, form: Literal["md", "jsonl"] = "md") -> Response:
    """The conversation as Markdown, or the whole record with one event to a line. Passwords are masked in both."""
    if not (info := await home.threads.get(thread)) or not info.updated_at:
        return missing("There is no such thread.")
    lines = _record_lines(home, thread) if form == "jsonl" else transcript(home, thread, info.title)
    return StreamingResponse(
        lines,
        media_type="application/x-ndjson" if form == "jsonl" else "text/markdown",
        headers=attachment_header(f"{_file_name((await home.record.export_mask(thread))(info.title))}.{form}")
        | {"Cache-Control": "no-store"},
    )


def _file_name(title: str) -> str:
    return plain_name(" ".join(re.sub(r'[<>:"/\\|?*.]', " ", title).split())[:60] or "Gofer thread")


async def _record_lines(home: Home, thread: str) -> AsyncIterator[str]:
    mask = await home.record.export_mask(thread)
    async for event in home.record.replay(thread):
        yield json.dumps(_masked(event, mask), ensure_ascii=False) + "\n"


def _masked(event: e.Event, mask: Callable[[str], str]) -> dict[str, Any]:
    fields = event.model_dump()
    masked: dict[str, Any] = in_strings(fields, mask)
    return masked | {name: fields[name] for name in ("type", *e.Stamped.model_fields)}
