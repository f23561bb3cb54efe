"""The one folder that holds all of a user's data, opened. Any number of processes may have it open."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from filelock import FileLock, Timeout
from tzlocal import get_localzone

from gofer.agent.storage.cipher import Cipher
from gofer.agent.storage.database import Database, open_database
from gofer.agent.storage.devices import Devices
from gofer.agent.storage.record import Record
from gofer.agent.storage.threads import Threads
from gofer.agent.storage.trust import Trust
from gofer.agent.storage.vault import Vault, holds_encrypted
from gofer.errors import GoferError


class HomeInUse(GoferError):
    pass


@dataclass(frozen=True)
class Home:
    path: Path
    database: Database
    record: Record
    cipher: Cipher
    vault: Vault
    threads: Threads
    devices: Devices
    trust: Trust

    async def preference(self, name: str) -> str | None:
        rows = await self.database.rows("SELECT value FROM preferences WHERE name = ?", [name])
        return rows[0]["value"] if rows else None

    async def set_preference(self, name: str, value: str) -> None:
        await self.database.execute("INSERT OR REPLACE INTO preferences VALUES (?, ?)", [name, value])

    async def set_preference_once(self, name: str, value: str) -> None:
        """Of two callers that race, the first one's value stays."""
        await self.database.execute("INSERT OR IGNORE INTO preferences VALUES (?, ?)", [name, value])

    async def zone(self) -> ZoneInfo:
        """The time zone that a phone last reported, else this machine's."""
        name = await self.preference("zone")
        return ZoneInfo(name) if name else get_localzone()

    async def set_zone(self, name: str) -> None:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise GoferError(f"{name[:60]!r} is not a time zone; give one such as Europe/Oslo.") from None
        if name != await self.preference("zone"):
            await self.set_preference("zone", name)


def make_private_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
        path.chmod(0o700)
    except OSError as error:
        message = f"{path} cannot hold Gofer's data ({error.strerror}); set GOFER_HOME to a folder that you own."
        raise GoferError(message, "storage") from None


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Only one process at a time runs turns in a home, or replaces its data."""
    make_private_folder(path)
    lock = FileLock(path / "lock", mode=0o600, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        message = f"Another Gofer is already running in {path}; stop it first, or set GOFER_HOME to another folder."
        raise HomeInUse(message, "gofer") from None
    try:
        (path / "server.json").unlink(missing_ok=True)  # A killed server leaves it behind.
        yield
    finally:
        lock.release()


@asynccontextmanager
async def open_home(path: Path) -> AsyncIterator[Home]:
    make_private_folder(path)
    async with open_database(path / "gofer.db") as database:
        cipher = Cipher(path / "key", in_use=await holds_encrypted(database))
        vault = Vault(database, cipher)
        await vault.refresh()
        record, threads = Record(database, vault), Threads(database, vault.mask_all)
        yield Home(path, database, record, cipher, vault, threads, Devices(database, cipher), Trust(database))
