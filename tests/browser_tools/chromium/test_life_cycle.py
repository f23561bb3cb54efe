import asyncio
import json
import sys
import time

import psutil
import pypdfium2
import pytest
from playwright.async_api import Error

from gofer.errors import GoferError
from tests.support.browsers import KeptLogins, ended, open_browser
from tests.support.outside import ROOT
from tests.support.sites import attachment, serving_site, until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def logins():
    return KeptLogins()


@pytest.fixture(scope="module")
async def shared(logins):
    async with open_browser(logins=logins) as opened:
        yield opened


@pytest.fixture
async def session(shared, request):
    yield shared.session(request.node.name)
    await shared.release(request.node.name)


async def sign_in(session, site, name):
    """Leaves a cookie with no expiry, and an item in local storage."""
    site.pages["/in"] = lambda request: request.answer(
        f"<script>localStorage.who = '{name}'</script>", Set_Cookie=f"who{site.port}={name}"
    )
    await (await session.page()).goto(f"{site.url}/in")


async def who(session, site):
    page = await session.page()
    await page.goto(f"{site.url}/home")
    cookies = {cookie["name"]: cookie["value"] for cookie in await page.context.cookies()}
    return cookies.get(f"who{site.port}"), await page.evaluate("localStorage.who")


def chromium_process():
    return next(child for child in psutil.Process().children(True) if "--remote-debugging-pipe" in child.cmdline())


async def test_threads_share_logins_but_not_tabs(shared, session, site):
    other = shared.session("other")
    first, again, second = await asyncio.gather(session.page(), session.page(), other.page())
    assert first is again is not second
    await sign_in(session, site, "ana")
    assert await who(other, site) == ("ana", "ana")
    assert (session.url, session.pages) == (f"{site.url}/in", [first])
    await shared.release("other")
    assert second.is_closed()


async def test_two_profiles_hold_two_accounts_of_one_site(session, site):
    await sign_in(session, site, "ana")
    await session.use_profile("Work")
    assert await who(session, site) == (None, None)
    await sign_in(session, site, "ben")
    await session.use_profile("default")
    assert session.url == f"{site.url}/in"
    assert await who(session, site) == ("ana", "ana")
    await session.use_profile("work")
    assert await who(session, site) == ("ben", "ben")


async def test_logins_save_themselves_even_for_a_site_that_was_left_at_once(session, site, logins):
    await sign_in(session, site, "passing-by")
    await (await session.page()).goto("about:blank")
    await until(lambda: logins.get("default", "").count("passing-by") == 2)


async def test_a_saved_cookie_that_the_browser_refuses_costs_no_other(session, site, logins):
    good = {"name": f"who{site.port}", "value": "ana", "domain": "127.0.0.1", "path": "/"}
    logins["damaged"] = json.dumps({"cookies": [good | {"name": "a;b"}, good], "origins": []})
    await session.use_profile("damaged")
    assert await who(session, site) == ("ana", None)


async def test_a_crashed_tab_comes_back_at_its_address(session, site):
    page = await session.page()
    await page.goto(f"{site.url}/form")
    async with page.expect_event("crash"):
        crashing = asyncio.create_task((await page.context.new_cdp_session(page)).send("Page.crash"))
    assert (await session.page()).url == f"{site.url}/form"
    assert "The tab crashed" in session.take_notes()[0]
    await asyncio.gather(crashing, return_exceptions=True)


async def test_a_page_stuck_in_a_loop_gives_way_to_a_blank_tab_and_other_threads_keep_theirs(shared, session, site):
    bystander = await shared.session("bystander").page()
    page = await session.page()
    await page.goto(site.url)
    await page.evaluate("setTimeout(() => { navigator.sendBeacon('/looping'); for (;;); })")
    await until(lambda: "/looping" in site.asked)
    await session.save_logins()
    await session.replace_tab()
    assert await (await session.page()).evaluate("location.href") == "about:blank"
    assert await shared.session("bystander").page() is bystander
    await shared.release("bystander")


async def test_a_popup_that_closes_hands_back_to_its_opener(session, site):
    page = await session.page()
    await page.goto(site.url)
    await page.evaluate("() => { open('/popup') }")
    await until(lambda: len(session.pages) == 2)
    session.switch(popup := session.pages[1])
    await popup.close()
    assert await session.page() is page
    assert session.take_notes() == []


async def test_a_flood_of_popups_is_bounded(session, site, monkeypatch):
    monkeypatch.setattr("gofer.browser_tools.tabs.session.MOST_TABS", 2)
    page = await session.page()
    await page.evaluate("for (let n = 0; n < 3; n++) open()")
    await until(lambda: len(session.activity.popups) == 3)
    assert await session.page() is page
    assert session.pages == [page, session.activity.popups[-1]]


async def test_stop_while_a_tab_opens_leaves_one_tab(session):
    opening = asyncio.create_task(session.page())
    await asyncio.sleep(0)
    opening.cancel()
    page = await session.page()
    assert session.pages == [page]


async def test_an_endless_download_is_refused_at_the_limit(session, site, monkeypatch):
    def endless(request):
        attachment("endless.bin", b"")(request)
        while True:
            request.wfile.write(bytes(1 << 16))
            request.wfile.flush()
            time.sleep(0.01)

    monkeypatch.setattr("gofer.limits.FILE_BYTES", 1 << 20)
    site.pages = {"/": "<a href=/file>File</a>", "/file": endless}
    page = await session.page()
    await page.goto(site.url)
    async with page.expect_download() as begun:
        await page.click("a")
    with pytest.raises(GoferError, match="over the limit of 1 MB"):
        await session.download_bytes(await begun.value)
    assert await (await begun.value).failure() == "canceled"


async def test_a_host_that_is_down_is_explained(session):
    with serving_site() as gone:
        pass
    with pytest.raises(Error):
        await (await session.page()).goto(gone.url)
    assert "cannot be reached (connection refused)" in session.take_notes()[0]


async def test_a_mail_is_printed_with_no_script_and_no_network(shared, site):
    html = f"""<meta http-equiv=refresh content="0;url={site.url}"><img src="{site.url}/pixel"><p>Order 4417</p>
        <iframe src="{site.url}"></iframe><iframe src="file://{ROOT}/pyproject.toml"></iframe>
        <script>document.write('scripted')</script>"""
    text = pypdfium2.PdfDocument(await shared.pdf_of(html))[0].get_textpage().get_text_range()
    assert text.strip() == "Order 4417"
    assert site.connections == 0


async def test_idle_tabs_and_then_the_browser_close_and_come_back_signed_in(shared, session, site):
    await sign_in(session, site, "idle")
    await who(session, site)
    busy = await shared.session("busy").page()
    process = chromium_process()
    await shared.close_idle(3600)
    assert session.url
    await shared.close_idle(0, keep={"busy"})
    assert session.url is None
    assert not busy.is_closed()
    await shared.release("busy")
    await shared.close_idle(0)
    await until(lambda: ended(process))
    assert (await session.page()).url == f"{site.url}/home"
    assert "idle" in session.take_notes()[0]
    assert await who(session, site) == ("idle", "idle")


@pytest.mark.parametrize(
    ("victim", "named"),
    [(chromium_process, "The browser died"), (lambda: chromium_process().parent(), "Playwright")],
    ids=["browser", "driver"],
)
async def test_a_killed_browser_is_replaced_with_its_logins(shared, session, site, victim, named):
    await sign_in(session, site, "kept")
    await who(session, site)
    await session.save_logins()
    process, page = chromium_process(), await session.page()
    victim().kill()
    with pytest.raises(Error):
        await page.evaluate("new Promise(() => {})")
    await until(lambda: not session.pages)
    assert (await session.page()).url == f"{site.url}/home"
    assert named in session.take_notes()[0]
    assert await who(session, site) == ("kept", "kept")
    await until(lambda: ended(process))


async def test_a_frozen_browser_is_replaced_without_loading_a_commit_again(session, site, monkeypatch):
    monkeypatch.setattr("gofer.browser_tools.tabs.session.ANSWER_S", 0.1)
    await (await session.page()).goto(f"{site.url}/pay?now")
    session.spend(session.url)
    process = chromium_process()
    process.suspend()
    await session.replace_tab()
    assert await (await session.page()).evaluate("location.href") == "about:blank"
    assert site.asked.count("/pay?now") == 1
    await until(lambda: ended(process))


async def test_chromium_calls_no_host_of_its_own_and_keeps_playwrights_settings(shared, session, site, monkeypatch):
    looked_up = []

    async def resolver(host):
        looked_up.append(host)
        return []

    monkeypatch.setattr(shared.fence, "_resolver", resolver)
    site.pages["/"] = "<form method=post><input name=email><input name=city><input type=password><button>In</button>"
    page = await session.page()
    await page.goto(site.url)
    await page.fill("[type=password]", "sesame")
    await page.click("button")
    await until(lambda: site.asked.count("/") == 2)
    assert looked_up == []
    lists = [flag.partition("=")[2].split(",") for flag in chromium_process().cmdline() if "-disable-features=" in flag]
    assert len(lists) > 1
    assert set(lists[-1]) == set().union(*lists) - {"ThirdPartyStoragePartitioning"}


async def test_no_chromium_or_display_outlives_a_killed_server():
    script = """if True:
        import asyncio
        from tests.support.browsers import open_browser
        async def main():
            async with open_browser() as browser:
                await browser.session("one").page()
                print("open", flush=True)
                await asyncio.Event().wait()
        asyncio.run(main())
    """
    server = await asyncio.create_subprocess_exec(sys.executable, "-c", script, cwd=ROOT, stdout=-1)
    await server.stdout.readline()
    children = psutil.Process(server.pid).children(recursive=True)
    assert len(children) > 3
    server.kill()
    await until(lambda: all(map(ended, children)))
    await server.wait()
