"""What the user has allowed: origins whose commits need no card, endpoints that only read, and named hosts."""

import json
from collections.abc import Collection

from gofer.agent.storage.database import Database
from gofer.agent.storage.record import now
from gofer.agent.storage.vault import checked_origin, same_origin


class Trust:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def standing_approvals(self) -> dict[str, str]:
        """Each origin, with the time at which it was approved."""
        rows = await self._database.rows("SELECT origin, at FROM standing_approvals ORDER BY origin")
        return {row["origin"]: row["at"] for row in rows}

    async def is_always_approved(self, url: str) -> bool:
        return any(same_origin(url, origin) for origin in await self.standing_approvals())

    async def approve_always(self, url: str) -> None:
        origin = checked_origin(url)
        await self._database.execute("INSERT OR IGNORE INTO standing_approvals VALUES (?, ?)", [origin, now()])

    async def revoke(self, origin: str) -> None:
        await self._database.execute("DELETE FROM standing_approvals WHERE origin = ?", [origin])

    async def asks_every_change(self, setting: str | None) -> bool:
        """`setting` is GOFER_ASK. Unset, it is `every` in a home that 0.1.0 made."""
        if setting:
            return setting == "every"
        return bool(await self._database.rows("SELECT 1 FROM preferences WHERE name = 'ask' AND value = 'every'"))

    async def reading_endpoints(self) -> dict[str, str]:
        """Each endpoint, with the time at which it was marked."""
        rows = await self._database.rows("SELECT endpoint, at FROM reading_endpoints ORDER BY endpoint")
        return {row["endpoint"]: row["at"] for row in rows}

    async def mark_reading(self, endpoint: str) -> None:
        await self._database.execute("INSERT OR IGNORE INTO reading_endpoints VALUES (?, ?)", [endpoint, now()])

    async def unmark_reading(self, endpoint: str) -> None:
        await self._database.execute("DELETE FROM reading_endpoints WHERE endpoint = ?", [endpoint])

    async def named_hosts(self) -> set[str]:
        return {host for (host,) in await self._database.rows("SELECT host FROM named_hosts")}

    async def add_named_hosts(self, thread: str, hosts: Collection[str]) -> None:
        """They count for as long as the thread exists."""
        sql = "INSERT OR IGNORE INTO named_hosts SELECT value, ? FROM json_each(?)"
        await self._database.execute(sql, [thread, json.dumps(list(hosts))])
