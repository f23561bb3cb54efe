"""A local browser that sees neither Gofer's /tmp nor its home, like Ubuntu's snap."""

import shlex
from pathlib import Path

import psutil
import pytest

from gofer.browser_tools.browser import Browser
from gofer.browser_tools.network.fence import Fence
from tests.support.browsers import KeptLogins, chromium
from tests.support.machines import can_make_namespaces, private_folder
from tests.support.sites import attachment

pytestmark = pytest.mark.slow


async def test_a_download_arrives_whole_and_leaves_no_copy(tmp_path, site, monkeypatch):
    can_make_namespaces()
    confined = tmp_path / "chromium"
    confined.write_text(f'#!/bin/sh\nHOME=/tmp exec {shlex.join([*private_folder("/tmp"), chromium()])} "$@"\n')
    confined.chmod(0o755)
    monkeypatch.setenv("TMPDIR", "/tmp")
    data = bytes(range(256)) * 20_000
    site.pages = {"/": "<a href=/file>file</a>", "/file": attachment("a.bin", data)}
    browser = Browser(path=str(confined), url=None, fence=Fence(["127.0.0.1"]), logins=KeptLogins())
    try:
        session = browser.session("one")
        page = await session.page()
        await page.goto(site.url)
        async with page.expect_download() as begun:
            await page.click("a")
        download = await begun.value
        path = await download.path()
        seen_by_children = (Path(f"/proc/{child.pid}/root{path}") for child in psutil.Process().children(True))
        private = next(filter(Path.exists, seen_by_children))
        assert not path.exists()
        assert await session.download_bytes(download) == data
        assert private.parent.exists() and not private.exists()
    finally:
        await browser.close()
