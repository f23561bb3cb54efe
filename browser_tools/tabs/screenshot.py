"""Screenshots. One pixel of them is one pixel of a position in a step."""

import asyncio
import base64
import contextlib

from playwright.async_api import Error

from gofer.browser_tools.tabs.document import Gone
from gofer.browser_tools.tabs.tab import Hung, Interrupted, Tab

_PICTURE_S = 3


async def screenshot_of(tab: Tab, quality: int = 60) -> bytes | None:
    """None if the tab cannot be drawn just now. It asks the browser, since a held navigation silences the page."""
    if tab.closed or tab.question:
        return None
    with contextlib.suppress(TimeoutError, Gone, Hung, Interrupted):
        async with asyncio.timeout(_PICTURE_S):
            wire = await tab.wire()
            for _ in range(3):
                # A page that has only just loaded may have no frame to show yet.
                with contextlib.suppress(Error):
                    shot = await wire.send(
                        "Page.captureScreenshot", {"format": "jpeg", "quality": quality, "optimizeForSpeed": True}
                    )
                    return base64.b64decode(shot["data"])
    return None
