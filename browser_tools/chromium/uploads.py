"""Putting a large file on the browser's disk, wherever that is.

A file that a script made in memory comes back whole, several times, in the events about the request that sends it.
One that was picked from the disk does not.
"""

import asyncio
import base64
import contextlib
import secrets
import shutil
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractAsyncContextManager
from pathlib import Path

from playwright.async_api import BrowserContext, CDPSession, Error, Page

from gofer.browser_tools.chromium.tasks import start_task

PART = 1 << 20
_SAVE_S, _EMPTY_S = 500, 5
_ADD_PART = """part => {
  const bytes = Uint8Array.fromBase64?.(part) ?? Uint8Array.from(atob(part), character => character.charCodeAt(0));
  (window.parts ??= []).push(new Blob([bytes]));
}"""
_SAVE = """name => {
  const href = URL.createObjectURL(new Blob(window.parts ?? [], {type: "application/octet-stream"}));
  Object.assign(document.createElement("a"), {href, download: name}).click();
}"""


def encoded_parts(data: bytes) -> Iterator[str]:
    return (base64.b64encode(data[start : start + PART]).decode() for start in range(0, max(len(data), 1), PART))


class Uploads:
    def __init__(
        self, cdp: CDPSession, scratch: Callable[[], AbstractAsyncContextManager[BrowserContext]], is_local: bool
    ) -> None:
        self._cdp, self._scratch, self._is_local = cdp, scratch, is_local
        # By folder, the name of a file that the browser saved itself. None for one that was written here.
        self._placed: dict[str, str | None] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    async def paths(self, page: Page, name: str, data: bytes) -> AsyncIterator[str]:
        """Where the browser may find the file, the cheapest first. It stays there until `page` closes."""
        if self._is_local:  # A snap has a /tmp of its own, and will not find it.
            with contextlib.suppress(OSError):
                self._keep_for(page, folder := tempfile.mkdtemp(prefix="gofer-upload-"), None)
                await asyncio.to_thread(Path(folder, name).write_bytes, data)
                yield str(Path(folder, name))
        self._keep_for(page, folder := f"/tmp/gofer-upload-{secrets.token_hex(12)}", name)
        if await self._saved(folder, name, data, _SAVE_S):
            yield f"{folder}/{name}"

    async def close(self) -> None:
        await asyncio.gather(*self._tasks, *map(self._remove, list(self._placed)), return_exceptions=True)

    def _keep_for(self, page: Page, folder: str, name: str | None) -> None:
        self._placed[folder] = name
        page.once("close", lambda _: start_task(self._remove(folder), self._tasks))

    async def _remove(self, folder: str) -> None:
        """A browser cannot be told to delete a file, but saves an empty one over it."""
        if name := self._placed.pop(folder, None):
            await self._saved(folder, name, b"", _EMPTY_S)
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

    async def _saved(self, folder: str, name: str, data: bytes, seconds: float) -> bool:
        """A blank page gets the bytes and downloads them. False also if the browser would change the name."""
        with contextlib.suppress(Error, TimeoutError):
            async with asyncio.timeout(seconds), self._scratch() as context:
                page = await context.new_page()
                target = await (await context.new_cdp_session(page)).send("Target.getTargetInfo")
                place = {"browserContextId": target["targetInfo"]["browserContextId"], "downloadPath": folder}
                await self._cdp.send(
                    "Browser.setDownloadBehavior", place | {"behavior": "allow", "eventsEnabled": True}
                )
                for part in encoded_parts(data):
                    await page.evaluate(_ADD_PART, part)
                async with page.expect_download() as begun:
                    await page.evaluate(_SAVE, name)
                download = await begun.value
                if download.suggested_filename != name:
                    await download.cancel()
                    self._placed[folder] = download.suggested_filename
                    return False
                return not await download.failure()
        return False
