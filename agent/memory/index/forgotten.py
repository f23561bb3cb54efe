"""What was forgotten or ticked off waits here, encrypted and out of every search, so that a slip can be undone."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime, timedelta

from gofer.agent.memory.index.store import Store, delete_items, put_back
from gofer.agent.memory.items import Item, Viewer
from gofer.agent.storage.database import Transaction
from gofer.agent.storage.home import Home
from gofer.agent.storage.record import now

KEPT = timedelta(days=30)
_LISTED = 200


class Forgotten:
    def __init__(self, home: Home, store: Store) -> None:
        self._database, self._cipher, self._store = home.database, home.vault.cipher, store

    async def put(self, chosen: Item, others: Sequence[Item]) -> None:
        """Take `chosen` out of memory, with the `others` that go and come back with it."""
        items = {item.id: item for item in (chosen, *others)}
        rows = [[chosen.id, now(), self._cipher.encrypt(json.dumps(asdict(item))), item.id] for item in items.values()]

        async def work(transaction: Transaction) -> None:
            sql = "INSERT INTO forgotten SELECT id, ?, thread, ?, ? FROM memories WHERE id = ?"
            await transaction.execute_many(sql, rows)
            await delete_items(transaction, items)

        await self._database.transact(work)

    async def latest(self, viewer: Viewer | None) -> list[Item]:
        """The chosen items, the last one first. A `viewer` gets nothing that another thread has sealed."""
        rows = await self._database.rows(
            "SELECT encrypted FROM forgotten f LEFT JOIN threads t ON t.id = thread WHERE f.id = chosen "
            "AND (? OR thread = ? OR t.sealed IS NOT 1) ORDER BY f.at DESC, f.id DESC LIMIT ?",
            [viewer is None, viewer and viewer.own, _LISTED],
        )
        items = self._opened(rows)
        return [item for item in items if not (viewer and item.sealed) or (viewer.own and item.thread == viewer.own)]

    async def restore(self, chosen: int) -> None:
        async def work(transaction: Transaction) -> None:
            rows = await transaction.execute("SELECT encrypted FROM forgotten WHERE chosen = ?", [chosen])
            items = self._opened(rows)
            await put_back(transaction, items)
            await transaction.execute_many("DELETE FROM forgotten WHERE id = ?", [[item.id] for item in items])

        await self._database.transact(work)

    async def erase(self, chosen: int) -> None:
        await self._erase("chosen = ?", chosen)

    async def expire(self) -> None:
        await self._erase("at < ?", (datetime.now(UTC) - KEPT).isoformat())

    async def _erase(self, where: str, parameter: object) -> None:
        if await self._database.rows(f"SELECT 1 FROM forgotten WHERE {where} LIMIT 1", [parameter]):
            await self._database.execute(f"DELETE FROM forgotten WHERE {where}", [parameter])
            await self._database.scrub()

    def _opened(self, rows: Sequence[sqlite3.Row]) -> list[Item]:
        texts = (self._cipher.opened(row["encrypted"]) for row in rows)
        return [self._store.masked(Item(**json.loads(text))) for text in texts if text]
