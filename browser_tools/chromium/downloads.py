"""The bytes of a download, wherever the browser's disk is."""

import asyncio
import base64
import contextlib
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.async_api import CDPSession, Download, Error

from gofer.browser_tools.chromium.launch import reason_of
from gofer.errors import GoferError
from gofer.limits import check_file_size

_POLL_S = 0.2
_STALLED_S = 60
_SLICE = 4 << 20
_READ_SLICE = """(input, [start, end]) => new Promise((resolve, reject) => {
  const reader = new FileReader();
  reader.onload = () => resolve(reader.result.slice(reader.result.indexOf(',') + 1));
  reader.onerror = () => reject(reader.error);
  reader.readAsDataURL(input.files[0].slice(start, end));
})"""


@dataclass
class Progress:
    url: str
    size: int = 0
    received: int = 0
    moved_at: float = field(default_factory=time.monotonic)


class Downloads:
    def __init__(self, *, streamed: bool) -> None:
        """`streamed`: whether a Playwright server sends the files. Otherwise Playwright only knows their paths."""
        self.browser_pid: int | None = None
        self._streamed = streamed
        self._running: dict[str, Progress] = {}

    async def follow(self, cdp: CDPSession) -> None:
        """Track sizes here: Playwright reports only a download's end, and one past the limit may never end."""
        cdp.on("Browser.downloadWillBegin", self._begun)
        cdp.on("Browser.downloadProgress", self._progressed)
        # The events cover the whole browser, but asking for them changes one context, so a spare one is used.
        spare = await cdp.send("Target.createBrowserContext")
        await cdp.send("Browser.setDownloadBehavior", spare | {"behavior": "deny", "eventsEnabled": True})
        await cdp.send("Target.disposeBrowserContext", spare)

    def _begun(self, event: dict[str, Any]) -> None:
        self._running[event["guid"]] = Progress(event["url"])

    def _progressed(self, event: dict[str, Any]) -> None:
        if event["state"] != "inProgress":
            self._running.pop(event["guid"], None)
        elif progress := self._running.get(event["guid"]):
            if event["receivedBytes"] != progress.received:
                progress.received, progress.moved_at = event["receivedBytes"], time.monotonic()
            progress.size = max(event["totalBytes"], progress.received)

    async def read(self, download: Download) -> bytes:
        name = download.suggested_filename
        try:
            if await self._failure(download):
                raise GoferError(f"The download of {name} broke off; try it again.", "site")
            if self._streamed or (path := await download.path()).exists():
                data = await _read_copy(download)
            else:  # The browser is on another machine, or has a /tmp of its own, as a snap has.
                try:
                    data = await _read_in_browser(download)
                finally:
                    self._delete_private(path)
            await download.delete()
        except Error as error:
            message = f"{name} could not be taken from the browser ({reason_of(error.message)}); try it again."
            raise GoferError(message, "browser") from None
        return data

    def _delete_private(self, path: Path) -> None:
        """Playwright cannot delete a file that it does not see. Linux shows a process's own mounts under /proc."""
        if self.browser_pid:
            with contextlib.suppress(OSError):
                Path(f"/proc/{self.browser_pid}/root{path}").unlink()

    async def _failure(self, download: Download) -> str | None:
        ending = asyncio.create_task(download.failure())
        try:
            while not (await asyncio.wait([ending], timeout=_POLL_S))[0]:
                for progress in self._running.values():
                    if progress.url == download.url:
                        check_file_size(download.suggested_filename, progress.size)
                        if time.monotonic() - progress.moved_at > _STALLED_S:
                            return "stalled"
            return ending.result()
        finally:
            if ending.cancel():
                with contextlib.suppress(Error, TimeoutError):
                    await asyncio.wait_for(download.cancel(), _POLL_S)


async def _read_copy(download: Download) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "download")
        await download.save_as(file)
        check_file_size(download.suggested_filename, file.stat().st_size)
        return await asyncio.to_thread(file.read_bytes)


async def _read_in_browser(download: Download) -> bytes:
    """A blank page picks the file from its machine's disk, as for an upload, and reads it out."""
    context = download.page.context
    async with await context.new_page() as page:
        await page.set_content("<input type=file>")
        cdp = await context.new_cdp_session(page)
        found = await cdp.send("Runtime.evaluate", {"expression": "document.querySelector('input')"})
        picked = {"objectId": found["result"]["objectId"], "files": [str(await download.path())]}
        await cdp.send("DOM.setFileInputFiles", picked)
        size = await page.eval_on_selector("input", "input => input.files[0].size")
        check_file_size(download.suggested_filename, size)
        # An empty slice is read too: that is what fails if the file is not there.
        starts = range(0, size or 1, _SLICE)
        slices = [await page.eval_on_selector("input", _READ_SLICE, [start, start + _SLICE]) for start in starts]
    return b"".join(base64.b64decode(text) for text in slices)
