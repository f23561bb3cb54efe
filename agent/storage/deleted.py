"""What outlives a deleted thread for 30 days, so that nothing is done twice. Only digests and times, and no words."""

from datetime import UTC, datetime, timedelta

from gofer.agent.events import Receipt, Sending
from gofer.agent.storage.database import Database, Transaction
from gofer.agent.storage.record import Record
from gofer.text import digest

_KEPT = timedelta(days=30)
_LAST_MESSAGES = 50


async def in_doubt(record: Record, thread: str) -> list[Sending]:
    """The thread's commits that may have gone through, and may not have."""
    events = await record.events(thread, types=["sending", "receipt"], last=200)
    known = {
        each.approval for each in events if isinstance(each, Receipt) and (each.confirmed or each.undone or each.more)
    }
    return [each for each in events if isinstance(each, Sending) and each.approval not in known]


async def keep_traces(record: Record, thread: str) -> None:
    """Call before the thread goes."""
    sendings = await in_doubt(record, thread)
    await record.database.transact(lambda transaction: _keep(transaction, thread, sendings))


async def _keep(transaction: Transaction, thread: str, sendings: list[Sending]) -> None:
    await transaction.execute("DELETE FROM deleted_messages WHERE deleted_at < ?", [_oldest()])
    await transaction.execute("DELETE FROM deleted_sendings WHERE at < ?", [_oldest()])
    messages = await transaction.execute(
        "SELECT id FROM events WHERE type = 'said' AND thread = ? ORDER BY seq DESC LIMIT ?", [thread, _LAST_MESSAGES]
    )
    await transaction.execute_many(
        "INSERT OR REPLACE INTO deleted_messages VALUES (?, ?)",
        [(digest(thread, message), datetime.now(UTC).isoformat()) for (message,) in messages],
    )
    await transaction.execute_many(
        "INSERT OR REPLACE INTO deleted_sendings VALUES (?, ?, ?)",
        [(sending.approval, sending.fingerprint, sending.at) for sending in sendings],
    )


async def was_deleted(database: Database, thread: str, message: str) -> bool:
    return bool(await database.rows("SELECT 1 FROM deleted_messages WHERE digest = ?", [digest(thread, message)]))


async def deleted_sendings(database: Database, fingerprint: str) -> list[Sending]:
    """Those whose outcome was unknown when their thread was deleted, the newest first."""
    sql = "SELECT approval, at FROM deleted_sendings WHERE fingerprint = ? AND at >= ? ORDER BY at DESC"
    rows = await database.rows(sql, [fingerprint, _oldest()])
    return [Sending(approval=approval, url="", action="", fingerprint=fingerprint, at=at) for approval, at in rows]


def _oldest() -> str:
    return (datetime.now(UTC) - _KEPT).isoformat()
