import pytest

from tests.support.browser import RecordingHost, Visitor, running_browser, serving_site


@pytest.fixture(scope="module")
async def browser():
    async with running_browser() as running:
        yield running


@pytest.fixture(scope="module")
async def regular(browser):
    """The tests of a file share a tab, since opening one costs more than most of them do."""
    return Visitor(browser.session("regular"), None)


@pytest.fixture
def site():
    with serving_site() as served:
        yield served


@pytest.fixture
async def visitor(regular, site):
    regular.site, regular.host = site, RecordingHost()
    yield regular
    for page in regular.session.pages[1:]:
        await page.close()
