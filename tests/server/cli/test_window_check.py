"""What the doctor says of the browser's window."""

import pytest

from gofer.agent.settings import Settings
from gofer.browser_tools.chromium import display
from gofer.server.cli import checks

pytestmark = pytest.mark.slow


async def test_a_headless_fallback_is_explained_with_its_cause_and_remedy(monkeypatch):
    monkeypatch.setattr(display, "find_xvfb", lambda: None)
    monkeypatch.setattr(display, "has_desktop", lambda: False)
    monkeypatch.setattr(checks.launch.log, "setLevel", lambda _: None)
    verdict, text = await checks._browser(Settings())
    assert verdict == "note" and "It is headless (there is no display, and Xvfb is not installed)" in text
    assert "`gofer install-browser` installs Xvfb" in text
