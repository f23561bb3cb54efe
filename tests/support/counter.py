"""A small site for turn tests: a form that counts what it is sent, and replies that a test can hold back."""

import html
import random
from contextlib import suppress
from urllib.parse import parse_qsl, urlsplit

from tests.support.gate import Gate
from tests.support.http import LocalServer, QuietHandler

FORM = """<h1>Order a part</h1>{error}<form method=post action="{action}">
<label>Part <input name=part></label><label>Note <input name=note></label><button>Place order</button></form>"""
WORDS = "amber birch cedar delta ember fjord grove heron islet jetty kelp lagoon marsh nook otter pine quay reef"


def article(number, lines=25):
    rng = random.Random(number)
    text = "".join(f"<p>{' '.join(rng.choices(WORDS.split(), k=12))} {rng.random()}</p>" for _ in range(lines))
    return f"<title>Page {number}</title><h1>Page {number}</h1>{text}<a href=/page/{number + 1}>Next</a>"


class Counter(LocalServer):
    def __init__(self):
        super().__init__(_Handler)
        self.orders, self.visits, self.gates, self.pages = [], [], {}, {}

    def __exit__(self, *_):
        self.reset()
        super().__exit__()

    def reset(self):
        for gate in self.gates.values():
            gate.open()
        self.orders, self.visits, self.gates, self.pages = [], [], {}, {}

    def gate(self, path):
        return self.gates.setdefault(path, Gate())


class _Handler(QuietHandler):
    def do_GET(self):
        site, url = self.server, urlsplit(self.path)
        site.visits.append(url.path)
        if url.path in site.pages:
            return self._reply(site.pages[url.path])
        if url.path == "/form":
            return self._reply(FORM.format(error="", action=dict(parse_qsl(url.query)).get("to", "/order")))
        if url.path.startswith("/page/"):
            return self._reply(article(int(url.path.rpartition("/")[2])))
        return self._reply("<h1>Not here</h1>", 404)

    def do_POST(self):
        fields = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path == "/invalid":
            return self._reply(
                FORM.format(error="<p role=alert class=error>That part is not sold.</p>", action="/invalid")
            )
        self.server.orders.append(fields)
        if self.path == "/broken":
            return self._reply("<h1>Internal server error</h1>", 500)
        return self._reply(f"<h1>Thank you</h1><p>Order of {html.escape(fields.get('part', ''))} received.</p>")

    def _reply(self, body, status=200):
        if gate := self.server.gates.get(urlsplit(self.path).path):
            gate.hold()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            if self.path.endswith(".txt"):
                self.send_header("Content-Disposition", "attachment")
            self.end_headers()
            self.wfile.write(body.encode())
