"""What the user has allowed: origins whose commits need no card, and hosts that they named in a message."""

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

    async def named_hosts(self) -> set[str]:
        return {host for (host,) in await self._database.rows("SELECT host FROM named_hosts")}

    async def add_named_hosts(self, thread: str, hosts: Collection[str]) -> None:
        """They count for as long as the thread exists."""
        sql = "INSERT OR IGNORE INTO named_hosts SELECT value, ? FROM json_each(?)"
        await self._database.execute(sql, [thread, json.dumps(list(hosts))])
