"""Freeing Playwright's objects for requests that have ended.

Its connection holds some 15 kB for each, up to 10,000 of them or until their tab closes, and it has no call to let go
(microsoft/playwright-python#2191). Only this file reaches into Playwright, and only into a version that it knows.
"""

from __future__ import annotations

import asyncio
import weakref
from importlib.metadata import version
from typing import Any

from playwright.async_api import Page, Request

KNOWN = version("playwright").startswith("1.66.")
_LAST_WORD_S = 1


def free_ended_requests(page: Page) -> None:
    """An ended request then lives only as long as something of ours holds it, and works as before."""
    if KNOWN:
        page.on("requestfinished", _shed_soon)
        page.on("requestfailed", _shed_soon)


def _shed_soon(request: Request) -> None:
    asyncio.get_running_loop().call_later(_LAST_WORD_S, _shed, request._impl_obj)


def _shed(held: Any) -> None:
    if held._connection._objects.get(held._guid) is held:
        held._parent._objects[held._guid] = _Stub(held, held._parent)


class _Stub:
    """Takes an object's place in the connection, which fails on a message about an object that it does not know."""

    __slots__ = ("_connection", "_guid", "_held", "_objects", "_parent", "_type")

    def __init__(self, held: Any, parent: Any) -> None:
        self._connection, self._guid, self._type, self._parent = held._connection, held._guid, held._type, parent
        self._held = weakref.ref(held)
        self._objects = {guid: _Stub(child, self) for guid, child in held._objects.items()}
        self._connection._objects[self._guid] = self

    @property
    def _channel(self) -> object:
        return getattr(self._held(), "_channel", None)

    def _dispose(self, reason: str | None) -> None:
        self._parent._objects.pop(self._guid, None)
        self._connection._objects.pop(self._guid, None)
        for child in list(self._objects.values()):
            child._dispose(reason)
