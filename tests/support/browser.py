"""A real browser on pages that a test serves, with a host that records what it is asked."""

import asyncio
import json
import mimetypes
import re
import time
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from gofer.browser_tools.browser import Browser
from gofer.browser_tools.driver import Driver
from gofer.browser_tools.host import Errand, File
from gofer.browser_tools.network.fence import Fence
from gofer.browser_tools.step import Step
from gofer.errors import GoferError
from tests.support.http import LocalServer, QuietHandler


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Received:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def values(self):
        if self.body.startswith(b"{"):
            return json.loads(self.body)
        return dict(parse_qsl(self.body.decode(errors="replace")))


class Site:
    """`routes` maps a path to HTML, a Reply, or a function of the request. `folders` maps a prefix to a folder."""

    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"
        self.elsewhere = f"http://localhost:{port}"
        """The same pages on another site, as the browser and the fence see it."""
        self.routes, self.folders, self.received = {}, {}, []

    @property
    def writes(self):
        return [each for each in self.received if each.method != "GET"]

    def answer(self, request):
        self.received.append(request)
        reply = self.routes.get(request.path)
        for prefix, folder in self.folders.items():
            file = folder / request.path.removeprefix(prefix).lstrip("/")
            if reply is None and request.path.startswith(prefix) and file.is_file():
                reply = Reply(
                    file.read_bytes(), headers={"Content-Type": mimetypes.guess_type(file)[0] or "text/plain"}
                )
        if reply is None:
            reply = Reply("Not here", 404) if request.method == "GET" else "<h1>Thank you</h1>"
        reply = reply(request) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(f"<!doctype html>{reply}")


@contextmanager
def serving_site():
    class Handler(QuietHandler):
        def handle_any(self):
            url, body = urlsplit(self.path), self.rfile.read(int(self.headers["Content-Length"] or 0))
            reply = site.answer(Received(self.command, url.path, dict(parse_qsl(url.query)), dict(self.headers), body))
            time.sleep(reply.delay)
            data = reply.body.encode() if isinstance(reply.body, str) else reply.body
            headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(data), **reply.headers}
            with suppress(ConnectionError):
                self.send_response(reply.status)
                for name, value in headers.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = handle_any

    with LocalServer(Handler) as server:
        site = Site(server.server_port)
        yield site


class RecordingHost:
    """Approves everything unless `on_approve` raises. There is no judge unless `judge` or `reader` is set."""

    def __init__(self):
        self.files, self.secrets = {}, {}
        self.approvals, self.sendings, self.receipts, self.outcomes, self.passwords = [], [], [], [], []
        self.on_approve = None
        self.judge = self.reader = None
        """Functions of a commit, and of a page's new lines, that give the verdicts."""
        self.judged, self.changes, self.hosts, self.users_words = [], [], {"127.0.0.1"}, ""
        self.exempt = True

    async def hold(self, name, data, origin):
        name = name if self.files.get(name, data) == data else f"{len(self.files)}-{name}"
        self.files[name] = data
        return f"Held as {name}:\n{data[:200].decode(errors='replace')}"

    async def held(self, name):
        if name not in self.files:
            raise GoferError(f"No file is held as {name}.")
        return File(name, mimetypes.guess_type(name)[0] or "application/octet-stream", self.files[name])

    async def reveal(self, value, origin):
        def secret(match):
            bound, text = self.secrets[match[1]]
            if bound != origin:
                raise GoferError(f"The secret is for {bound} only, and this field is on {origin}.")
            return text

        return re.sub(r"\{\{secret:(\w+)\}\}", secret, value)

    def mask(self, text):
        for name, (_, value) in self.secrets.items():
            text = text.replace(value, f"{{{{secret:{name}}}}}")
        return text

    async def typed_password(self, value, origin):
        self.passwords.append((value, origin))

    async def typed_card_detail(self, value, origin):
        pass

    async def http_login(self, origin, refused):
        return None

    async def errand(self):
        return Errand(hosts=frozenset(self.hosts), has_judge=self.judge is not None, exempt=self.exempt)

    async def belongs(self, url):
        return False

    async def was_mailed(self, url):
        return False

    async def is_users_own(self, value):
        return value in self.users_words

    async def stakes(self, commit, like, endpoints):
        self.judged.append(commit)
        return self.judge and self.judge(commit)

    async def outcome(self, commit, lines):
        return self.reader and self.reader(lines)

    async def approve(self, commit, picture):
        if commit.asked or commit.covered:
            self.changes += [commit] * commit.asked
            return "errand" if commit.asked else "user"
        self.approvals.append(commit)
        self.picture = await picture()
        if self.on_approve:
            await self.on_approve(commit)
        self.hosts |= {urlsplit(commit.url).hostname} if commit.admits else set()
        return "user"

    @property
    def writes(self):
        return [write for outcome in self.outcomes for write in outcome.writes]

    def refuse(self):
        async def refusal(_):
            raise GoferError("The user refused.")

        self.on_approve = refusal

    async def sending(self, commit):
        self.sendings.append(commit)

    async def sent(self, commit, reply):
        self.receipts.append(reply)

    async def stepped(self, outcome):
        self.outcomes.append(outcome)


class NoLogins:
    async def load(self, profile):
        return None

    async def save(self, profile, state):
        pass


@asynccontextmanager
async def running_browser(url=None):
    browser = Browser(path=None, url=url, fence=Fence(["127.0.0.1", "localhost"]), logins=NoLogins())
    try:
        yield browser
    finally:
        await browser.close()


def step(words):
    """`("fill", "Name", "Ada")`, or `("goto", url)` for the verbs that take only a value."""
    if isinstance(words, Step):
        return words
    do, *rest = words
    if len(rest) == 1 and do in ("goto", "press", "wait", "dialog", "tab", "profile", "upload", "scroll"):
        rest = [None, *rest]
    return Step(do=do, **dict(zip(("target", "value"), rest, strict=False)))


class Visitor:
    """One thread's driver on one site."""

    def __init__(self, session, site):
        self.session, self.site = session, site
        self.driver, self.host = Driver(session), RecordingHost()

    async def open(self, html):
        """Serve `html` at the site's root, go there, and return the snapshot."""
        self.site.routes["/"] = html
        return (await self.do(("goto", self.site.url))).page.text

    async def act(self, *steps):
        return await self.driver.act([step(each) for each in steps], self.host)

    async def do(self, *steps):
        result = await self.act(*steps)
        assert result.ok, f"{result.report}\n{result.page.text}"
        return result

    async def fails(self, *steps):
        """The report of a batch that has to fail."""
        result = await self.act(*steps)
        assert not result.ok, f"{result.report}\n{result.page.text}"
        return result.report

    async def look(self, **options):
        return (await self.driver.look(self.host, **options)).text

    async def js(self, expression):
        return await (await self.session.page()).evaluate(expression)

    async def until(self, condition):
        async with asyncio.timeout(60):
            while not condition():
                await asyncio.sleep(0.01)
