"""The append-only event log of every thread, and the large things that its events point to."""

import asyncio
import hashlib
import sqlite3
from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial

from pydantic import ValidationError

from gofer import __version__
from gofer.agent.events import (
    EVENT,
    Approval,
    Event,
    Looked,
    ModelCall,
    Receipt,
    Said,
    Sending,
    ToolResult,
    TurnEnded,
    TurnStarted,
    Unreadable,
)
from gofer.agent.secrets.codes import mask_of_doubts
from gofer.agent.secrets.detect import card_details_in
from gofer.agent.secrets.mask import UNNAMED, Mask, masked_event, masker
from gofer.agent.storage.big_files import BESIDE, BigFiles
from gofer.agent.storage.database import Database, Transaction
from gofer.agent.storage.erasing import drop_thread, drop_unused_blobs
from gofer.agent.storage.threads import advance, begin_deleting, being_deleted
from gofer.agent.storage.vault import Vault

AGED_OUT = "[aged out]"
_INLINE_CHARS = 1000
_REPEATABLE = 400
"""A prompt reaches back no further than so many messages."""
# A password from the chat is masked in these too. It stays in the message, from which the model must type it.
_FULLY_MASKED = {"step", "approval", "receipt", "question", "answer"}

Listener = Callable[[str, Event], None]


@dataclass(frozen=True)
class Blob:
    data: bytes
    lasting: bool = False
    """Files and the pictures of receipts last; pages, prompts and other screenshots may age out."""
    beside: str = ""
    """The hash of a file that lies beside the database. Its `data` is then empty."""

    @cached_property
    def hash(self) -> str:
        return self.beside or hashlib.sha256(self.data).hexdigest()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Record:
    def __init__(self, database: Database, vault: Vault) -> None:
        self.database, self.vault = database, vault
        self.big_files = BigFiles(database)
        self.sending = asyncio.Lock()
        """Held from the last look for a repeat until the `sending` event is stored."""
        self.deletions: Counter[str] = Counter()
        """By thread, since the start. What takes long can tell by it that its thread has gone meanwhile."""
        self._listeners: list[Listener] = []

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        """`listener(thread, event)` is called once an event is on disk, in order. It must not raise or block."""
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    async def append(self, thread: str, *events: Event, blobs: Sequence[Blob] = ()) -> list[Event]:
        """Store all of `events` or none, and return them masked and stamped.

        If one has an `id` that the thread already holds for its type, nothing is stored and the list is empty.
        An event keeps a `turn` that it was given; the others join the thread's latest turn.
        """

        def announce(stored: list[Event]) -> None:
            for event in stored:
                for listener in list(self._listeners):
                    listener(thread, event)

        vault, fully = self.vault, partial(self.vault.mask_all, thread=thread)
        masked = [masked_event(each, fully if each.type in _FULLY_MASKED else vault.mask) for each in events]
        reserve = self.database.reserve
        if any(isinstance(each, Sending) for each in events):
            reserve.claim(thread)
        tells_outcome = any(isinstance(each, TurnEnded) and (each.filed is not None or each.changes) for each in events)
        with reserve.opened() if tells_outcome else nullcontext():
            stored = await self.database.transact(
                lambda transaction: _append(transaction, thread, masked, blobs), announce, thread
            )
        if any(isinstance(each, ToolResult) for each in events):
            reserve.release(thread)
        return stored

    async def events(
        self,
        thread: str,
        *,
        after: int = 0,
        before: int | None = None,
        turn: int | None = None,
        types: Collection[str] = (),
        first: int | None = None,
        last: int | None = None,
    ) -> list[Event]:
        """The matching events in order: all, or only the `first` or `last` so many."""
        conditions: dict[str, Sequence[object]] = {"thread = ?": [thread], "seq > ?": [after]}
        if before is not None:
            conditions["seq < ?"] = [before]
        if turn is not None:
            conditions["turn = ?"] = [turn]
        if types:
            conditions[f"type IN ({', '.join('?' * len(types))})"] = list(types)
        index = "INDEXED BY events_by_turn" if turn is not None else "INDEXED BY events_by_type" if types else ""
        rows = await self.database.rows(
            f"SELECT seq, turn, type, json, body, data FROM events {index} LEFT JOIN blobs ON hash = body "
            f"WHERE {' AND '.join(conditions)} ORDER BY seq {'DESC' if last else ''} LIMIT ?",
            [*(value for values in conditions.values() for value in values), last or first or -1],
        )
        return [_read(row) for row in (reversed(rows) if last else rows)]

    async def replay(self, thread: str, after: int = 0) -> AsyncIterator[Event]:
        """Every event above `after`, without holding a long thread in memory."""
        while page := await self.events(thread, after=after, first=200):
            for event in page:
                yield event
            after = page[-1].seq

    async def export_mask(self, thread: str) -> Mask:
        """Hides all that is known to be secret in a thread, in the user's own words too."""
        events = await self.events(thread, types=["said", "tool_call", "step"])
        cards = masker(dict.fromkeys(card_details_in(events), UNNAMED))

        def known(text: str) -> str:
            return cards(self.vault.mask_all(text, thread))

        doubts = await asyncio.to_thread(
            mask_of_doubts, [known(each.text) for each in events if isinstance(each, Said)]
        )
        return lambda text: doubts(known(text))

    async def leaving_mask(self, thread: str, only_users: bool = False) -> Mask:
        """For text that leaves the thread. It hides the words that may be a password or a remark on one."""
        events = await self.events(thread, types=["said"], first=1)
        events += await self.events(thread, types=["said"], last=_REPEATABLE)
        said = [each.text for each in events if isinstance(each, Said) and (each.via == "user" or not only_users)]
        return await asyncio.to_thread(mask_of_doubts, said)

    async def blob(self, digest: str) -> bytes | None:
        """None if it has aged out."""
        rows = await self.database.rows(f"SELECT data, {BESIDE} AS beside FROM blobs WHERE hash = ?", [digest])
        if rows and rows[0]["beside"]:
            return await self.big_files.read(digest)
        return rows[0]["data"] if rows else None

    async def blob_of(self, thread: str, digest: str) -> bytes | None:
        """None also if `thread` does not use it."""
        used = await self.database.rows("SELECT 1 FROM blob_uses WHERE hash = ? AND thread = ?", [digest, thread])
        return await self.blob(digest) if used else None

    async def sendings(self, fingerprint: str) -> list[tuple[Sending, Receipt | None, Approval | None]]:
        """The latest commits with this fingerprint in any thread, the newest first."""
        rows = await self.database.rows(
            "SELECT thread, json FROM events WHERE type = 'sending' AND json_valid(json) AND instr(json, ?) "
            "ORDER BY rowid DESC LIMIT 20",
            [f'"fingerprint":"{fingerprint}"'],
        )
        found = []
        for thread, stored in rows:
            sending = Sending.model_validate_json(stored)
            after = await self.events(thread, after=sending.seq, types=["receipt"], first=1)
            before = await self.events(thread, before=sending.seq, types=["approval"], last=1)
            receipt = next((r for r in after if isinstance(r, Receipt) and r.approval == sending.approval), None)
            approval = next((a for a in before if isinstance(a, Approval) and a.id == sending.approval), None)
            found.append((sending, receipt, approval))
        return found

    async def text(self, digest: str) -> str:
        data = await self.blob(digest)
        return AGED_OUT if data is None else data.decode()

    async def begin_deleting(self, thread: str) -> None:
        """Quick, and holds through a kill."""
        self.deletions[thread] += 1
        await self.database.transact(lambda transaction: begin_deleting(transaction, thread))
        self.database.reserve.release(thread)

    async def finish_deleting(self, only: str | None = None) -> None:
        """Remove the threads, all that was derived from them, and the blobs that nothing else uses."""
        for thread in await being_deleted(self.database):
            if only in (None, thread):
                with self.database.reserve.opened():
                    await drop_thread(self.database, thread)
                    await drop_unused_blobs(self.database, self.big_files)
                    await self.database.scrub()


async def _append(transaction: Transaction, thread: str, events: Sequence[Event], blobs: Sequence[Blob]) -> list[Event]:
    for event in events:
        if (event_id := getattr(event, "id", None)) and await transaction.execute(
            "SELECT 1 FROM events WHERE thread = ? AND type = ? AND id = ?", [thread, event.type, event_id]
        ):
            return []
    at = now()
    starts = any(isinstance(event, TurnStarted) for event in events)
    ends = not starts and any(isinstance(event, TurnEnded) for event in events)
    usd = sum(event.usd or 0 for event in events if isinstance(event, ModelCall))
    last_seq, turn = await advance(transaction, thread, len(events), starts, ends, usd, at)
    stamped = [
        event.model_copy(update={"seq": seq, "turn": event.turn or turn, "at": at, "version": __version__})
        for seq, event in enumerate(events, last_seq - len(events) + 1)
    ]
    parts = [_split(event) for event in stamped]
    rows = [
        (thread, head.seq, head.turn, head.type, getattr(head, "id", None), head.model_dump_json(), body and body.hash)
        for head, body in parts
    ]
    write = transaction.execute_many("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    if blobs := [*blobs, *(body for _, body in parts if body)]:
        use = "INSERT INTO blob_uses VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET lasting = lasting OR ?3, at = ?4"
        await asyncio.gather(
            write,
            transaction.execute_many("INSERT OR IGNORE INTO blobs VALUES (?, ?)", [(b.hash, b.data) for b in blobs]),
            transaction.execute_many(use, [(blob.hash, thread, blob.lasting, at) for blob in blobs]),
        )
    else:
        await write
    return stamped


def _split(event: Event) -> tuple[Event, Blob | None]:
    """Move what a tool read out of its result, so that a page is stored once and can age out."""
    if not isinstance(event, ToolResult | Looked) or len(event.text) <= _INLINE_CHARS:
        return event, None
    cut = event.read.start if event.read else _INLINE_CHARS
    return event.model_copy(update={"text": event.text[:cut]}), Blob(event.text[cut:].encode())


def _read(row: sqlite3.Row) -> Event:
    try:
        event = EVENT.validate_json(row["json"])
    except ValidationError:
        return Unreadable(seq=row["seq"], turn=row["turn"], was=row["type"])
    if row["body"] and isinstance(event, ToolResult | Looked):
        rest = AGED_OUT if row["data"] is None else row["data"].decode(errors="replace")
        return event.model_copy(update={"text": event.text + rest})
    return event
