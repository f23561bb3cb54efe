"""The browser's window and its display, and what pages learn of where the user is."""

import asyncio
import json
import os
import socket
import struct
from pathlib import Path

import psutil
import pytest

from gofer.browser_tools.chromium import display
from gofer.browser_tools.chromium.region import Region
from gofer.browser_tools.network.fence import Fence
from gofer.errors import GoferError
from tests.support.browser import Visitor, serving_site
from tests.support.browsers import ended, open_browser
from tests.support.sites import until

pytestmark = pytest.mark.slow

WHERE = """<script>const where = () => [new Date('2031-03-04T23:30:00Z').getHours(), navigator.language,
    1234.5.toLocaleString()].join(' '); document.write(`${location.pathname} ${where()}`)</script>"""


@pytest.fixture(scope="module", autouse=True)
def xvfb():
    if not (display.find_xvfb() or os.environ.get("CI")):
        pytest.skip("Xvfb is not installed")


@pytest.fixture(scope="module")
def regions():
    return [Region("Asia/Seoul", ("de-DE", "de"))]


@pytest.fixture(scope="module")
async def shared(regions):
    async def latest():
        return regions[-1]

    async with open_browser(Fence(["127.0.0.1", "localhost"]), window="on", region=latest) as opened:
        yield opened


@pytest.fixture
async def visitor(shared, request):
    with serving_site() as site:
        yield Visitor(shared.session(request.node.name), site)
        await shared.release(request.node.name)


def displays():
    return [child for child in psutil.Process().children(True) if child.name() == "Xvfb"]


def is_let_in(name, cookie):
    """The first exchange of the X protocol."""
    kind = b"MIT-MAGIC-COOKIE-1" if cookie else b""
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(f"\0/tmp/.X11-unix/X{name[1:]}")
        client.sendall(
            struct.pack("<cxHHHHxx", b"l", 11, 0, len(kind), len(cookie)) + kind + bytes(-len(kind) % 4) + cookie
        )
        return client.recv(1) == b"\1"


async def test_the_display_admits_only_who_can_read_its_private_file_and_leaves_nothing():
    before = displays()
    async with display.open_display() as opened:
        name, authority = opened.env["DISPLAY"], Path(opened.env["XAUTHORITY"])
        assert authority.parent.stat().st_mode & 0o077 == 0
        assert [is_let_in(name, cookie) for cookie in (b"", bytes(16), authority.read_bytes()[-16:])] == [0, 0, 1]
        (server,) = set(displays()) - set(before)
        assert server.net_connections("inet") == []
        server.suspend()
    assert not server.is_running() and not authority.parent.exists()


async def test_a_display_that_does_not_start_is_explained_and_only_auto_goes_on_without(tmp_path, monkeypatch, caplog):
    (broken := tmp_path / "Xvfb").write_text("#!/bin/sh\necho '(EE) no keymap' >&2; exit 1")
    broken.chmod(0o755)
    monkeypatch.setattr(display, "find_xvfb", lambda: str(broken))
    async with open_browser(window="on") as browser:
        with pytest.raises(GoferError, match=r"GOFER_WINDOW is on, but .*\(Xvfb did not start: no keymap\)"):
            await browser.session("one").page()
    async with open_browser() as browser:
        assert "Headless" in await (await browser.session("one").page()).evaluate("navigator.userAgent")
        assert browser.status()["window"] is False
    assert "no keymap" in caplog.text


async def test_on_a_desktop_without_xvfb_the_window_is_off_the_screen(monkeypatch):
    async with display.open_display() as desktop:
        for name, value in desktop.env.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(display, "find_xvfb", lambda: None)
        async with open_browser() as browser:
            page = await browser.session("one").page()
            assert browser.status()["window"] and await page.evaluate("screenX + outerWidth") < 0


async def test_the_browser_is_an_ordinary_one_that_does_not_hide_its_automation(visitor):
    text = await visitor.open("<script>document.write(navigator.userAgent, ' ', navigator.webdriver)</script>")
    assert "Chrome/" in text and "Headless" not in text and " true" in text


async def test_tabs_frames_and_popups_follow_the_region_and_a_change_loses_nothing(visitor, shared, regions):
    site, elsewhere = visitor.site, visitor.site.url.replace("127.0.0.1", "localhost")
    site.routes |= {"/frame": f"{WHERE}<iframe src={site.url}/inner></iframe>", "/inner": WHERE, "/popup": WHERE}
    page = f"""{WHERE}<iframe src={elsewhere}/frame></iframe><a href={elsewhere}/popup target=_blank>Open</a>
        <label>Name <input></label><button onclick="this.append(where())">Now</button>"""
    text = await visitor.open(page)
    assert all(f"{path} 8 de-DE 1.234,5" in text for path in ("/", "/frame", "/inner")), text
    assert "/popup 8 de-DE" in (await visitor.do(("click", "Open"))).page.text
    await visitor.do(("tab", "close"), ("fill", "Name", "Ana"))
    regions.append(Region("America/Lima", ("en-GB",)))
    await shared.follow_region()
    text = (await visitor.do(("click", "Now"))).page.text
    assert "18 en-GB 1,234.5" in text and "Ana" in text
    await visitor.do(("click", "Open"))
    await (await visitor.session.page()).wait_for_function("where() === '18 en-GB 1,234.5'")
    assert "/inner 18 en-GB 1,234.5" in await visitor.open(page)
    tab = await visitor.session.page()
    async with tab.expect_request("**/asked") as asked:
        await tab.evaluate("void fetch('/asked')")
    assert await (await asked.value).header_value("accept-language") == "en-GB"


@pytest.mark.parametrize(
    ("script", "told"),
    [
        ("navigator.credentials.get({publicKey: {challenge: new Uint8Array(32)}})", "asked for a passkey"),
        ("navigator.credentials.create({publicKey: {challenge: new Uint8Array(32)}})", "asked for a passkey"),
        ("navigator.credentials.get({publicKey: {challenge: new Uint8Array(32)}, mediation: 'conditional'})", None),
        ("navigator.mediaDevices.getDisplayMedia()", "record the screen"),
        ("location = 'bankapp://sign'", "open another app"),
        ("document.execCommand('print')", None),
    ],
)
async def test_the_browsers_own_prompts_are_declined_and_leave_the_page_usable(visitor, script, told):
    await visitor.open(f"""<button id=go>Continue</button><button onclick="this.append(' taken')">Another way</button>
        <script>go.onclick = async () =>
        {{ try {{ await eval({json.dumps(script)}) }} catch (e) {{ go.append(e.name) }} }}
        </script>""")
    result = await visitor.do(("click", "Continue"), ("click", "Another way"))
    assert "Another way taken" in result.page.text and "alert" not in result.report
    assert told in result.report if told else "asked" not in result.report
    assert ("NotAllowedError" in result.page.text) == (told in ("asked for a passkey", "record the screen"))


async def test_a_display_that_dies_is_replaced_with_its_browser(visitor):
    await visitor.open("<p>Still here")
    (server,) = displays()
    server.kill()
    await until(lambda: not visitor.session.pages)
    assert "Still here" in await visitor.look() and displays() not in ([], [server])


@pytest.mark.parametrize(("harm", "told"), [("kill", "died"), ("suspend", "froze")])
async def test_playwrights_own_end_in_a_step_is_named_and_it_is_replaced(visitor, monkeypatch, harm, told):
    await visitor.open("<p>Still here")
    (process,) = (child for child in psutil.Process().children() if "run-driver" in child.cmdline())
    started = process.children(recursive=True) + displays()
    stepped = visitor.host.stepped

    async def then_harm(outcome):
        await stepped(outcome)
        if outcome.ok:
            monkeypatch.setattr("gofer.browser_tools.chromium.instance._PLAYWRIGHT_S", 2)
            asyncio.get_running_loop().call_later(0.2, getattr(process, harm))

    visitor.host.stepped = then_harm
    result = await visitor.act(("wait", "Still here"), ("wait", "Never"))
    assert (result.ok, result.cause) == (False, "browser")
    assert f"Playwright, the program through which Gofer works the browser, {told}" in result.report
    assert "Still here" in result.page.text
    await until(lambda: all(map(ended, [process, *started])))
