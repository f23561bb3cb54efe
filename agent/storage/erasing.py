"""Taking what was deleted off the disk, in steps so short that no other thread waits for them."""

import json

from gofer.agent.storage.big_files import BigFiles
from gofer.agent.storage.database import Database

_STEP_BYTES = 1 << 20
_STEP_ROWS = 500
# Rewriting a file of this size takes about as long as a few writes.
_QUICK_BYTES = 4 << 20
_UNUSED = "NOT EXISTS (SELECT 1 FROM blob_uses WHERE hash = blobs.hash)"


async def drop_unused_blobs(database: Database, big_files: BigFiles) -> None:
    """What a kill leaves of this is done at the next start."""
    step: list[str] = []
    size = 0
    unused = await database.rows(f"SELECT hash, length(data) FROM blobs WHERE {_UNUSED} ORDER BY 2")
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


async def rewrite_soon(database: Database) -> None:
    """A row that once moved between pages leaves a copy that deleting it does not reach."""
    await database.execute("INSERT OR REPLACE INTO preferences VALUES ('rewrite_due', hex(randomblob(8)))")
    await rewrite_if_due(database)


async def rewrite_if_due(database: Database) -> None:
    """A file that is not small waits until no turn is open, and gives way to any write."""
    for (due,) in await database.rows("SELECT value FROM preferences WHERE name = 'rewrite_due'"):
        quick = database.path.stat().st_size <= _QUICK_BYTES
        is_turn = quick or not await database.rows("SELECT 1 FROM threads WHERE turn_open LIMIT 1")
        if is_turn and await database.rebuild(gives_way=not quick):
            await database.execute("DELETE FROM preferences WHERE name = 'rewrite_due' AND value = ?", [due])
