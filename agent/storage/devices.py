"""The paired phones, and the push subscription of each."""

import time
from dataclasses import dataclass

from gofer.agent.storage.cipher import Cipher
from gofer.agent.storage.database import Database, Transaction
from gofer.agent.storage.record import now

_OFFER_S = 3600
_OFFERS_KEPT = 100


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

    async def offer(self, token_hash: str, invitation: str, invited_by: str | None, name: str) -> None:
        async def work(transaction: Transaction) -> None:
            row = [token_hash, invitation, invited_by, name, time.time() + _OFFER_S]
            await transaction.execute("INSERT INTO offered_devices VALUES (?, ?, ?, ?, ?)", row)
            await transaction.execute(
                "DELETE FROM offered_devices WHERE rowid <= last_insert_rowid() - ?", [_OFFERS_KEPT]
            )

        await self._database.transact(work)

    async def take_offer(self, device: str, token_hash: str) -> str | None:
        """Makes the offer a device, and ends the others of its invitation, which is returned."""
        offer = "FROM offered_devices WHERE token_hash = ?1 AND expires > ?2"

        async def work(transaction: Transaction) -> str | None:
            given = [token_hash, time.time()]
            await transaction.execute(
                f"INSERT INTO devices SELECT ?3, ?1, name, ?4, ?4 {offer}", [*given, device, now()]
            )
            ended = await transaction.execute(
                f"DELETE FROM offered_devices WHERE invitation = (SELECT invitation {offer}) RETURNING invitation",
                given,
            )
            return ended[0][0] if ended else None

        # A stranger's cookie must not cost a write.
        offered = await self._database.rows(f"SELECT 1 {offer}", [token_hash, time.time()])
        return await self._database.transact(work) if offered else None

    async def end_offers(self, invitation: str) -> None:
        await self._database.execute("DELETE FROM offered_devices WHERE invitation = ?", [invitation])

    async def rename(self, device: str, name: str) -> bool:
        return bool(
            await self._database.execute("UPDATE devices SET name = ? WHERE id = ? RETURNING id", [name, device])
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
