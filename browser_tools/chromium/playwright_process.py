"""Playwright's own process, which stands between Gofer and every browser, and can die or freeze by itself."""

import asyncio
import contextlib
import json
import os
from importlib.resources import files
from typing import Any

from playwright.async_api import Error, Playwright, async_playwright

_STOP_S = 5
_PRELOAD = f"--require {json.dumps(str(files(__package__) / 'large_bodies.cjs'), ensure_ascii=False)}"


class PlaywrightProcess:
    playwright: Playwright

    def __init__(self) -> None:
        self.froze = False
        self._manager = async_playwright()

    async def start(self) -> Playwright:
        # Playwright takes no options for its process, but passes the environment on.
        if _PRELOAD not in (options := os.environ.get("NODE_OPTIONS", "")):
            os.environ["NODE_OPTIONS"] = f"{options} {_PRELOAD}".strip()
        try:
            self.playwright = await self._manager.start()
        except Exception as error:  # If its process dies meanwhile, Playwright raises no error of its own kind.
            raise Error(f"Playwright did not start: {error}") from error
        return self.playwright

    @property
    def has_ended(self) -> bool:
        return self.froze or (self._process is not None and self._process.returncode is not None)

    async def end_if_frozen(self, seconds: float) -> None:
        """Killing it fails every call that waits for it."""
        asking = asyncio.create_task(self._ask())
        # In short waits, so that a pause of Gofer's own process counts for little.
        for _ in range(10):
            if (await asyncio.wait([asking], timeout=seconds / 10))[0]:
                return
        self.froze = True
        self._kill()

    async def _ask(self) -> None:
        """Something that needs no browser."""
        with contextlib.suppress(Error):
            await (await self.playwright.request.new_context()).dispose()

    async def stop(self) -> None:
        stopping = asyncio.create_task(self._manager.__aexit__())
        if not (await asyncio.wait([stopping], timeout=_STOP_S))[0]:
            self._kill()
            await asyncio.wait([stopping], timeout=_STOP_S)

    def _kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            if self._process:
                self._process.kill()

    @property
    def _process(self) -> asyncio.subprocess.Process | None:
        """Playwright has no call for it. In a version that keeps it elsewhere, a frozen one is only left behind."""
        found: Any = self._manager
        for name in ("_client", "_transport", "_proc"):
            found = getattr(found, name, None)
        return found if isinstance(found, asyncio.subprocess.Process) else None
