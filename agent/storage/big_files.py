"""Held files over 1 MB lie beside the database, named by their hash. So they stream, and hold up no other write.

Such a file's row in `blobs` has no data. The file is on disk before its row is, and is removed after it.
"""

import asyncio
import errno
import hashlib
import os
import shutil
import tempfile
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from gofer.agent.storage.database import Database
from gofer.agent.storage.reserve import disk_full
from gofer.errors import GoferError

FOLDER = "files"
INLINE_BYTES = 1 << 20
BESIDE = f"length(data) = 0 AND hash != '{hashlib.sha256().hexdigest()}'"
"""The condition on `blobs` for those that are files."""
# A file may not take the last room, which the threads need.
_SPARED_BYTES = 2 << 20
_DRAFT = ".draft-"


@dataclass(frozen=True)
class Draft:
    path: Path
    hash: str
    size: int


class BigFiles:
    def __init__(self, database: Database) -> None:
        self._database, self._folder = database, database.path.with_name(FOLDER)
        self._placing = asyncio.Lock()

    def path(self, digest: str) -> Path:
        return self._folder / digest

    async def read(self, digest: str) -> bytes | None:
        try:
            return await asyncio.to_thread(self.path(digest).read_bytes)
        except FileNotFoundError:
            return None

    def check_room(self, name: str, size: int) -> None:
        if shutil.disk_usage(self._folder.parent).free < size + _SPARED_BYTES:
            raise disk_full(self._folder.parent, f"{name} does not fit, and was not kept. ")

    @asynccontextmanager
    async def draft(self, name: str, parts: AsyncIterable[bytes | memoryview]) -> AsyncIterator[Draft]:
        """Unless it is `placed`, it is gone afterwards."""
        with self._explained(name):
            self._folder.mkdir(mode=0o700, exist_ok=True)
            handle, path = tempfile.mkstemp(dir=self._folder, prefix=_DRAFT)
        try:
            digest, size = hashlib.sha256(), 0
            with self._explained(name), os.fdopen(handle, "wb") as file:
                async for part in parts:
                    self.check_room(name, len(part))
                    await asyncio.to_thread(_write, file, digest, part)
                    size += len(part)
                await asyncio.to_thread(_sync, file)
            yield Draft(Path(path), digest.hexdigest(), size)
        finally:
            await asyncio.to_thread(Path(path).unlink, missing_ok=True)

    @asynccontextmanager
    async def placed(self, name: str, draft: Draft) -> AsyncIterator[None]:
        """Store its row inside this block. If that fails, the file is removed again."""
        try:
            async with self._placing:
                with self._explained(name):
                    await asyncio.to_thread(_place, draft.path, self.path(draft.hash))
                yield
        except GoferError:
            await self.remove_unused()
            raise

    async def remove_unused(self) -> None:
        async with self._placing:
            await self._database.settled()  # A cancelled caller's row may still be on its way.
            used = {digest for (digest,) in await self._database.rows(f"SELECT hash FROM blobs WHERE {BESIDE}")}
            for path in self._folder.glob("[0-9a-f]" * 64):
                if path.name not in used:
                    await asyncio.to_thread(path.unlink, missing_ok=True)

    async def tidy_at_start(self) -> None:
        """Removes the drafts that a kill left, and moves out the files that 0.1.0 kept in the database."""
        for path in self._folder.glob(f"{_DRAFT}*"):
            path.unlink()
        inside = await self._database.rows(
            "SELECT DISTINCT hash FROM documents JOIN blobs ON hash = blob WHERE length(data) > ?", [INLINE_BYTES]
        )
        with suppress(GoferError):  # With no room, they stay where they are, and are read from there.
            for (digest,) in inside:
                await self._move_out(digest)

    async def _move_out(self, digest: str) -> None:
        [(data,)] = await self._database.rows("SELECT data FROM blobs WHERE hash = ?", [digest])
        async with self.draft("A file", in_parts(data)) as draft:
            if draft.hash == digest:
                async with self.placed("A file", draft):
                    await self._database.execute("UPDATE blobs SET data = x'' WHERE hash = ?", [digest])
        await self._database.scrub()

    @contextmanager
    def _explained(self, name: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise disk_full(self._folder.parent, f"{name} does not fit, and was not kept. ") from None
            raise GoferError(f"{name} could not be kept in {self._folder} ({error.strerror}).", "storage") from None


async def in_parts(data: bytes) -> AsyncIterator[memoryview]:
    for start in range(0, len(data), INLINE_BYTES):
        yield memoryview(data)[start : start + INLINE_BYTES]


def _write(file: BinaryIO, digest: "hashlib._Hash", part: bytes | memoryview) -> None:
    file.write(part)
    digest.update(part)


def _sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def _place(draft: Path, path: Path) -> None:
    draft.replace(path)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
