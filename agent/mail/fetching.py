"""Fetches what the index keeps of mails: headers, attachments' names and text, but never an attachment."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from gofer.agent.formats.email.body_structure import TEXT_BYTES, UNPARSED, Outline, TextPart, outline_of
from gofer.agent.formats.email.index_entry import Heading, body_texts, exact_names, heading_of, names_in
from gofer.agent.formats.worker import in_subprocess
from gofer.agent.mail.connection import Declined, Fetched, Folder, ImapConnection
from gofer.errors import GoferError

_HEADER = "BODY.PEEK[HEADER.FIELDS (FROM TO CC SUBJECT DATE MESSAGE-ID)]<0.64000>"
_BASICS = ["INTERNALDATE", "RFC822.SIZE", _HEADER]
_DAY = 86_400


@dataclass(frozen=True)
class Summary:
    uid: int
    heading: Heading
    outline: Outline
    at: int
    size: int


async def summaries(connection: ImapConnection, folder: Folder, uids: Collection[int]) -> list[Summary]:
    fetched = await _each(connection, folder, sorted(uids), [*_BASICS, "BODYSTRUCTURE"], _BASICS)
    found = await asyncio.to_thread(lambda: [_summary(uid, items) for uid, items in fetched.items()])
    outlines = {summary.uid: summary.outline for summary in found}
    doubtful = {uid: [f"{section}.MIME" for section in outline.doubtful[:20]] for uid, outline in outlines.items()}
    for uid, headers in (await _sections(connection, folder, doubtful)).items():
        starts = {section.removesuffix(".MIME"): data[:4000] for section, data in headers.items() if data}
        with suppress(GoferError):  # The names that the server gave are kept.
            outlines[uid].files |= await in_subprocess(exact_names, starts, seconds=5)
    unparsed = {uid: [""] for uid, outline in outlines.items() if outline.texts == [UNPARSED]}
    for uid, start in (await _sections(connection, folder, unparsed)).items():
        with suppress(GoferError):  # `mail_read` says what is wrong with it.
            outlines[uid].files = {str(n): name for n, name in enumerate(await in_subprocess(names_in, start[""]))}
    return found


async def texts(connection: ImapConnection, folder: Folder, parts: Mapping[int, Sequence[TextPart]]) -> dict[int, str]:
    """A mail that is gone, or whose text cannot be had, is left out."""
    fetched = await _sections(connection, folder, {uid: [p.section for p in some] for uid, some in parts.items()})
    fetched |= {uid: {} for uid, some in parts.items() if not some}
    mails = {uid: [(part, sections[part.section]) for part in parts[uid]] for uid, sections in fetched.items()}
    with suppress(GoferError):
        return dict(zip(mails, await in_subprocess(body_texts, list(mails.values()), seconds=15), strict=True))
    found = {}
    for uid, mail in mails.items():
        with suppress(GoferError):
            [found[uid]] = await in_subprocess(body_texts, [mail], seconds=5)
    return found


def section_of(items: Mapping[bytes, Any], section: str) -> bytes:
    """Servers differ in how they spell a section back."""
    start = f"BODY[{section}".encode()
    data = next((value for key, value in items.items() if key.startswith(start)), None)
    return data if isinstance(data, bytes) else b""


def _summary(uid: int, items: Mapping[bytes, Any]) -> Summary:
    outline = outline_of(items.get(b"BODYSTRUCTURE"))
    heading = heading_of(section_of(items, "HEADER"))
    arrived = date.timestamp() if isinstance(date := items.get(b"INTERNALDATE"), datetime) else 0
    # Spam is dated in the future to stay on top, but a server's own date can be wrong too.
    believable = heading.sent and (heading.sent < max(arrived, time.time()) + 2 * _DAY)
    at = heading.sent if heading.sent and believable else arrived
    return Summary(uid, heading, outline, int(at), items.get(b"RFC822.SIZE") or 0)


async def _sections(
    connection: ImapConnection, folder: Folder, wanted: Mapping[int, Sequence[str]]
) -> dict[int, dict[str, bytes]]:
    """One command for all the mails that need the same sections."""
    alike = defaultdict(list)
    for uid, sections in wanted.items():
        alike[tuple(sections)].append(uid)
    found = {}
    for names, uids in alike.items():
        items = [f"BODY.PEEK[{name}]<0.{TEXT_BYTES}>" for name in names]
        for uid, fetched in (await _each(connection, folder, uids, items) if items else {}).items():
            if fetched:
                found[uid] = {name: section_of(fetched, f"{name}]") for name in names}
    return found


async def _each(
    connection: ImapConnection, folder: Folder, uids: list[int], items: Sequence[str], fewer: Sequence[str] = ()
) -> Fetched:
    """If the server fails on one mail, that mail is tried with `fewer` items and the others still come."""
    try:
        return await connection.fetch(folder, uids, items)
    except Declined:
        if len(uids) == 1:
            return await _each(connection, folder, uids, fewer) if fewer else {uids[0]: {}}
    await connection.fetch(folder, uids[:1], ["RFC822.SIZE"])  # Raises if the fault is the folder's.
    halves = uids[: len(uids) // 2], uids[len(uids) // 2 :]
    first, second = [await _each(connection, folder, half, items, fewer) for half in halves]
    return first | second
