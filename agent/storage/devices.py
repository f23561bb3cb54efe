"""The paired phones, and the push subscription of each."""

from dataclasses import dataclass

from gofer.agent.storage.cipher import Cipher
from gofer.agent.storage.database import Database
from gofer.agent.storage.record import now


@dataclass(frozen=True)
class PairedDevice:
    id: str
    name: str
    paired_at: str
    seen_at: str


class Devices:
    def __init__(self, database: Database, cipher: Cipher) -> None:
        self._database, self._cipher = database, cipher

    async def all(self) -> list[PairedDevice]:
        rows = await self._database.rows("SELECT id, name, paired_at, seen_at FROM devices ORDER BY paired_at")
        return [PairedDevice(*row) for row in rows]

    async def with_token(self, token_hash: str) -> PairedDevice | None:
        sql = "SELECT id, name, paired_at, seen_at FROM devices WHERE token_hash = ?"
        return next((PairedDevice(*row) for row in await self._database.rows(sql, [token_hash])), None)

    async def add(self, device: str, token_hash: str, name: str) -> None:
        await self._database.execute(
            "INSERT INTO devices VALUES (?1, ?2, ?3, ?4, ?4)", [device, token_hash, name, now()]
        )

    async def mark_seen(self, device: str) -> None:
        await self._database.execute("UPDATE devices SET seen_at = ? WHERE id = ?", [now(), device])

    async def remove(self, device: str) -> bool:
        return bool(await self._database.execute("DELETE FROM devices WHERE id = ? RETURNING id", [device]))

    async def subscriptions(self) -> dict[str, str]:
        """By device, each as it was given to `subscribe`."""
        rows = await self._database.rows("SELECT device, encrypted FROM push_subscriptions")
        return {device: text for device, encrypted in rows if (text := self._cipher.opened(encrypted))}

    async def subscribe(self, device: str, endpoint: str, subscription: str) -> None:
        sql = "INSERT OR REPLACE INTO push_subscriptions VALUES (?, ?, ?)"
        await self._database.execute(sql, [device, endpoint, self._cipher.encrypt(subscription)])

    async def unsubscribe(self, device: str) -> None:
        await self._database.execute("DELETE FROM push_subscriptions WHERE device = ?", [device])
