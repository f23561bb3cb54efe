"""Whether Actual Budget, whose login is in IndexedDB, stays signed in: python -m benchmarks.logins"""

import asyncio
import sys
import time

from benchmarks.errands.apps.tools import MODERN, started
from tests.support.browser import Visitor
from tests.support.browsers import KeptLogins, open_browser, playwright_server

SAVINGS = [("wait", "Savings"), ("click", "Savings"), ("wait", "Add New")]


async def is_signed_in(browser, url, after):
    start = time.perf_counter()
    result = await Visitor(browser.session(after), None).act(("goto", url), *SAVINGS)
    print(f"after {after}: {'signed in' if result.ok else result.page.text} ({time.perf_counter() - start:.1f} s)")
    return result.ok


async def measure(url, password):
    logins, found = KeptLogins(), []
    async with open_browser(logins=logins) as browser:
        signing_in = [("wait", "Sign in"), ("fill", "Password", password), ("click", "Sign in")]
        opening = [("wait", "Household"), ("click", "Household"), *SAVINGS]
        await Visitor(browser.session("first"), None).do(("goto", url), *signing_in, *opening)
        await browser.close_idle(0)
        assert not browser.status()["running"]
        found.append(await is_signed_in(browser, url, "idle closing"))
    with playwright_server() as remote:
        async with open_browser(logins=logins, url=remote.url) as browser:
            found.append(await is_signed_in(browser, url, "a restart and a move to a remote browser"))
    print(f"saved: {sum(map(len, logins.values())) / 1e6:.1f} MB")
    return all(found)


if __name__ == "__main__":
    with started(MODERN, "actual") as (_, facts):
        sys.exit(not asyncio.run(measure(facts["url"], facts["password"])))
