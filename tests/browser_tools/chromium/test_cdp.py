"""A CDP endpoint whose disk Gofer cannot see."""

import tempfile
from pathlib import Path

import pytest

from tests.support.browsers import cdp_endpoint, open_browser
from tests.support.machines import can_make_namespaces, private_folder
from tests.support.sites import attachment

pytestmark = pytest.mark.slow

LARGE = bytes(range(256)) * 20_000
LINKS = """<a href=/large>large</a> <form method=post action=/posted><button>post</button></form>
    <a href=/empty>empty</a> <a download=made.txt id=made>blob</a>
    <script>made.href = URL.createObjectURL(new Blob(['made, here'], {type: 'text/plain'}))</script>"""


@pytest.fixture(scope="module")
async def distant():
    can_make_namespaces()
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        # Playwright tells the browser to download into Playwright's own temporary folder.
        patch.setenv("TMPDIR", folder)
        with cdp_endpoint(private_folder(folder)) as remote:
            async with open_browser(url=remote.url, gate="off") as browser:
                yield browser, Path(folder)


@pytest.mark.parametrize(
    ("link", "data"),
    [("large", LARGE), ("post", b"once"), ("empty", b""), ("blob", b"made, here")],
    ids=["large", "post", "empty", "blob"],
)
async def test_a_download_is_taken_from_the_browser_and_not_fetched_again(distant, site, link, data):
    browser, folder = distant
    site.pages = {
        "/": LINKS,
        "/large": attachment("a.bin", LARGE),
        "/posted": attachment("b.txt", b"once"),
        "/empty": attachment("c.txt", b""),
    }
    session = browser.session("one")
    page = await session.page()
    await page.goto(site.url)
    async with page.expect_download() as begun:
        await page.click(f"text={link}")
    download = await begun.value
    path = Path(await download.path())
    assert path.is_relative_to(folder)
    assert not path.exists()
    assert await session.download_bytes(download) == data
    assert len(site.asked) == len(set(site.asked))


async def test_the_endpoints_own_tabs_are_not_fenced(distant, site):
    browser, _ = distant
    browser.fence.own_ports = {site.port}

    async def visit(instance):
        page = await instance.browser.contexts[0].new_page()
        return (await page.goto(site.url)).status

    assert await browser._supervisor.run(visit) == 200
