"""The browser that all threads share, with one session of tabs for each."""

import time
from collections.abc import Collection
from typing import Any

from gofer.browser_tools.chromium.instance import Instance, Source
from gofer.browser_tools.chromium.launch import Window, shown
from gofer.browser_tools.chromium.region import RegionSource, no_region
from gofer.browser_tools.chromium.site_storage import Logins
from gofer.browser_tools.chromium.supervisor import Supervisor
from gofer.browser_tools.network.checkpoint import NOWHERE
from gofer.browser_tools.network.fence import Fence
from gofer.browser_tools.tabs.session import Session

__all__ = ["Browser", "Logins"]


class Browser:
    def __init__(
        self,
        *,
        path: str | None,
        url: str | None,
        fence: Fence,
        logins: Logins,
        gate: str | None = None,
        window: Window = "auto",
        region: RegionSource = no_region,
    ) -> None:
        self.fence = fence
        self._supervisor = Supervisor(Source(path, url, gate, window, region), fence, logins, self._lose_tabs)
        self._sessions: dict[str, Session] = {}

    def session(self, key: str) -> Session:
        if key not in self._sessions:
            self._sessions[key] = Session(self._supervisor)
        return self._sessions[key]

    async def pdf_of(self, html: str) -> bytes:
        """Print `html` with no script and no network."""

        async def printed(instance: Instance) -> bytes:
            async with instance.scratch(java_script_enabled=False, proxy=NOWHERE) as context:
                await context.route("**", lambda route: route.abort("aborted"))
                page = await context.new_page()
                await page.set_content(html)
                margin: Any = dict.fromkeys(("top", "right", "bottom", "left"), "15mm")
                return await page.pdf(format="A4", print_background=True, margin=margin)

        return await self._supervisor.run(printed)

    async def follow_region(self) -> None:
        """Call when the user's time zone or languages may have changed. Open tabs stay as they are otherwise."""
        if instance := self._supervisor.instance:
            await instance.regional.change(await self._supervisor.source.region())

    async def release(self, key: str) -> None:
        if session := self._sessions.pop(key, None):
            await session.close()

    async def close_idle(self, seconds: float, keep: Collection[str] = ()) -> None:
        """Close tabs unused for that long, unless watched or in `keep`; then the browser, if it has none left."""
        since = time.monotonic() - seconds
        for key, session in list(self._sessions.items()):
            if session.used_at <= since and key not in keep and not session.watchers:
                await session.close()
        await self._supervisor.end_if_unused(since, lambda: any(each.tabs for each in self._sessions.values()))

    async def close(self) -> None:
        await self._supervisor.close()

    def _lose_tabs(self, why: str) -> None:
        for session in self._sessions.values():
            session.lose_tabs(why)

    def status(self) -> dict[str, Any]:
        instance, url = self._supervisor.instance, self._supervisor.source.url
        launched = instance.launched if instance else None
        return {
            "running": instance is not None,
            "remote": shown(url) if url else None,
            "version": instance and instance.browser.version,
            "sandbox": launched and launched.sandboxed,
            "window": launched and launched.display is not None,
            "fence": instance and ("checkpoint" if instance.checkpoint else "gate"),
            "profiles": sorted(instance.profiles) if instance else [],
            "tabs": sum(len(session.pages) for session in self._sessions.values()),
        }
