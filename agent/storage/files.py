"""The files that a thread holds: downloads, attachments and what the user sent from the phone."""

import asyncio
import mimetypes
import re
import unicodedata
from collections.abc import AsyncIterable, AsyncIterator, Callable
from contextlib import suppress
from pathlib import PurePosixPath

from gofer.agent.events import FileHeld
from gofer.agent.secrets.mask import Mask
from gofer.agent.storage.big_files import INLINE_BYTES, in_parts
from gofer.agent.storage.record import Blob, Record
from gofer.errors import GoferError
from gofer.limits import check_file_size
from gofer.text import numbered_names
from gofer.urls import origin_of

_NAME_CHARS = 150

Check = Callable[[], None] | None
"""May refuse a file at the last moment, by raising."""


def plain_name(name: str) -> str:
    """The last part of a path, without control characters or those that reverse how a name reads."""
    last = re.split(r"[/\\]", unicodedata.normalize("NFC", name))[-1]
    shown = "".join(char for char in " ".join(last.split()) if unicodedata.category(char) not in ("Cc", "Cf", "Cs"))
    path = PurePosixPath(shown.strip(". ") or "file")
    suffix = path.suffix[:12]
    return path.stem[: _NAME_CHARS - len(suffix)] + suffix


class HeldFiles:
    def __init__(self, record: Record, thread: str) -> None:
        self._record, self._thread, self._mask = record, thread, record.vault.mask
        self._naming = asyncio.Lock()

    async def all(self) -> list[FileHeld]:
        events = await self._record.events(self._thread, types=["file"])
        return [event for event in events if isinstance(event, FileHeld)]

    async def hold(self, name: str, data: bytes, origin: str, media_type: str | None = None) -> FileHeld:
        """The same bytes under the same name are held once; other bytes get a name such as `scan (2).pdf`."""
        # A site may echo a secret into a download. The user's own files are never changed.
        mask = self._mask if origin_of(origin.removeprefix("blob:")) else None
        name = plain_name(mask(name) if mask else name)
        check_file_size(name, len(data))
        data = await asyncio.to_thread(_masked, data, mask)
        if len(data) > INLINE_BYTES:
            return await self._hold_big(name, in_parts(data), origin, media_type)
        return await self._store(name, Blob(data, lasting=True), len(data), origin, media_type)

    async def receive(self, name: str, parts: AsyncIterator[bytes], origin: str, announced: int = 0) -> FileHeld:
        """Like `hold`, for the user's own file as it arrives. At most 1 MB of it is in memory."""
        name, start, deletions = plain_name(name), bytearray(), self._record.deletions[self._thread]
        check_file_size(name, announced)
        if announced > INLINE_BYTES:
            self._record.big_files.check_room(name, announced)

        def check_thread() -> None:
            if self._record.deletions[self._thread] != deletions:
                raise GoferError(f"{name} was not kept: its thread was deleted.")

        async def whole() -> AsyncIterator[bytes]:
            size = len(start)
            yield bytes(start)
            async for part in parts:
                check_file_size(name, size := size + len(part))
                yield part

        async for part in parts:
            start += part
            if len(start) > INLINE_BYTES:
                return await self._hold_big(name, whole(), origin, None, check_thread)
        if not start:
            raise GoferError(f"{name} is empty; if it lives in a cloud folder, download it to the phone first.")
        return await self._store(name, Blob(bytes(start), lasting=True), len(start), origin, None, check_thread)

    async def _hold_big(
        self,
        name: str,
        parts: AsyncIterable[bytes | memoryview],
        origin: str,
        media_type: str | None,
        check: Check = None,
    ) -> FileHeld:
        big_files = self._record.big_files
        async with big_files.draft(name, parts) as draft, big_files.placed(name, draft):
            blob = Blob(b"", lasting=True, beside=draft.hash)
            return await self._store(name, blob, draft.size, origin, media_type, check)

    async def _store(
        self, name: str, blob: Blob, size: int, origin: str, media_type: str | None, check: Check = None
    ) -> FileHeld:
        async with self._naming:
            taken = {file.name.casefold(): file for file in await self.all()}
            if check:
                check()
            names = numbered_names(PurePosixPath(name).name)
            name = next(n for n in names if n.casefold() not in taken or taken[n.casefold()].blob == blob.hash)
            if name.casefold() in taken:
                return taken[name.casefold()]
            media_type = media_type or mimetypes.guess_type(name)[0] or "application/octet-stream"
            file = FileHeld(name=name, media_type=media_type, size=size, blob=blob.hash, origin=self._mask(origin))
            [stored] = await self._record.append(self._thread, file, blobs=[blob])
            return file.model_copy(update=dict(stored))

    async def find(self, name: str) -> FileHeld | None:
        wanted = unicodedata.normalize("NFC", name).strip().casefold()
        return next((file for file in await self.all() if file.name.casefold() == wanted), None)

    async def read(self, file: FileHeld) -> bytes:
        if (data := await self._record.blob(file.blob)) is None:
            raise GoferError(f"The content of {file.name} is missing from Gofer's data folder.", "storage")
        return data


def _masked(data: bytes, mask: Mask | None) -> bytes:
    with suppress(UnicodeDecodeError):
        return mask(data.decode()).encode() if mask else data
    return data
