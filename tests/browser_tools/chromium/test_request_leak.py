"""Ended requests are freed, and Playwright is none the worse for it."""

import gc
import json
import weakref
from importlib.resources import files

import pytest

from gofer.browser_tools.chromium import request_leak
from tests.support.browser import Reply, Visitor, running_browser, serving_site
from tests.support.browsers import playwright_server

LOAD = """count => Promise.all(Array.from({length: count}, () => new Promise(
    (onerror) => Object.assign(new Image(), {src: `/picture?${Math.random()}`, onerror}))))"""


@pytest.fixture
def site():
    with serving_site() as served:
        yield served


def test_the_installed_playwright_is_the_known_one():
    assert request_leak.KNOWN, (
        "Check request_leak.py against this version's connection and channel owner, then name it there."
    )


async def load_and_free(visitor, count):
    page, requests = await visitor.session.page(), []

    def note(request):
        if request.resource_type == "image":
            requests.append(weakref.ref(request))

    page.on("request", note)
    await page.evaluate(LOAD, count)
    await visitor.until(lambda: len(requests) >= count and (gc.collect(), not any(each() for each in requests))[1])
    page.remove_listener("request", note)


def known_to(page):
    return sum(each._type in ("Request", "Response") for each in page._impl_obj._connection._objects.values())


async def test_pictures_are_freed_whether_they_load_or_fail_and_a_closed_tab_leaves_nothing(site):
    async with running_browser() as browser:
        visitor = Visitor(browser.session("one"), site)
        await visitor.open("Home")
        for reply in (Reply("no picture"), Reply("", 302, {"Location": "http://127.0.0.1:1/"})):
            site.routes["/picture"] = reply
            await load_and_free(visitor, 20)
        page = await visitor.session.page()
        assert known_to(page) > 40
        await page.close()
        await visitor.until(lambda: not known_to(page))


async def test_a_request_that_is_still_held_works_as_before(visitor, site):
    site.routes["/old"], site.routes["/new"] = Reply("", 302, {"Location": "/new"}), Reply("Seat 4C")
    await visitor.open("Home")
    page = await visitor.session.page()
    async with page.expect_request("**/old") as asked:
        await page.evaluate("fetch('/old').then((reply) => reply.text())")
    await load_and_free(visitor, 1)
    response = await (await asked.value).redirected_to.response()
    assert (response.status, await response.body()) == (200, b"Seat 4C")


async def test_a_page_that_ends_long_after_its_request_still_opens(visitor, site):
    """Playwright's answer then names objects that were given up."""
    site.routes |= {"/slow": "<script src=/late.js></script>Arrived", "/late.js": Reply("", delay=2)}
    page = await visitor.session.page()
    assert (await page.goto(f"{site.url}/slow")).status == 200


async def test_playwright_can_drop_them_itself_past_its_limit(site, tmp_path):
    """The limit is 10,000, which would take minutes to reach."""
    limit, lowering = 100, tmp_path / "limit.cjs"
    library = json.dumps(str(files("playwright") / "driver/package/lib/coreBundle.js"))
    lowering.write_text(f"require({library}).server.setMaxDispatchersForTest({limit})")
    with playwright_server(node_options=f"--require {json.dumps(str(lowering))}") as remote:
        async with running_browser(remote.url) as browser:
            visitor = Visitor(browser.session("one"), site)
            await visitor.open("Home")
            page = await visitor.session.page()
            for _ in range(3):
                await load_and_free(visitor, limit * 3 // 4)
            assert known_to(page) <= 2 * limit
            assert "Again" in await visitor.open("Again")
            assert visitor.session.current is page
