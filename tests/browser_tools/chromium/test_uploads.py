"""A large file goes through the browser's disk, so that it does not come back in the browser's events."""

import os
from contextlib import nullcontext
from pathlib import Path

import pytest

from gofer.browser_tools.chromium import interceptor
from tests.support.browser import Visitor, running_browser, serving_site
from tests.support.browsers import cdp_endpoint, playwright_server

pytestmark = pytest.mark.slow

FILM = os.urandom(7 << 19)
FORM = """<form method=post action=/file enctype=multipart/form-data>
    <label>Proof <input type=file name=proof></label><button>Send</button></form>"""


@pytest.fixture
def seen(monkeypatch):
    """The size of each request as the browser told of it."""
    sizes, body_of = [], interceptor._body_of
    monkeypatch.setattr(interceptor, "_body_of", lambda sent: sizes.append(len(str(sent))) or body_of(sent))
    return sizes


async def test_a_file_that_a_script_fetches_is_held_and_arrives_unseen(seen):
    sending = "fetch('/file', {method: 'PUT', body: proof.files[0]}); return false"
    with serving_site() as site:
        site.routes["/"] = FORM.replace("<form", f'<form onsubmit="{sending}"')
        async with running_browser() as browser:
            visitor = Visitor(browser.session("one"), site)
            visitor.host.files["film.mov"] = FILM
            await visitor.act(("goto", site.url), ("upload", "Proof", "film.mov"), ("click", "Send"))
    assert [sent.body == FILM for sent in site.writes] == [True]
    assert visitor.host.approvals[-1].files == ["film.mov"] and max(seen) < 10_000


@pytest.mark.parametrize("start", [nullcontext, playwright_server, cdp_endpoint])
async def test_it_arrives_under_its_name_unseen_and_its_copy_goes_with_the_browser(start, seen):
    with start() as remote, serving_site() as site:
        site.routes["/"] = FORM
        async with running_browser(remote and remote.url) as browser:
            visitor = Visitor(browser.session("one"), site)
            visitor.host.files["Łódź 1.mov"] = FILM
            await visitor.do(("goto", site.url), ("upload", "Proof", "Łódź 1.mov"), ("click", "Send"))
            [copy] = [Path(folder, "Łódź 1.mov") for folder in browser._supervisor.instance.uploads._placed]
            assert copy.exists()
        [sent] = site.writes
    assert FILM in sent.body and 'filename="Łódź 1.mov"'.encode() in sent.body
    assert max(seen) < 10_000 and not copy.exists()
