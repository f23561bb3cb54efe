import asyncio
import io
import logging
from contextlib import suppress
from types import SimpleNamespace

import pytest
from PIL import Image
from pydantic import TypeAdapter

from gofer.browser_tools.chromium import interceptor
from gofer.browser_tools.host import File
from gofer.browser_tools.live.fields import Choice, FocusedField
from gofer.browser_tools.live.gestures import Input
from gofer.browser_tools.live.view import FileRequest, OpenDialog, watching
from gofer.browser_tools.network.fence import Fence
from tests.support.browser import Visitor
from tests.support.browsers import browser_with_window
from tests.support.sites import attachment, serving_site, until

INPUT = TypeAdapter(Input)
BIG = "style='position:fixed;left:0;top:0;width:300px;height:100px'"
BELOW = "style='position:fixed;left:0;top:100px;width:300px;height:100px'"
FILES = SimpleNamespace(hold=None)


@pytest.fixture(scope="module", params=["on", "off"], ids=["windowed", "headless"])
async def shared(request):
    async with browser_with_window(request.param, Fence(["127.0.0.1", "localhost"])) as opened:
        yield opened


@pytest.fixture
def session(shared):
    return shared.session("watched")


async def showing(session, site, html):
    site.pages["/"] = html
    page = await session.page()
    await page.goto(site.url)
    return page


def colour(view):
    pixel = Image.open(io.BytesIO(view.jpeg)).getpixel((-40, -40)) if view.jpeg else (0, 0, 0)
    return {(1, 0, 0): "red", (0, 1, 0): "lime", (0, 0, 1): "blue"}.get(tuple(part > 127 for part in pixel))


async def seen(live, condition):
    async with asyncio.timeout(30):
        while not condition(view := await live.next()):
            pass
    return view


async def do(live, kind, **fields):
    return await live.apply(INPUT.validate_python({"type": kind, **fields}))


async def test_watching_a_thread_with_no_tab_starts_no_browser(shared, session, site):
    async with watching(session, FILES) as live:
        assert (await live.next()).jpeg is None
        assert not shared.status()["running"]
        await showing(session, site, "<body bgcolor=red>")
        view = await seen(live, lambda view: colour(view) == "red")
    assert (view.url, view.width, view.height) == (f"{site.url}/", 1280, 900)


async def test_a_still_page_is_shown_to_each_watcher_and_a_slow_one_gets_only_the_newest(session, site):
    page = await showing(session, site, "<body bgcolor=red>")
    async with watching(session, FILES) as slow, watching(session, FILES) as quick:
        await seen(slow, lambda view: colour(view) == "red")
        for name in ("lime", "blue"):
            await page.evaluate("name => { document.bgColor = name }", name)
            await seen(quick, lambda view, name=name: colour(view) == name)
        assert colour(await seen(slow, lambda view: colour(view) == "blue")) == "blue"


async def test_no_frame_is_made_once_the_watcher_has_left(session, site):
    page = await showing(session, site, "<body bgcolor=red>")
    async with watching(session, FILES) as gone:
        await seen(gone, lambda view: colour(view) == "red")
    async with watching(session, FILES) as live:
        await page.evaluate("document.bgColor = 'blue'")
        await seen(live, lambda view: colour(view) == "blue")
    with pytest.raises(TimeoutError):
        async with asyncio.timeout(0.1):
            await seen(gone, lambda view: colour(view) == "blue")
    assert not session.watchers


async def test_the_user_signs_in_by_hand_and_no_key_is_logged(session, site, caplog):
    caplog.set_level(logging.DEBUG)
    site.pages["/form"] = f"<form method=post action=/in target=_top><input type=password name=key {BIG}></form>"
    site.pages["/in"] = lambda request: request.answer(f"<title>{request.body.decode()}</title><body bgcolor=lime>")
    page = await showing(session, site, f"<iframe src=/form {BIG}></iframe>")
    async with watching(session, FILES) as live:
        assert await do(live, "tap", x=600, y=600) is None
        assert await do(live, "tap", x=50, y=50) == FocusedField("password", [])
        await do(live, "text", text="sésame!x")
        await do(live, "key", key="Backspace")
        await do(live, "key", key="Enter")
        await seen(live, lambda view: colour(view) == "lime")
        assert await page.title() == "key=s%E9same%21"
        await do(live, "back")
        await seen(live, lambda view: view.url == f"{site.url}/")
    assert "same" not in caplog.text


async def test_a_list_gives_its_options_since_they_are_drawn_outside_the_picture(session, site):
    page = await showing(session, site, f"<select {BIG}><option>Oslo<option disabled>Riga<option>Lima</select>")
    async with watching(session, FILES) as live:
        choices = [Choice(0, "Oslo", "", True), Choice(2, "Lima", "", False)]
        assert await do(live, "tap", x=50, y=50) == FocusedField("select", ["Oslo", "Lima"], choices)
        await do(live, "choose", value="Lima")
    assert await page.input_value("select") == "Lima"


async def test_scrolling_and_dragging_follow_the_finger(session, site):
    page = await showing(session, site, f"<body style=height:5000px><input type=range value=0 {BIG}>")
    async with watching(session, FILES) as live:
        for phase, x in (("down", 10), ("move", 150), ("move", 320), ("up", 320)):
            await do(live, phase, x=x, y=52)
        await do(live, "scroll", x=600, y=400, dy=700)
        await page.wait_for_function("scrollY === 700")
    assert await page.input_value("input") == "100"


async def test_a_dialog_is_shown_and_answered(session, site):
    page = await showing(session, site, f"<button onclick=\"document.title = prompt('Code?')\" {BIG}>Go</button>")
    async with watching(session, FILES) as live:
        await do(live, "tap", x=50, y=50)
        assert (await seen(live, lambda view: view.dialog)).dialog == OpenDialog("prompt", "Code?")
        await do(live, "dialog", accept=True, text="4417")
        await seen(live, lambda view: not view.dialog)
    assert await page.title() == "4417"


async def test_the_view_follows_a_popup_that_the_user_opened_and_comes_back(session, site):
    site.pages["/popup"] = "<body bgcolor=blue>"
    await showing(session, site, f"<body bgcolor=red><button onclick=\"window.open('/popup')\" {BIG}>Go</button>")
    async with watching(session, FILES) as live:
        await do(live, "tap", x=50, y=50)
        await seen(live, lambda view: colour(view) == "blue")
        await do(live, "back")
        await seen(live, lambda view: colour(view) == "red")
    assert len(session.pages) == 1


async def test_a_page_is_laid_out_for_the_phone_only_while_it_watches(session, site):
    page = await showing(session, site, "<style>@media (max-width: 500px) { body { background: lime } }</style>")
    async with watching(session, FILES) as live:
        await do(live, "fit", width=390, height=640)
        view = await seen(live, lambda view: colour(view) == "lime" and view.width == 390)
        assert view.height == 640
    await until(lambda: page.viewport_size["width"] == 1280)


async def test_each_fit_brings_a_frame_though_the_page_paints_nothing(session, site):
    """The browser may have dropped the frame of the resizing itself."""
    await showing(session, site, "<body style=background:red>")
    async with watching(session, FILES) as live:
        await seen(live, lambda view: colour(view) == "red")
        for _ in range(5):
            await live.apply(INPUT.validate_python({"type": "fit"}))
            await seen(live, lambda view: colour(view) == "red")


async def test_fits_that_overlap_are_all_taken(session, site):
    """The phone's first fit overlaps with the start of the frames in the same way."""
    await showing(session, site, "<body style=background:red>")
    async with watching(session, FILES) as live:
        await seen(live, lambda view: colour(view) == "red")
        fit = INPUT.validate_python({"type": "fit", "width": 390, "height": 640})
        await asyncio.gather(*(live.apply(fit) for _ in range(4)))
        await seen(live, lambda view: view.width == 390)


async def test_a_page_that_ends_up_at_another_size_than_was_asked_for_is_fitted_again(session, site):
    page = await showing(session, site, "<body style=background:red>")
    async with watching(session, FILES) as live:
        await seen(live, lambda view: colour(view) == "red")
        resize = page.set_viewport_size

        async def half_way(size):
            page.set_viewport_size = resize
            await resize(size | {"height": 500})

        page.set_viewport_size = half_way
        await do(live, "fit", width=390, height=640)
        await seen(live, lambda view: (view.width, view.height) == (390, 640))


@pytest.mark.parametrize("field", ["<select {}><option>A<option>B<option>C</select>", "<input type=color {}>"])
async def test_a_list_or_picker_that_was_left_open_swallows_no_tap(session, site, field):
    page = await showing(session, site, f"{field.format(BIG)}<button onclick=this.remove() {BELOW}>Go</button>")
    async with watching(session, FILES) as live:
        await do(live, "tap", x=50, y=50)
        await do(live, "tap", x=30, y=120)
        await page.wait_for_selector("button", state="detached")


async def test_a_large_file_goes_into_another_sites_frame_by_the_disk_and_a_download_comes_out(
    session, site, monkeypatch
):
    seen_of_requests, body_of, held = [], interceptor._body_of, {"scan.pdf": b"scan" * 500_000, "note.txt": b"a note"}
    monkeypatch.setattr(interceptor, "_body_of", lambda sent: seen_of_requests.append(len(str(sent))) or body_of(sent))

    async def file(name):
        return File(name, "application/octet-stream", held[name])

    async def hold(name, data, origin):
        held[name] = data
        return name

    site.pages["/form"] = f"""<form method=post action=/stamped enctype=multipart/form-data onchange=submit()>
        <input type=file name=proof accept=.pdf,.txt multiple {BIG}></form>"""
    site.pages["/stamped"] = attachment("stamped.txt", b"Received")
    await showing(session, site, f"<iframe src=http://localhost:{site.port}/form {BIG}></iframe>")
    async with watching(session, SimpleNamespace(held=file, hold=hold)) as live:
        await seen(live, lambda view: view.jpeg)
        async with asyncio.timeout(30):  # A frame in another process takes taps only once it has been drawn.
            while not session.take_over.wanted:
                await do(live, "tap", x=50, y=50)
                with suppress(TimeoutError):
                    await until(lambda: session.take_over.wanted, 2)
        assert (await seen(live, lambda view: view.wants_file)).wants_file == FileRequest(".pdf,.txt", True)
        await do(live, "files", names=["scan.pdf", "note.txt"])
        await seen(live, lambda view: "stamped.txt" in [notice.file for notice in view.notices])
    [(_, body)] = site.writes
    assert held["scan.pdf"].decode() in body and "a note" in body and held["stamped.txt"] == b"Received"
    assert max(seen_of_requests) < 10_000


async def test_a_page_that_prefers_the_systems_file_dialog_gets_its_own_field(session, site):
    choose = "window.showOpenFilePicker ? showOpenFilePicker() : field.click()"
    await showing(session, site, f"<input id=field type=file accept=.png hidden><p onclick='{choose}' {BIG}>Add")
    async with watching(session, FILES) as live:
        await do(live, "tap", x=50, y=50)
        await seen(live, lambda view: view.wants_file == FileRequest(".png", False))
        await do(live, "files", names=[])


async def test_after_stop_nothing_of_the_batch_is_sent_and_the_user_can_send_it_by_hand(shared, site):
    visitor = Visitor(session := shared.session("stopped"), site)
    site.pages["/"] = f"""<form method=post action=/order><input name=part aria-label=Part {BELOW}>
        <button {BIG}>Place order</button></form>"""
    visitor.host.on_approve = lambda _: asyncio.Event().wait()
    batch = asyncio.create_task(visitor.act(("goto", site.url), ("fill", "Part", "bolt"), ("click", "Place order")))
    await until(lambda: visitor.host.approvals)
    batch.cancel()
    await asyncio.wait([batch])
    async with watching(session, FILES) as live:
        for kind, given in [("tap", {"x": 250, "y": 150}), ("text", {"text": "s"}), ("tap", {"x": 50, "y": 50})]:
            await do(live, kind, **given)
        await seen(live, lambda view: view.url == f"{site.url}/order")
    assert site.writes == [("/order", "part=bolts")]


async def test_a_fenced_link_is_explained_each_time_that_it_is_come_to(session, site):
    with serving_site("127.0.0.2") as unnamed:
        await showing(session, site, f"<body bgcolor=red><a href={unnamed.url} {BIG}>Inside</a>")
        async with watching(session, FILES) as live:
            await seen(live, lambda view: colour(view) == "red")
            await do(live, "tap", x=50, y=50)
            for _ in range(4):
                view = await seen(live, lambda view: view.problem)
                assert view.url == f"{unnamed.url}/" and "private address" in view.problem
                await do(live, "back")
                await seen(live, lambda view: not view.problem)
                await do(live, "forward")
            await seen(live, lambda view: view.problem)
        assert unnamed.connections == 0
