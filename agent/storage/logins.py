"""Each browser profile's cookies and site storage, encrypted."""

import asyncio

from gofer.agent.storage.home import Home


class StoredLogins:
    def __init__(self, home: Home) -> None:
        self._home = home

    async def load(self, profile: str) -> str | None:
        rows = await self._home.database.rows("SELECT encrypted FROM logins WHERE profile = ?", [profile])
        return await asyncio.to_thread(self._home.cipher.opened, rows[0]["encrypted"]) if rows else None

    async def save(self, profile: str, state: str) -> None:
        if not state:
            await self._home.database.execute("DELETE FROM logins WHERE profile = ?", [profile])
            return
        encrypted = await asyncio.to_thread(self._home.cipher.encrypt, state)
        await self._home.database.execute("INSERT OR REPLACE INTO logins VALUES (?, ?)", [profile, encrypted])
