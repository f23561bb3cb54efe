"""Threads as things that the user keeps: open, search, rename, export and delete."""

import json
import re
import unicodedata
from collections.abc import AsyncIterator, Callable
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from gofer.agent import events as e
from gofer.agent.storage.home import Home
from gofer.server.routes.dependencies import Running, Seq, ThreadId
from gofer.server.routes.files import attachment_header, missing
from gofer.text import clip, in_strings, one_line, storable

router = APIRouter(prefix="/api")

_RESULT_CHARS = 300
_HITS = 50
# Long values of an event that the timeline has no use for.
_BULKY = {"prompt", "read", "previews", "pictures", "notes"}
# Begins the id of the message that the app sends when the user hands the page back.
HAND_BACK = "hand-back-"


class Title(BaseModel):
    title: str = Field(pattern=r"\S")


async def summary(home: Home, thread: str) -> dict[str, Any]:
    """A thread that has no message yet has an empty one."""
    rows = await home.database.rows("SELECT title, sealed, usd, updated_at FROM threads WHERE id = ?", [thread])
    title, sealed, usd, updated_at = rows[0] if rows else ("", False, 0, "")
    title = home.vault.mask_all(title)
    return {"id": thread, "title": title, "sealed": bool(sealed), "usd": usd, "updated_at": updated_at}


@router.get("/threads/{thread}")
async def one_thread(engine: Running, thread: ThreadId) -> dict[str, Any]:
    return await summary(engine.home, thread)


@router.patch("/threads/{thread}", status_code=204)
async def rename(engine: Running, thread: ThreadId, given: Title) -> None:
    title = one_line(engine.home.vault.mask_all(storable(given.title.strip())), 120)
    await engine.home.database.execute("UPDATE threads SET title = ? WHERE id = ?", [title, thread])


@router.delete("/threads/{thread}", status_code=204)
async def delete(engine: Running, thread: ThreadId) -> None:
    await engine.delete(thread)


@router.get("/threads/{thread}/timeline")
async def timeline(
    engine: Running,
    thread: ThreadId,
    after: Seq = 0,
    before: Seq = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 200,
) -> list[dict[str, Any]]:
    """The last `limit` events in the range, without the pages and mails that tools read."""
    events = await engine.home.record.events(thread, after=after, before=before or None, last=limit)
    return [
        event.model_dump(exclude=_BULKY)
        | ({"text": clip(event.text, _RESULT_CHARS)} if isinstance(event, e.ToolResult) else {})
        for event in events
    ]


@router.get("/search")
async def search(engine: Running, q: Annotated[str, Query(max_length=200)]) -> list[dict[str, Any]]:
    """Threads that have all the words in their title or in one message, answer or receipt; the latest first."""
    home, words = engine.home, unicodedata.normalize("NFC", q).replace("\0", " ").split()
    if not words:
        return []
    await home.vault.refresh()
    has_all = " AND ".join(f"text GLOB ?{number}" for number in range(1, len(words) + 1))
    rows = await home.database.rows(
        f"""
        SELECT id, passage FROM (
            SELECT id, updated_at, title AS text, (
                SELECT text FROM (
                    SELECT iif(json_valid(json), json_extract(json, '$.text'), '') AS text
                    FROM events INDEXED BY events_by_type
                    WHERE type IN ('said', 'answer', 'receipt', 'reminder') AND thread = threads.id
                ) WHERE {has_all} LIMIT 1
            ) AS passage FROM threads WHERE last_seq
        ) WHERE passage IS NOT NULL OR ({has_all}) ORDER BY updated_at DESC LIMIT {_HITS}
        """,
        [_in_any_case(word) for word in words],
    )
    return [
        await summary(home, thread) | {"passage": _around(home.vault.mask_all(passage or ""), words[0])}
        for thread, passage in rows
    ]


def _in_any_case(word: str) -> str:
    """A GLOB pattern. LIKE ignores case only in ASCII."""

    def either(char: str) -> str:
        cases = "".join({case for case in (char, char.lower(), char.upper()) if len(case) == 1})
        return f"[{cases}]" if len(cases) > 1 or char in "*?[" else char

    return f"*{''.join(map(either, word))}*"


def _around(text: str, word: str) -> str:
    found = re.search(re.escape(word), text, re.IGNORECASE)
    start = max(0, found.start() - 15) if found else 0
    return ("…" if start else "") + one_line(text[start:], 120)


@router.get("/threads/{thread}/export")
async def export(engine: Running, thread: ThreadId, form: Literal["md", "jsonl"] = "md") -> Response:
    """The conversation as Markdown, or the whole record with one event to a line. Passwords are masked in both."""
    home = engine.home
    await home.vault.refresh()
    about = await summary(home, thread)
    if not about["updated_at"]:
        return missing("There is no such thread.")
    lines = _record_lines(home, thread) if form == "jsonl" else _conversation(home, thread, about["title"])
    return StreamingResponse(
        lines,
        media_type="application/x-ndjson" if form == "jsonl" else "text/markdown",
        headers=attachment_header(f"gofer-{thread}.{form}") | {"Cache-Control": "no-store"},
    )


async def _record_lines(home: Home, thread: str) -> AsyncIterator[str]:
    async for event in home.record.replay(thread):
        yield json.dumps(_masked(event, home.vault.mask_all), ensure_ascii=False) + "\n"


def _masked(event: e.Event, mask: Callable[[str], str]) -> dict[str, Any]:
    fields = event.model_dump()
    masked: dict[str, Any] = in_strings(fields, mask)
    return masked | {name: fields[name] for name in ("type", *e.Stamped.model_fields)}


async def _conversation(home: Home, thread: str, title: str) -> AsyncIterator[str]:
    zone = await home.zone()
    yield f"# {title or thread}\n"
    async for event in home.record.replay(thread):
        if told := _told(event):
            speaker, text = told
            at = datetime.fromisoformat(event.at).astimezone(zone)
            yield f"\n**{speaker}**, {at:%Y-%m-%d %H:%M %Z}\n\n{_quoted(home.vault.mask_all(text))}\n"


def _quoted(text: str) -> str:
    """So that no page's or model's words can pass for the next speaker, or for HTML."""
    return "\n".join(f"> {line}".rstrip() for line in text.replace("<", "&lt;").replace("![", "!\\[").splitlines())


def _told(event: e.Event) -> tuple[str, str] | None:
    match event:
        case e.Said() if event.id.startswith(HAND_BACK):
            return "Take-over", "You took over the page and handed it back."
        case e.Said():
            return {"user": "You", "schedule": "Scheduled task", "mcp": "MCP client"}[event.via], event.text
        case e.Answer() | e.Question() | e.Notice():
            return "Gofer", event.text
        case e.Reminder():
            return "Reminder", event.text
        case e.FileHeld():
            return "File", f"{event.name}, from {event.origin}"
        case e.Approval():
            # Whole, unlike `approval_text`: a long message that was sent belongs in the export.
            values = [f"- {label}: {value}" for label, value in event.fields.items()]
            files = [f"- File: {name}" for name in event.files]
            lines = [f"{event.action} at {event.url}", *values, *files, *filter(None, [event.warning])]
            return "Approval asked", "\n".join(lines)
        case e.Decided():
            return "Decision", f"{'Approved' if event.approve else 'Not approved'} ({event.by})"
        case e.Receipt():
            return "Filed" if event.confirmed else "Not confirmed", f"{event.url}\n{event.why}\n{event.text}"
        case e.TurnEnded():
            return f"Turn {event.outcome}", event.text
    return None
