"""A worn tab is changed for a fresh one, and no step can tell."""

import gc
import weakref

import pytest

from gofer.browser_tools import renewal
from tests.browser_sessions.browsers import cdp_endpoint, playwright_server
from tests.support.browser import Reply, Visitor, running_browser

SHOWS_STORAGE = "<script>document.write(`Kept: ${sessionStorage.user}, opener: ${opener}`)</script>"


@pytest.fixture
async def visitor(browser, site, monkeypatch):
    """A tab is worn once it has loaded anything."""
    monkeypatch.setattr(renewal, "MOST_REQUESTS", 1)
    site.routes |= {f"/{name}": f"<title>{name}</title>Page {name}" for name in ("one", "two", "three")}
    yield Visitor(browser.session("worn"), site)
    await browser.release("worn")


async def renews(visitor, url):
    worn = visitor.session.current
    await visitor.do(("goto", url))
    assert (visitor.session.current is worn) != worn.is_closed()
    return worn.is_closed()


async def test_the_requests_of_a_worn_tab_are_freed(visitor, site):
    await visitor.open("Home")
    kept = []
    # The wrapper that a listener gets is held by what Playwright keeps.
    visitor.session.current.on("request", lambda request: kept.append(weakref.ref(request)))
    await visitor.js(
        "Promise.all(['/a', '/b'].map((src) => new Promise((onerror) => Object.assign(new Image(), {src, onerror}))))"
    )
    gc.collect()
    assert [bool(each()) for each in kept].count(True) >= 2
    assert await renews(visitor, f"{site.url}/one")
    await visitor.do(("goto", f"{site.url}/two"))
    gc.collect()
    assert not any(each() for each in kept)


async def test_a_tab_is_kept_until_it_is_worn(visitor, site, monkeypatch):
    monkeypatch.setattr(renewal, "MOST_REQUESTS", 2000)
    monkeypatch.setattr(renewal, "MOST_LOADS", 3)
    await visitor.open("Home")
    assert [await renews(visitor, f"{site.url}/one") for _ in range(6)] == [False, False, True] * 2


async def keeps_session_storage(visitor, site):
    site.routes |= {"/in": "<script>sessionStorage.user = location.hostname</script>", "/show": SHOWS_STORAGE}
    await visitor.do(("goto", f"{site.url}/in"), ("goto", f"{site.elsewhere}/in"))
    for origin, user in ((site.url, "127.0.0.1"), (site.elsewhere, "localhost")):
        assert await renews(visitor, f"{origin}/show")
        assert f"Kept: {user}, opener: null" in await visitor.look()
    assert len(visitor.session.pages) == 1


async def test_every_site_keeps_its_session_storage(visitor, site):
    await keeps_session_storage(visitor, site)


@pytest.mark.slow
@pytest.mark.parametrize("start", [playwright_server, cdp_endpoint])
async def test_a_remote_tab_is_renewed_too(visitor, site, start):
    with start() as remote:
        async with running_browser(remote.url) as browser:
            await keeps_session_storage(Visitor(browser.session("remote"), site), site)


async def test_back_goes_through_the_pages_of_the_worn_tabs(visitor, site):
    await visitor.open("<a href=/one>On</a>")
    await visitor.do(("click", "On"), ("goto", f"{site.url}/two"), ("goto", f"{site.url}/three"))
    for shown in ("Page two", "Page one", "[On]"):
        assert shown in (await visitor.do(("back",))).page.text
    assert "no earlier page" in await visitor.fails(("back",))


async def test_back_does_not_load_again_an_address_that_was_a_commit(visitor, site):
    site.routes["/pay"] = "<h1>Thank you</h1>"
    await visitor.open("Home")
    await visitor.do(("goto", f"{site.url}/pay?bill=7"))
    assert await renews(visitor, f"{site.url}/one")
    assert "cannot be shown again" in await visitor.fails(("back",))
    assert [each.path for each in site.received].count("/pay") == 1


async def test_the_fresh_tab_has_the_worn_ones_number(visitor, site):
    await visitor.do(("goto", f"{site.url}/one"), ("tab", "new"), ("goto", f"{site.url}/two"))
    await visitor.do(("tab", "1"))
    assert await renews(visitor, f"{site.url}/three")
    assert '[[tabs: 1 (this), 2 "two"]]' in await visitor.look()


async def test_the_page_stays_when_the_address_gives_a_file(visitor, site):
    site.routes["/note"] = Reply("Seat 4C", headers={"Content-Disposition": "attachment; filename=note.txt"})
    await visitor.open("Home")
    result = await visitor.do(("goto", f"{site.url}/note"))
    assert visitor.host.files == {"note.txt": b"Seat 4C"}
    assert "Home" in result.page.text
    assert len(visitor.session.pages) == 1


@pytest.mark.parametrize("page", ["{form}", "<iframe src={elsewhere}/form></iframe>"])
async def test_a_tab_with_something_typed_in_it_is_kept(visitor, site, page):
    site.routes["/form"] = form = "<label>Name <input></label>"
    await visitor.open(page.format(form=form, elsewhere=site.elsewhere))
    await visitor.do(("fill", "Name", "Ada"))
    assert not await renews(visitor, f"{site.url}/one")
    assert await renews(visitor, f"{site.url}/two")


async def test_a_move_within_the_page_keeps_the_tab(visitor, site):
    await visitor.open("Home")
    assert not await renews(visitor, f"{site.url}/#inbox")


async def test_a_sandboxed_page_passes_on_no_sandbox(visitor, site):
    site.routes["/mail"] = Reply("Mail", headers={"Content-Security-Policy": "sandbox allow-popups allow-same-origin"})
    site.routes["/app"] = "<script>document.write('Scripts', ' run')</script>"
    await visitor.do(("goto", f"{site.url}/mail"))
    assert "Scripts run" in (await visitor.do(("goto", f"{site.url}/app"))).page.text


async def test_a_tab_is_left_from_an_error_page_and_from_a_pdf(visitor, site, browser):
    site.routes["/file.pdf"] = Reply(await browser.pdf_of("Ticket"), headers={"Content-Type": "application/pdf"})
    site.routes |= {"/in": "<script>sessionStorage.user = 'Ada'</script>", "/show": SHOWS_STORAGE}
    site.routes["/broken"] = Reply("", 500)
    await visitor.do(("goto", f"{site.url}/in"), ("goto", f"{site.url}/file.pdf"))
    assert "HTTP 500" in await visitor.fails(("goto", f"{site.url}/broken"))
    assert "Kept: Ada" in (await visitor.do(("goto", f"{site.url}/show"))).page.text
    assert len(visitor.session.pages) == 1
