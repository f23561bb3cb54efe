"""Letting the oldest pages, prompts and screenshots go. Events, files and the pictures of receipts always stay."""

import json

from gofer.agent.storage.database import Database, Transaction

_AT_ONCE = 200


async def ageable_bytes(database: Database) -> int:
    [(size,)] = await database.rows(
        "SELECT total(length(data)) FROM blobs "
        "WHERE NOT EXISTS (SELECT 1 FROM blob_uses WHERE hash = blobs.hash AND lasting)"
    )
    return int(size)


async def age_out(database: Database, budget: int) -> int:
    """Drop what was used longest ago until the rest fits in `budget` bytes. Returns the bytes dropped."""
    if database.path.stat().st_size + _log_size(database) <= budget:
        return 0
    excess, dropped = await ageable_bytes(database) - budget, 0
    if excess <= 0:
        return 0
    oldest = await database.rows(
        "SELECT hash, length(data), max(at) AS used FROM blobs JOIN blob_uses USING (hash) JOIN threads ON id = thread "
        "GROUP BY hash HAVING NOT max(lasting OR turn_open) ORDER BY used"
    )
    chosen = []
    for digest, size, used in oldest:
        if dropped < excess:
            chosen.append((digest, used))
            dropped += size
    for start in range(0, len(chosen), _AT_ONCE):  # In small writes, so that no turn waits long.
        await _drop(database, chosen[start : start + _AT_ONCE])
    if chosen:
        await database.scrub()
    return dropped


async def _drop(database: Database, chosen: list[tuple[str, str]]) -> None:
    """One that was used again since it was chosen stays."""

    async def work(transaction: Transaction) -> None:
        gone = await transaction.execute(
            "DELETE FROM blobs WHERE hash IN (SELECT value FROM json_each(?1)) AND NOT EXISTS ("
            "SELECT 1 FROM blob_uses WHERE hash = blobs.hash AND (lasting OR at > ?2)) RETURNING hash",
            [json.dumps([digest for digest, _ in chosen]), chosen[-1][1]],
        )
        await transaction.execute_many("DELETE FROM blob_uses WHERE hash = ?", [tuple(row) for row in gone])

    await database.transact(work)


def _log_size(database: Database) -> int:
    log = database.path.with_name(f"{database.path.name}-wal")
    return log.stat().st_size if log.exists() else 0
