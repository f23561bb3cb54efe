"""One SQLite file: durable writes, reads that never wait for them, and numbered migrations."""

import asyncio
import shutil
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from gofer.errors import GoferError

T = TypeVar("T")
Connection = sqlite3.Connection

_PASSING = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_PROTOCOL}
_REBUILT_BYTES = 256 << 20
_PRAGMAS = "PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON; PRAGMA journal_size_limit=8000000"


def _code(error: BaseException) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


_retry_passing = retry(
    retry=retry_if_exception(lambda error: _code(error) in _PASSING),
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
        if _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            message = f"The disk that holds {path.parent} is full or failing ({error}); free some space and try again."
        elif _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            message = f"{path} is damaged ({error}); restore it from a backup."
        else:
            message = f"{path} could not be used ({error}); check that no other program holds it."
        raise GoferError(message, "storage") from error


class _Worker:
    """A connection on a thread of its own. A transaction goes there whole: on a busy loop each trip costs a wait."""

    def __init__(self, path: Path) -> None:
        self._thread = ThreadPoolExecutor(1, "database")
        self._connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._connection.row_factory = sqlite3.Row

    async def run(self, work: Callable[[Connection], T]) -> T:
        return await asyncio.wrap_future(self._thread.submit(work, self._connection))

    async def script(self, sql: str) -> None:
        await self.run(lambda connection: connection.executescript(sql).close())

    def close(self) -> None:
        self._thread.shutdown()
        self._connection.close()


class Database:
    def __init__(self, path: Path, writer: _Worker, reader: _Worker) -> None:
        self.path = path
        self._writer, self._reader = writer, reader
        self._writing = asyncio.Lock()

    async def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[sqlite3.Row]:
        with _explained(self.path):
            try:  # Setting up the retries costs more than most reads do.
                return await self._fetch(sql, parameters)
            except sqlite3.OperationalError:
                return list(await _retry_passing(self._fetch)(sql, parameters))

    async def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[sqlite3.Row]:
        """Write with one statement. Returns the rows of its RETURNING clause."""
        return await self.transact(lambda connection: connection.execute(sql, parameters).fetchall())

    async def transact(self, work: Callable[[Connection], T], committed: Callable[[T], None] = lambda _: None) -> T:
        """Run `work` in one transaction, off the event loop, again if the error was a passing one.

        Cancelling the caller does not cancel the write. `committed` is called in the order of the commits.
        """

        async def locked() -> T:
            async with self._writing:
                with _explained(self.path):
                    result = await _retry_passing(self._attempt)(work)
                committed(result)
                return result

        return await asyncio.shield(locked())

    async def settled(self) -> None:
        """Wait for the writes that have begun, those of cancelled callers too."""
        await asyncio.sleep(0)
        async with self._writing:
            pass

    async def rebuild(self) -> None:
        """Write the file afresh. A row that once moved between pages leaves a copy that deleting it does not reach.

        Writes wait meanwhile, so a large file is left as it is. So is one that has no room for its two copies.
        """
        async with self._writing:
            with _explained(self.path):
                if self.path.stat().st_size <= min(_REBUILT_BYTES, shutil.disk_usage(self.path).free // 3):
                    await self._writer.script("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")

    async def scrub(self) -> None:
        """Give freed pages back to the disk, and leave no deleted text in the write-ahead log."""
        async with self._writing:
            with _explained(self.path):
                await self._writer.script("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")

    async def _fetch(self, sql: str, parameters: Sequence[object]) -> list[sqlite3.Row]:
        return await self._reader.run(lambda connection: connection.execute(sql, parameters).fetchall())

    async def _attempt(self, work: Callable[[Connection], T]) -> T:
        def whole(connection: Connection) -> T:
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                return work(connection)

        return await self._writer.run(whole)


@asynccontextmanager
async def open_database(path: Path) -> AsyncIterator[Database]:
    path.touch(mode=0o600)  # SQLite gives its side files the same mode.
    with _explained(path):
        await asyncio.to_thread(_retry_passing(_migrate), path)
    with closing(_Worker(path)) as writer, closing(_Worker(path)) as reader:
        for worker in (writer, reader):
            await worker.script(_PRAGMAS)
        database = Database(path, writer, reader)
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
            "CREATE TABLE IF NOT EXISTS migrations (number INTEGER PRIMARY KEY)"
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
