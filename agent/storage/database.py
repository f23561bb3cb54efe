"""One SQLite file: durable writes, reads that never wait for them, and numbered migrations."""

import asyncio
import shutil
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import aiosqlite
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from gofer.agent.storage.reserve import Reserve
from gofer.errors import GoferError
from gofer.text import fold

T = TypeVar("T")

_TEMPORARY = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_PROTOCOL}
_NO_ROOM = {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR}
_SCRUBBED_PAGES = 256
_REBUILT_BYTES = 256 << 20
_PRAGMAS = "PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON; PRAGMA journal_size_limit=8000000"


def _code(error: BaseException) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


_with_retries = retry(
    retry=retry_if_exception(lambda error: _code(error) in _TEMPORARY),
    wait=wait_exponential(multiplier=0.05),
    stop=stop_after_attempt(6),
    reraise=True,
)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if isinstance(error, sqlite3.IntegrityError | sqlite3.ProgrammingError):
            raise
        if _code(error) in _NO_ROOM:
            message = f"The disk that holds {path.parent} is full or failing; free some space."
        elif _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            message = f"{path} is damaged ({error}); restore it from a backup."
        else:
            message = f"{path} could not be used ({error}); check that no other program holds it."
        raise GoferError(message, "storage") from error


class Transaction:
    """Returns no cursors: freeing one on the event loop resets a cached statement that the writer may be running."""

    def __init__(self, connection: aiosqlite.Connection, cursor: aiosqlite.Cursor) -> None:
        self._connection, self._cursor = connection, cursor

    async def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[sqlite3.Row]:
        return list(await self._connection.execute_fetchall(sql, parameters))

    async def execute_many(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        await self._cursor.executemany(sql, rows)


@dataclass(eq=False)
class _Write:
    work: Callable[[Transaction], Awaitable[Any]]
    committed: Callable[[Any], None]
    thread: str | None
    result: Any = None


def _sharing(waiting: Sequence[_Write]) -> list[_Write]:
    """The first writes in the queue that are each for another thread, and so can share a transaction."""
    by_thread: dict[str, _Write] = {}
    for write in waiting:
        if write.thread is None or write.thread in by_thread:
            break
        by_thread[write.thread] = write
    return list(by_thread.values())


class Database:
    def __init__(
        self, path: Path, writer: aiosqlite.Connection, cursor: aiosqlite.Cursor, reader: aiosqlite.Connection
    ) -> None:
        self.path, self.reserve = path, Reserve(path.parent)
        self._writer, self._reader = writer, reader
        self._transaction = Transaction(writer, cursor)
        self._writing = asyncio.Lock()
        self._waiting: list[_Write] = []
        self._pending: dict[asyncio.Task[Any], str | None] = {}

    async def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[sqlite3.Row]:
        with _explained(self.path):
            try:  # Setting up the retries costs more than most reads do.
                return await self._fetch(sql, parameters)
            except sqlite3.OperationalError:
                return list(await _with_retries(self._fetch)(sql, parameters))

    async def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[sqlite3.Row]:
        """Write with one statement. Returns the rows of its RETURNING clause."""
        return await self.transact(lambda transaction: transaction.execute(sql, parameters))

    async def execute_many(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        """Write with one statement for each of `rows`: all of them or none."""
        await self.transact(lambda transaction: transaction.execute_many(sql, rows))

    async def transact(
        self,
        work: Callable[[Transaction], Awaitable[T]],
        committed: Callable[[T], None] = lambda _: None,
        thread: str | None = None,
    ) -> T:
        """Run `work` in one transaction, again if the error was temporary.

        Cancelling the caller does not cancel the write. `committed` is called in the order of the commits.
        With `thread`, `work` must not depend on other threads' rows: writes that wait together then commit together.

        Each `await` in `work` is a trip to the connection's thread, which other writers wait for. So the first INSERT,
        UPDATE or DELETE brings BEGIN IMMEDIATE with it, and `work` should start with one. Statements that do not need
        each other's results go in one `asyncio.gather`, and still run in order.
        """
        write = _Write(work, committed, thread)
        self._waiting.append(write)
        task: asyncio.Task[T] = asyncio.create_task(self._write_in_turn(write))
        self._pending[task] = thread
        task.add_done_callback(self._pending.pop)
        return await asyncio.shield(task)

    async def settled(self, thread: str | None = None) -> None:
        """Wait for the writes that have begun, those of cancelled callers too: all, or only one thread's."""
        if tasks := [task for task, label in self._pending.items() if thread in (None, label)]:
            await asyncio.wait(tasks)

    async def rebuild(self, gives_way: bool) -> bool:
        """Rewrite the whole file, unless it is very large or has no room for two copies. False if it was left."""
        async with self._writing:
            if self.path.stat().st_size > min(_REBUILT_BYTES, shutil.disk_usage(self.path).free // 3):
                return False
            await self._writer.set_progress_handler(lambda: gives_way and bool(self._waiting), 50)
            try:
                await self._writer.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
            except sqlite3.OperationalError:  # It gave way, or the temporary folder is full.
                return False
            finally:
                await self._writer.set_progress_handler(lambda: None, 0)
            return True

    async def scrub(self) -> None:
        """Give freed pages back to the disk, and leave no deleted text in the write-ahead log. Writes get between."""
        script = f"PRAGMA incremental_vacuum({_SCRUBBED_PAGES}); PRAGMA wal_checkpoint(TRUNCATE)"
        [(free_pages,)] = await self.rows("PRAGMA freelist_count")
        for _ in range(free_pages // _SCRUBBED_PAGES + 1):
            async with self._writing:
                with _explained(self.path):
                    await self._with_room(lambda: self._writer.executescript(script))

    async def _with_room(self, write: Callable[[], Awaitable[object]]) -> None:
        while True:
            try:
                await write()
                return
            except sqlite3.OperationalError as error:
                if _code(error) not in _NO_ROOM or not self.reserve.draw():
                    raise

    async def _fetch(self, sql: str, parameters: Sequence[object]) -> list[sqlite3.Row]:
        return list(await self._reader.execute_fetchall(sql, parameters))

    async def _write_in_turn(self, write: _Write) -> Any:
        async with self._writing:
            if write in self._waiting and len(group := _sharing(self._waiting)) > 1:
                with suppress(Exception):  # Each is then tried alone, so that the error reaches only its own caller.
                    await self._commit(group)
                    del self._waiting[: len(group)]
            if write in self._waiting:
                self._waiting.remove(write)
                with _explained(self.path):
                    await self._with_room(lambda: _with_retries(self._commit)([write]))
            write.committed(write.result)
            return write.result

    async def _commit(self, group: Sequence[_Write]) -> None:
        async def run(write: _Write) -> None:
            write.result = await write.work(self._transaction)

        try:
            if len(group) == 1:
                await run(group[0])
            else:  # All must have ended before a rollback, or the rest of one would begin a new transaction.
                for error in filter(None, await asyncio.gather(*map(run, group), return_exceptions=True)):
                    raise error
            await self._writer.commit()
        except BaseException:
            await self._writer.rollback()
            raise


@asynccontextmanager
async def open_database(path: Path) -> AsyncIterator[Database]:
    Reserve(path.parent).draw_for_start()
    path.touch(mode=0o600)  # SQLite gives its side files the same mode.
    with _explained(path):
        await asyncio.to_thread(_with_retries(_migrate), path)
    async with aiosqlite.connect(path, isolation_level="IMMEDIATE") as writer, aiosqlite.connect(path) as reader:
        for connection in (writer, reader):
            connection.row_factory = sqlite3.Row
            await connection.executescript(_PRAGMAS)
        await reader.create_function("fold", 1, lambda text: fold(text or ""), deterministic=True)
        # With a cursor left open the connection does not close, and its log is not written into the file.
        async with writer.cursor() as cursor:
            database = Database(path, writer, cursor, reader)
            try:
                yield database
            finally:
                await database.settled()


def _migrate(path: Path) -> None:
    folder = files("gofer.agent.storage") / "migrations"
    scripts = {int(file.name[:3]): file for file in folder.iterdir() if file.name.endswith(".sql")}
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.executescript(
            "PRAGMA auto_vacuum=INCREMENTAL; PRAGMA journal_mode=WAL;"
            "CREATE TABLE IF NOT EXISTS migrations (number INTEGER PRIMARY KEY);"
            # By this a migration can tell an upgrade from a new home.
            "CREATE TEMP TABLE opened_with AS SELECT number FROM migrations"
        )
        applied = {number for (number,) in connection.execute("SELECT number FROM migrations")}
        if applied - scripts.keys():
            raise GoferError(f"{path} was written by a newer Gofer; upgrade Gofer to open it.", "storage")
        for number in sorted(scripts.keys() - applied):
            script = scripts[number].read_text(encoding="utf-8")
            try:
                connection.executescript(f"BEGIN IMMEDIATE; INSERT INTO migrations VALUES ({number}); {script}; COMMIT")
            except sqlite3.IntegrityError:
                connection.rollback()
                # Another process that opened the same home may have got there first.
                if not connection.execute("SELECT 1 FROM migrations WHERE number = ?", [number]).fetchone():
                    raise
