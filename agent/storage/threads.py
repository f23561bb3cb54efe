"""The `threads` table. No other module writes it. Titles and passages are masked on their way in and out."""

import asyncio
import json
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from gofer.agent.storage.database import Database, Transaction
from gofer.text import fold, one_line, storable

_SEARCH_HITS = 50
_INFO = "id, title, sealed, last_turn, turn_open, usd, updated_at"
_POSITIONS = "SELECT id, last_seq, last_turn, turn_open, usd FROM threads WHERE id IN (SELECT value FROM json_each(?))"
# A deletion that has begun has a row in `preferences`, named by this and the thread's id.
_MARK = "deleting "
_SHOWN = f"last_seq AND '{_MARK}' || id NOT IN (SELECT name FROM preferences)"
BEING_DELETED = f"EXISTS (SELECT 1 FROM preferences WHERE name = '{_MARK}' || ?1)"
# Reminders, what a watch has to say of itself, and scheduled tasks that did not get done.
_UNSEEN = """
    SELECT thread, seq,
        iif(type = 'turn_ended', 'A scheduled task did not finish. ', '') || json_extract(json, '$.text'),
        type = 'reminder' AND coalesce(json_extract(json, '$.source'), '') = ''
    FROM threads CROSS JOIN events e INDEXED BY events_by_type
    WHERE type IN ('reminder', 'notice', 'turn_ended') AND thread = threads.id AND seq > reminder_seen AND CASE
        WHEN NOT json_valid(json) THEN 0
        WHEN type = 'notice' THEN json_extract(json, '$.kind') = 'watch'
        WHEN type = 'turn_ended' THEN json_extract(json, '$.outcome') NOT IN ('done', 'stopped') AND EXISTS (
            SELECT 1 FROM events WHERE thread = e.thread AND turn = e.turn AND type = 'said'
            AND instr(json, '"via":"schedule"'))
        ELSE 1 END
    ORDER BY e.rowid
"""


@dataclass(frozen=True)
class ThreadInfo:
    id: str
    title: str = ""
    sealed: bool = False
    last_turn: int = 0
    open: bool = False
    usd: float = 0
    updated_at: str = ""
    """Empty until it has an event."""


@dataclass(frozen=True)
class Unseen:
    thread: str
    seq: int
    text: str
    is_reminder: bool
    """As against the news of a watch, or a scheduled task that failed."""


@dataclass(frozen=True)
class Position:
    """How far a thread's record has come."""

    seq: int = 0
    turn: int = 0
    open: bool = False
    usd: float = 0


class Threads:
    def __init__(self, database: Database, mask: Callable[[str], str]) -> None:
        self._database, self._mask = database, mask

    async def get(self, thread: str) -> ThreadInfo | None:
        return next(iter(await self._select("id = ?", [thread])), None)

    async def all(self) -> list[ThreadInfo]:
        """Those that have an event, the latest first."""
        return await self._select(f"{_SHOWN} ORDER BY updated_at DESC")

    async def position(self, thread: str) -> Position | None:
        rows = await self._database.rows(_POSITIONS, [json.dumps([thread])])
        return next((Position(seq, turn, bool(is_open), usd) for _, seq, turn, is_open, usd in rows), None)

    async def has_message(self, thread: str, message: str) -> bool:
        sql = "SELECT 1 FROM events WHERE thread = ? AND type = 'said' AND id = ?"
        return bool(await self._database.rows(sql, [thread, message]))

    async def endings(self) -> dict[str, dict[str, Any]]:
        """The outcome, result and verdict of each thread's last turn that has ended."""
        rows = await self._database.rows(
            """SELECT id, json_extract(json, '$.outcome'), coalesce(json_extract(json, '$.result'),
                CASE json_extract(json, '$.filed') WHEN 1 THEN 'filed' WHEN 0 THEN 'not_confirmed' END),
                json_extract(json, '$.verdict')
            FROM (SELECT id, (SELECT json FROM events INDEXED BY events_by_type
                WHERE type = 'turn_ended' AND thread = threads.id ORDER BY seq DESC LIMIT 1) AS json FROM threads)
            WHERE json_valid(json)"""
        )
        return {thread: dict(zip(("outcome", "result", "verdict"), rest, strict=True)) for thread, *rest in rows}

    async def with_open_turn(self) -> list[str]:
        return [thread for (thread,) in await self._database.rows("SELECT id FROM threads WHERE turn_open")]

    async def with_unfinished_call(self) -> list[str]:
        """Those whose last tool call has no result although no turn is open: an MCP client's call was cut off."""
        rows = await self._database.rows(
            """SELECT id FROM threads WHERE NOT turn_open
            AND (SELECT max(seq) FROM events WHERE type = 'tool_call' AND thread = threads.id)
            > coalesce((SELECT max(seq) FROM events WHERE type = 'tool_result' AND thread = threads.id), 0)"""
        )
        return [thread for (thread,) in rows]

    async def search(self, words: list[str]) -> list[tuple[ThreadInfo, str]]:
        """Those with all the words in their title or in one event's text, the latest first, each with that text."""
        # Folding in Python is slow, and ASCII needs none. The OFFSET keeps SQLite from folding again for each word.
        folded = "iif(length(text) = length(CAST(text AS BLOB)), lower(text), fold(text))"
        has_all = " AND ".join(f"instr(folded, ?{number})" for number in range(1, len(words) + 1))
        rows = await self._database.rows(
            f"""
            SELECT {_INFO}, passage FROM (
                SELECT *, fold(title) AS folded, (
                    SELECT text FROM (SELECT text, {folded} AS folded FROM (
                        SELECT iif(json_valid(json), json_extract(json, '$.text'), '') AS text
                        FROM events INDEXED BY events_by_type
                        WHERE type IN ('said', 'answer', 'receipt', 'reminder') AND thread = threads.id
                    ) LIMIT -1 OFFSET 0) WHERE {has_all} LIMIT 1
                ) AS passage FROM threads WHERE {_SHOWN}
            ) WHERE passage IS NOT NULL OR ({has_all}) ORDER BY updated_at DESC LIMIT {_SEARCH_HITS}
            """,
            [fold(word) for word in words],
        )
        return [(_info(row, self._mask), self._mask(row["passage"] or "")) for row in rows]

    async def unseen_reminders(self) -> list[Unseen]:
        """All that came unasked and that no phone has shown; the oldest first."""
        rows = await self._database.rows(_UNSEEN)
        return [
            Unseen(thread, seq, one_line(self._mask(text or ""), 200), bool(is_reminder))
            for thread, seq, text, is_reminder in rows
        ]

    async def mark_reminders_seen(self, thread: str, seq: int) -> None:
        await self._database.execute(
            "UPDATE threads SET reminder_seen = max(reminder_seen, min(?, last_seq)) WHERE id = ?", [seq, thread]
        )

    async def create(self, thread: str, title: str = "") -> None:
        """One that exists is left as it is."""
        await create_thread(self._database, thread, title)

    async def title_from_message(self, thread: str, message: str) -> None:
        """Give the thread the start of `message` as its title, unless it has one."""
        await self._database.execute(
            "INSERT INTO threads (id, title) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET title = ?2 WHERE title = ''",
            [thread, self._title(message, 80)],
        )

    async def rename(self, thread: str, title: str) -> None:
        await self._database.execute("UPDATE threads SET title = ? WHERE id = ?", [self._title(title, 120), thread])

    async def hide_in_title(self, thread: str, password: str) -> None:
        sql = "UPDATE threads SET title = replace(title, ?, '[password]') WHERE id = ?"
        await self._database.execute(sql, [password, thread])

    async def seal(self, thread: str, sealed: bool) -> None:
        """A thread can be sealed before its first message."""
        sql = "INSERT INTO threads (id, sealed) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET sealed = ?2"
        await self._database.execute(sql, [thread, sealed])

    def _title(self, text: str, chars: int) -> str:
        return one_line(self._mask(storable(text.strip())), chars)

    async def _select(self, where: str, parameters: Sequence[object] = ()) -> list[ThreadInfo]:
        rows = await self._database.rows(f"SELECT {_INFO} FROM threads WHERE {where}", parameters)
        return [_info(row, self._mask) for row in rows]


async def create_thread(database: Database, thread: str, title: str = "") -> None:
    await database.execute("INSERT OR IGNORE INTO threads (id, title) VALUES (?, ?)", [thread, title])


async def advance(
    transaction: Transaction, thread: str, count: int, starts: bool, ends: bool, usd: float, at: str
) -> tuple[int, int]:
    """Count `count` more events. Returns the last seq and turn."""
    [(seq, turn)] = await transaction.execute(
        "INSERT INTO threads (id, last_seq, last_turn, turn_open, usd, updated_at) VALUES (?1, ?2, ?3, ?3, ?5, ?6) "
        "ON CONFLICT DO UPDATE SET last_seq = last_seq + ?2, last_turn = last_turn + ?3, "
        "turn_open = (turn_open OR ?3) AND NOT ?4, usd = usd + ?5, updated_at = ?6 RETURNING last_seq, last_turn",
        [thread, count, starts, ends, usd, at],
    )
    return seq, turn


async def begin_deleting(transaction: Transaction, thread: str) -> None:
    """From here on it is not listed, shows nothing to other threads, and sets nothing off."""
    statements = [
        f"INSERT OR IGNORE INTO preferences VALUES ('{_MARK}' || ?, '')",
        "UPDATE threads SET sealed = 1, turn_open = 0, reminder_seen = last_seq WHERE id = ?",
        "DELETE FROM watches WHERE thread = ?",
        "DELETE FROM memories WHERE thread = ? AND +kind != 'passage'",
        "INSERT OR REPLACE INTO memory_progress (thread, indexed, learnt) "
        "SELECT id, last_seq, last_seq FROM threads WHERE id = ?",
    ]
    await asyncio.gather(*(transaction.execute(sql, [thread]) for sql in statements))


async def being_deleted(database: Database) -> list[str]:
    rows = await database.rows(f"SELECT name FROM preferences WHERE name GLOB '{_MARK}*'")
    return [name.removeprefix(_MARK) for (name,) in rows]


async def end_deleting(transaction: Transaction, thread: str) -> None:
    """Every row that was derived from it goes too."""
    await transaction.execute(f"DELETE FROM threads WHERE id = ?1 AND {BEING_DELETED}", [thread])
    await transaction.execute("DELETE FROM preferences WHERE name = ?", [_MARK + thread])


def _info(row: sqlite3.Row, mask: Callable[[str], str]) -> ThreadInfo:
    thread, title, sealed, last_turn, is_open, usd, updated_at = row[:7]
    return ThreadInfo(thread, mask(title), bool(sealed), last_turn, bool(is_open), usd, updated_at)
