"""Describing a file's content to a model or an MCP client."""

import asyncio
import heapq
import time
from collections.abc import Sequence

from gofer.agent.events import FileHeld
from gofer.agent.formats.content import Content, Enclosed, size_of
from gofer.agent.formats.read import read
from gofer.agent.formats.words import fold, words_of
from gofer.agent.formats.worker import SECONDS, in_subprocess
from gofer.agent.storage.database import Database
from gofer.agent.storage.files import plain_name
from gofer.agent.storage.record import Blob
from gofer.agent.tool import Context
from gofer.errors import GoferError

PART_CHARS = 8000
START_CHARS = 2000
_PLACES = 10
_ENCLOSED, _PICTURES, _ENCLOSED_CHARS = 50, 10, 6000
_SEALED = '"{}" is sealed by the user, so it is not shown here.'
_SEALED_IN = "SELECT thread FROM documents WHERE blob = ? AND sealed"


async def content_of(name: str, data: bytes, charset: str = "") -> Content:
    """A file that cannot be read gives a note that says why: it can still be uploaded."""
    try:
        return await in_subprocess(read, name, data, charset)
    except GoferError as error:
        return Content("unreadable", notes=[str(error)], unreadable=True)


async def hold_download(database: Database, context: Context, name: str, data: bytes, origin: str) -> tuple[str, str]:
    """The name that it is held under, and a line that describes it."""
    if await _sealed_elsewhere(database, context, data):
        return plain_name(name), _SEALED.format(plain_name(name))
    held = await context.files.hold(name, data, origin)
    return held.name, f"Holding {describe(held, await content_of(held.name, data), START_CHARS)}"


async def hold_contained_files(
    database: Database, context: Context, files: Sequence[Enclosed], origin: str
) -> tuple[str, list[FileHeld]]:
    """Holds the files of a mail or an archive. They share a budget of text, so that a small one comes whole."""
    attached, pictures = [file for file in files if not file.inline], [file for file in files if file.inline]
    chosen = attached[:_ENCLOSED] + pictures[:_PICTURES]
    lines, inline, all_held, budget = [], [], [], _ENCLOSED_CHARS
    deadline = time.monotonic() + SECONDS
    for file in chosen:
        if await _sealed_elsewhere(database, context, file.data):
            lines.append(_SEALED.format(plain_name(file.name)))
            continue
        held = await context.files.hold(file.name, file.data, origin)
        all_held.append(held)
        if file.inline:
            inline.append(f'"{held.name}"')
        elif file.opened or time.monotonic() > deadline:
            lines.append(f'Holding "{held.name}" ({size_of(held.size)}).')
        else:
            content, chars = await content_of(held.name, file.data, file.charset), min(START_CHARS * 2, budget)
            lines.append(f"Holding {describe(held, content, chars if chars > 200 else 0)}")
            budget -= min(len(content.text), chars)
    lines += [f"Holding the pictures in its text: {', '.join(inline)}."] * bool(inline)
    lines += [f"Not held: {len(files) - len(chosen)} more files."] * (len(files) > len(chosen))
    return "\n".join(lines), all_held


async def _sealed_elsewhere(database: Database, context: Context, data: bytes) -> bool:
    """Fetching it again must not bring a sealed document to another thread."""
    digest = await asyncio.to_thread(lambda: Blob(data).hash)
    holders = [row["thread"] for row in await database.rows(_SEALED_IN, [digest])]
    return bool(holders) and (context.outside or context.thread not in holders)


def describe(file: FileHeld, content: Content, chars: int) -> str:
    """The file's name and kind, then its whole text if that fits in `chars`, else its start."""
    head = " ".join([f'"{file.name}" ({content.kind}, {size_of(file.size)}).', *content.notes])
    if content.files:
        head += f" read_file takes out the files in it: {', '.join(inner.name for inner in content.files[:10])}."
    if not content.text or not chars:
        return head
    if len(content.text) <= chars:
        return f"{head} Its whole text:\n{content.text}"
    start = in_parts(content.text[: chars + 1], chars)[0]
    return f"{head} Its text starts:\n{start}\n[{len(content.text) - len(start):,} more characters: read_file]"


def in_parts(text: str, chars: int = PART_CHARS) -> list[str]:
    """Cut at line ends, else at spaces: half a number misleads, and half a secret is no longer masked."""
    parts, start = [], 0
    while len(text) - start > chars:
        breaks = (text.rfind(gap, start + chars // 2, start + chars) + 1 for gap in "\n ")
        end = next(filter(None, breaks), start + chars)
        parts.append(text[start:end])
        start = end
    return [*parts, text[start:]]


def best_passages(text: str, query: str) -> str:
    """The passages with the most of the query's words, each with its part: a long file need not be paged through."""
    words = words_of(query[:300])
    pieces = [(number, piece) for number, part in enumerate(in_parts(text), 1) for piece in in_parts(part, 500)]
    scores = [sum(word in folded for word in words) for folded in (fold(piece) for _, piece in pieces)]
    best = heapq.nlargest(_PLACES, (index for index, score in enumerate(scores) if score), key=scores.__getitem__)
    lines = [f"[part {pieces[index][0]}] {' '.join(pieces[index][1].split())}" for index in sorted(best)]
    more = sum(map(bool, scores)) - len(best)
    return "\n".join(lines + [f"({more} more places)"] * bool(more)) or "None of those words is in its text."


def part_of(text: str, number: int) -> str:
    """One part, which says how to get the next."""
    parts = in_parts(text)
    if not 1 <= number <= len(parts):
        raise GoferError(f"There is no part {number}; the last is part {len(parts)}.")
    if len(parts) == 1:
        return text
    more = f"; ask for part {number + 1} to go on" if number < len(parts) else ""
    return f"{parts[number - 1].rstrip()}\n[part {number} of {len(parts)}{more}]"
