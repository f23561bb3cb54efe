"""Whose a request is that the browser has paused."""

from collections.abc import Sequence

from gofer.browser_tools.chromium.interceptor import Sender
from gofer.browser_tools.tabs.tab import Tab
from gofer.urls import origin_of


def whose(sender: Sender, tabs: Sequence[Tab]) -> int:
    """How surely it comes from one of these tabs, from 0 to 3.

    Threads that have one site open share its service worker, so several may have a claim.
    """
    if any(frame in tab.frames for tab in tabs for frame in sender.frames):
        return 3
    tabs = [tab for tab in tabs if None in (sender.context, tab.context_id) or tab.context_id == sender.context]
    if sender.origin and any(origin_of(frame.url) == sender.origin for tab in tabs for frame in tab.page.frames):
        return 2
    in_context = any(tab.context_id == sender.context for tab in tabs) if sender.context else False
    return int(in_context or (bool(tabs) and sender == Sender()))
