import os
import sys

import pytest

from gofer.agent.storage.home import open_home
from tests.support import server
from tests.support.outside import CACHE
from tests.support.packages import from_npm

for name in [name for name in os.environ if name.startswith("GOFER_") and name != "GOFER_BROWSER"]:
    del os.environ[name]
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # The tests start Gofer many times.
os.environ.setdefault("NODE_COMPILE_CACHE", str(CACHE / "node"))  # And Playwright.
if sys.platform == "linux":  # The libraries of macOS do not survive a fork.
    server.forked_command = server.GOFER


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    # pytest-playwright leaves a loop running, which an async test after it would meet. So its files go last.
    last = {item.path for item in items if "playwright" in item.fixturenames}
    items.sort(key=lambda item: (item.path in last, item.path))


@pytest.fixture
async def home(tmp_path):
    async with open_home(tmp_path / "home") as opened:
        yield opened


@pytest.fixture(scope="session")
def npm():
    """The folder of the packages that check Gofer's JavaScript."""
    return from_npm("checkers", "typescript@7.1.2", "axe-core@4.14.1")
