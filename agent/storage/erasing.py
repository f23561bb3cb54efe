"""Taking what was deleted off the disk, in steps so short that no other thread waits for them."""

import json

from gofer.agent.storage.big_files import BigFiles
from gofer.agent.storage.database import Database, Transaction
from gofer.agent.storage.threads import BEING_DELETED, end_deleting

_STEP_BYTES = 1 << 20
_STEP_ROWS = 500
_READ_ROWS = 2000
# Rewriting a file of this size takes about as long as a few writes.
_QUICK_BYTES = 4 << 20
_UNUSED = "NOT EXISTS (SELECT 1 FROM blob_uses WHERE hash = blobs.hash)"
_REWRITE_DUE = "INSERT OR REPLACE INTO preferences VALUES ('rewrite_due', hex(randomblob(8)))"
# The tables that grow with a thread, each with its key and the rows of one step.
_GROWING = {
    "documents": ("id", 20),
    "site_pages": ("rowid", 100),
    "memories": ("id", 100),
    "events": ("seq", _STEP_ROWS),
    "blob_uses": ("hash", _STEP_ROWS),
}


async def drop_thread(database: Database, thread: str) -> None:
    """One whose deletion has begun. Another caller may get there first, and the id may then be a new thread's."""
    for table, (key, rows) in _GROWING.items():
        own = f"FROM {table} WHERE thread = ?1 AND {BEING_DELETED}"
        while await database.rows(f"SELECT 1 {own} LIMIT 1 OFFSET {rows}", [thread]):
            await database.execute(f"DELETE {own} AND {key} IN (SELECT {key} {own} LIMIT {rows})", [thread])
            await database.scrub()  # A full disk has no room for a long log.

    async def end(transaction: Transaction) -> None:
        await end_deleting(transaction, thread)
        await transaction.execute(_REWRITE_DUE)

    await database.transact(end)


async def drop_unused_blobs(database: Database, big_files: BigFiles) -> None:
    """What a kill leaves of this is done at the next start."""
    step: list[str] = []
    size = 0
    unused = await _unused_blobs(database)
    for number, (digest, length) in enumerate(unused, 1):
        step.append(digest)
        size += length
        if size >= _STEP_BYTES or len(step) == _STEP_ROWS or number == len(unused):
            sql = f"DELETE FROM blobs WHERE hash IN (SELECT value FROM json_each(?)) AND {_UNUSED}"
            await database.execute(sql, [json.dumps(step)])
            if len(step) == number:  # The files are first, and their room may be needed for the rest.
                await big_files.remove_unused()
            await database.scrub()
            step, size = [], 0
    await big_files.remove_unused()


async def _unused_blobs(database: Database) -> list[tuple[str, int]]:
    """With their sizes, the smallest first. In pages, since all reads share one connection."""
    unused: list[tuple[str, int]] = []
    sql = f"SELECT rowid, hash, length(data), {_UNUSED} FROM blobs WHERE rowid > ? ORDER BY rowid LIMIT {_READ_ROWS}"
    after = 0
    while page := await database.rows(sql, [after]):
        unused += [(digest, length) for _, digest, length, is_unused in page if is_unused]
        after = page[-1][0]
    return sorted(unused, key=lambda blob: blob[1])


async def rewrite_soon(database: Database) -> None:
    """A row that once moved between pages leaves a copy that deleting it does not reach."""
    await database.execute(_REWRITE_DUE)
    await rewrite_if_due(database)


async def rewrite_if_due(database: Database) -> None:
    """A file that is not small waits until no turn is open, and gives way to any write."""
    for (due,) in await database.rows("SELECT value FROM preferences WHERE name = 'rewrite_due'"):
        quick = database.path.stat().st_size <= _QUICK_BYTES
        is_turn = quick or not await database.rows("SELECT 1 FROM threads WHERE turn_open LIMIT 1")
        if is_turn and await database.rebuild(gives_way=not quick):
            await database.execute("DELETE FROM preferences WHERE name = 'rewrite_due' AND value = ?", [due])
