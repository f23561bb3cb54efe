"""The same steps on a browser that Gofer reaches only over a socket."""

import pytest

from tests.support.browser import Reply, Visitor, running_browser
from tests.support.browsers import cdp_endpoint, playwright_server

pytestmark = pytest.mark.slow

TICKET = bytes(range(256)) * 6000
FORM = """<form method=post action=/file enctype=multipart/form-data><label>Ticket <input name=ticket></label>
    <label>Proof <input type=file name=proof></label><button>Send</button></form>"""
SAVING = "<select aria-label=Seat name=seat onchange=form.submit()><option>Aisle<option>Window</select>"


@pytest.mark.parametrize("start", [playwright_server, cdp_endpoint])
async def test_a_file_goes_from_one_page_into_another_and_commits_are_held(site, start):
    site.routes |= {
        "/": f"<a href=/ticket.pdf>Ticket</a><iframe src={site.elsewhere}/form></iframe><form method=post>{SAVING}",
        "/ticket.pdf": Reply(TICKET, headers={"Content-Type": "application/pdf"}),
        "/form": FORM,
    }
    with start() as remote:
        async with running_browser(remote.url) as browser:
            visitor = Visitor(browser.session("remote"), site)
            fill = [("fill", "Ticket", "125"), ("upload", "Proof", "ticket.pdf"), ("click", "Send")]
            await visitor.do(("goto", site.url), ("download", "Ticket"), *fill)
            visitor.host.refuse()
            await visitor.fails(("fill", "Seat", "Window"))
    [sent] = site.writes
    assert TICKET in sent.body
    assert visitor.host.receipts[-1].confirmed
    assert visitor.host.approvals[-1].fields == {"Seat": "Window"}
