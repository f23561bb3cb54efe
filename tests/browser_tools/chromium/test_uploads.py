"""A large file goes through the browser's disk, so that it does not come back in the browser's events."""

import os
from contextlib import nullcontext
from pathlib import Path

import pytest

from gofer.browser_tools.chromium import interceptor
from tests.support.browser import Visitor, running_browser, serving_site
from tests.support.browsers import cdp_endpoint, playwright_server

pytestmark = pytest.mark.slow

FILM = os.urandom(2 << 20)
FORM = """<form method=post action=/file enctype=multipart/form-data>
    <label>Proof <input type=file name=proof></label><button>Send</button></form>"""


@pytest.mark.parametrize("start", [nullcontext, playwright_server, cdp_endpoint])
async def test_it_arrives_under_its_name_unseen_and_its_copy_goes_with_the_browser(start, monkeypatch):
    seen, body_of = [], interceptor._body_of
    monkeypatch.setattr(interceptor, "_body_of", lambda sent: seen.append(len(str(sent))) or body_of(sent))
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
