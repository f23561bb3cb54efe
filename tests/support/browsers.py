"""Real browsers for Gofer to connect to."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from gofer.agent.settings import Settings
from gofer.browser_tools.browser import Browser
from gofer.browser_tools.chromium.display import find_xvfb
from gofer.browser_tools.chromium.launch import find_browser
from gofer.browser_tools.network.fence import Fence
from tests.support.outside import ROOT
from tests.support.sites import wait_for

# The browsers of these tests look up no outside name, whatever flags a real remote one would have.
QUIET = "--host-resolver-rules=MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.*, EXCLUDE 10.*"

_SHELL = None if os.environ.get("GOFER_BROWSER") else shutil.which("chromium-headless-shell")
LIGHT = {"browser": _SHELL, "window": "off"} if _SHELL else {}
"""Settings for tests that are not about the browser: the same engine with no window, where it is installed."""
WHOLE = {"browser": None, "window": None}
"""Settings that undo those, for the browser that users have."""


class KeptLogins(dict):
    async def load(self, profile):
        return self.get(profile)

    async def save(self, profile, state):
        self[profile] = state


def chromium():
    return find_browser(Settings().browser)


@asynccontextmanager
async def open_browser(fence=None, logins=None, url=None, gate=None, **options):
    logins = KeptLogins() if logins is None else logins
    browser = Browser(
        path=chromium(), url=url, gate=gate, fence=fence or Fence(["127.0.0.1"]), logins=logins, **options
    )
    try:
        yield browser
    finally:
        await browser.close()


@asynccontextmanager
async def browser_with_window(window, fence=None):
    """`window` is "on" or "off". Other tests get the default, which is a window wherever Xvfb is installed."""
    if window == "on" and not (find_xvfb() or os.environ.get("CI")):
        pytest.skip("Xvfb is not installed")
    async with open_browser(fence, window=window) as browser:
        yield browser


def ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def kill_tree(pid):
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


@dataclass
class Remote:
    url: str
    pid: int


@contextmanager
def _running(command, address):
    with tempfile.NamedTemporaryFile() as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)

        def announced():
            text = Path(output.name).read_text()
            assert process.poll() is None, text
            return re.search(address, text)

        try:
            yield Remote(wait_for(announced)[1], process.pid)
        finally:
            kill_tree(process.pid)
            process.wait()


@contextmanager
def playwright_server(inside=(), node_options=None):
    """As deploy/ runs it, but headless, and on loopback unless it has a machine of its own."""
    options = json.loads((ROOT / "deploy/browser-server.json").read_text())
    options |= {"executablePath": chromium(), "args": [*options["args"], QUIET], "headless": True} | (
        {} if inside else {"host": "127.0.0.1", "port": 0}
    )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        config = Path(folder, "options.json")
        config.write_text(json.dumps(options))
        server = [sys.executable, "-m", "playwright", "launch-server", "--browser", "chromium", "--config", config]
        variables = [f"TMPDIR={folder}", *([f"NODE_OPTIONS={node_options}"] if node_options else [])]
        with _running(["env", *variables, *inside, *server], r"(ws://\S+)\n") as remote:
            yield remote


@contextmanager
def cdp_endpoint(inside=()):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        flags = ["--headless", "--no-sandbox", "--remote-debugging-port=0", f"--user-data-dir={folder}", QUIET]
        with _running(
            ["env", f"TMPDIR={folder}", *inside, chromium(), *flags], r"listening on ws://([\d.:]+)/"
        ) as remote:
            yield Remote(f"http://{remote.url}", remote.pid)
