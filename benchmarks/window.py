"""What a window costs, against a headless browser: python -m benchmarks.window [REPEATS]"""

import asyncio
import os
import sys
import time
from statistics import median

from benchmarks.footprint import footprint
from benchmarks.form import THANKS, by_gofer, form
from gofer.browser_tools.browser import Browser
from gofer.browser_tools.network.fence import Fence
from tests.support.browser import NoLogins, Visitor, serving_site

FORMS, TABS = 5, 3


async def one_run(window, site):
    """A browser of its own, with a tab for each of three threads."""
    browser = Browser(path=None, url=None, fence=Fence(["127.0.0.1"]), logins=NoLogins(), window=window)
    try:
        visitors = [Visitor(browser.session(str(number)), site) for number in range(TABS)]
        start = time.perf_counter()
        await visitors[0].do(("goto", site.url))
        starting = time.perf_counter() - start
        for visitor in visitors[1:]:
            await visitor.do(("goto", site.url))
        await asyncio.sleep(1)  # A browser that has just started is still at work.
        forms = []
        for number in range(FORMS):
            start = time.perf_counter()
            assert THANKS in await by_gofer(visitors[number % TABS], site.url)
            forms.append(time.perf_counter() - start)
        return 1000 * starting, 1000 * median(forms), footprint(os.getpid()).others_mb
    finally:
        await browser.close()


async def measure(repeats):
    runs = {"on": [], "off": []}
    with serving_site() as site:
        site.routes |= {"/": form(), "/booked": f"<h1>{THANKS}</h1>"}
        for _ in range(repeats + 1):
            for window, found in runs.items():
                found.append(await one_run(window, site))
    (start, fill, memory), headless = (
        [median(each) for each in zip(*found[1:], strict=True)] for found in runs.values()
    )
    print(f"start and first page: {start:.0f} ms windowed, {headless[0]:.0f} ms headless = {start / headless[0]:.2f}")
    print(f"twelve-field form: {fill:.0f} ms windowed, {headless[1]:.0f} ms headless = {fill / headless[1]:.2f}")
    print(
        f"memory, {TABS} tabs: {memory:.0f} MB windowed, {headless[2]:.0f} MB headless = {memory - headless[2]:+.0f} MB"
    )


if __name__ == "__main__":
    asyncio.run(measure(int(sys.argv[1]) if sys.argv[1:] else 9))
