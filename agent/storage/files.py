"""The files that a thread holds: downloads, attachments and what the user sent from the phone."""

import asyncio
import mimetypes
import re
import unicodedata
from contextlib import suppress
from itertools import count
from pathlib import PurePosixPath

from gofer.agent.events import FileHeld
from gofer.agent.secrets.mask import Mask
from gofer.agent.storage.record import Blob, Record
from gofer.errors import GoferError
from gofer.limits import check_file_size
from gofer.urls import origin_of

_NAME_CHARS = 150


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
        path = PurePosixPath(plain_name(mask(name) if mask else name))
        check_file_size(path.name, len(data))
        blob = await asyncio.to_thread(_blob, data, mask)
        async with self._naming:
            taken = {file.name.casefold(): file for file in await self.all()}
            names = (path.name if number == 1 else f"{path.stem} ({number}){path.suffix}" for number in count(1))
            name = next(n for n in names if n.casefold() not in taken or taken[n.casefold()].blob == blob.hash)
            if name.casefold() in taken:
                return taken[name.casefold()]
            media_type = media_type or mimetypes.guess_type(name)[0] or "application/octet-stream"
            file = FileHeld(
                name=name, media_type=media_type, size=len(blob.data), blob=blob.hash, origin=self._mask(origin)
            )
            [stored] = await self._record.append(self._thread, file, blobs=[blob])
            return file.model_copy(update=dict(stored))

    async def find(self, name: str) -> FileHeld | None:
        wanted = unicodedata.normalize("NFC", name).strip().casefold()
        return next((file for file in await self.all() if file.name.casefold() == wanted), None)

    async def read(self, file: FileHeld) -> bytes:
        if (data := await self._record.blob(file.blob)) is None:
            raise GoferError(f"The content of {file.name} is missing from the database.", "storage")
        return data


def _blob(data: bytes, mask: Mask | None) -> Blob:
    with suppress(UnicodeDecodeError):
        data = mask(data.decode()).encode() if mask else data
    return Blob(data, lasting=True)
