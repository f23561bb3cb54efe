"""Small sites that remember what they were asked."""

import asyncio
import time
from contextlib import suppress

import pytest

from tests.support.http import LocalServer, QuietHandler


class Site(LocalServer):
    """`pages` maps a path to HTML, or to a function that answers the request."""

    def __init__(self, host):
        super().__init__(Request, host)
        self.port = self.server_address[1]
        self.pages = {}
        self.asked = []
        self.writes = []
        """The path and the body of each request other than a GET."""
        self.connections = 0

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def handle_error(self, request, client_address):
        """Browsers hang up when they please."""


class Request(QuietHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.asked.append(self.path)
        if self.command not in ("GET", "OPTIONS"):
            self.server.writes.append((self.path, self.body.decode(errors="replace")))
        page = self.server.pages.get(self.path.partition("?")[0], "<p>Hello</p>")
        if callable(page):
            page(self)
        else:
            self.answer(page, Content_Type="text/javascript" if self.path.endswith(".js") else "text/html")

    do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_GET

    def answer(self, body="", status=200, **headers):
        self.send_response(status)
        for name, value in ({"Content_Type": "text/html"} | headers).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body.encode() if isinstance(body, str) else body)


def redirect(to):
    return lambda request: request.answer(status=302, Location=to)


def attachment(name, data):
    headers = {"Content_Type": "application/octet-stream", "Content_Disposition": f"attachment; filename={name}"}
    return lambda request: request.answer(data, **headers)


def serving_site(host="127.0.0.1"):
    return Site(host)


async def until(condition, seconds=60):
    async with asyncio.timeout(seconds):
        while not (found := condition()):
            await asyncio.sleep(0.02)
    return found


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if found := condition():
                return found
        time.sleep(0.05)
    raise TimeoutError


@pytest.fixture
def site():
    with serving_site() as started:
        yield started
