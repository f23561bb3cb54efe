"""A small site for the errands that the phone's tests send Gofer on."""

from html import escape
from urllib.parse import parse_qsl, urlsplit

from tests.support.http import LocalServer, QuietHandler

HOSTILE = "<img src=x onerror=alert(1)><script>alert(1)</script>"

PAGES = {
    "/claim": """<h1>Claim</h1><form method=post action=/claims>
        <p><label>Member <input name=member></label><p><label>Flight <input name=flight></label>
        <p><label>Ticket <input type=file name=ticket></label><p><button>Send claim</button></form>""",
    "/broken": """<form method=post action=/fails><label>Member <input name=member></label>
        <button>Send claim</button></form>""",
    "/hostile": f"""<form method=post action=/claims><label>{escape(HOSTILE)}
        <input name=member value="{escape(HOSTILE)}"></label><button>Go {escape(HOSTILE)}</button></form>""",
    "/tasks": "".join(
        f"""<form method=post action=/tasks/{number} onsubmit="event.preventDefault();
        fetch(action, {{method: 'POST', body: new URLSearchParams(new FormData(this))}})
        .then(reply => reply.text()).then(text => notice.innerHTML = text)">
        <label>Due {name} <input name=due value="3 May"></label><button>Save {name}</button></form>"""
        for number, name in enumerate(["roof", "fence", "shed"])
    )
    + "<div id=notice></div>",
    "/notes": """<table><tr><td>Old receipts<td><button>Delete</button><tr><td>Holiday plan<td><button>Delete</button>
        </table><p role=status id=notice></p><script>onclick = async ({target}) => {
            const row = target.closest('tr'), name = row.cells[0].textContent;
            await fetch('/notes/' + row.rowIndex, {method: 'DELETE'});
            row.remove(); notice.textContent = name + ' was deleted.'}</script>""",
    "/account": """<h1>Account</h1><button onclick="sure.showModal()">Delete account</button>
        <dialog id=sure><form method=post action=/claims><p>Are you sure?</p><button>Yes</button>
        <button type=button>Cancel</button></form></dialog>""",
    "/checkout": """<h1>Your order</h1><p>Blue kettle, 1 x £24.00</p><p>Delivery £3.50</p><p>Total £27.50</p>
        <form method=post action=/claims><label>Name <input name=member></label><button>Pay now</button></form>""",
    "/rates": "<form method=post action=/rates><label>Town <input name=town></label><button>Rates</button></form>",
    "/autosave": """<p id=state></p><script>fetch('/drafts', {method: 'POST', body: 'a=1'})
        .then(() => state.textContent = 'Ready')</script>""",
    "/login": """<form method=post action=/session><label>User <input name=user></label>
        <label>Password <input type=password name=password></label><button>Sign in</button></form>""",
    # Its controls stand at known places, for taps on the live view.
    "/wall": """<style>form > * { position: absolute; left: 20px; width: 200px; height: 40px }</style>
        <form method=post action=/session style="height: 3000px">
        <input name=password type=password aria-label=Code style="top: 20px">
        <select name=country aria-label=Country style="top: 80px"><option>Norway<option>Portugal</select>
        <button type=button style="top: 140px" onclick="fetch('/note?sure=' + confirm('Are you sure?'))">Ask</button>
        <input type=range aria-label=Slider value=0 style="top: 200px" onchange="fetch('/note?slid=' + value)"></form>
        <script>onscroll = () => fetch('/note?scrolled=' + scrollY); onresize = () => fetch('/note?width=' + innerWidth)
        </script>""",
    "/one-field": """<style>form > * { position: absolute; left: 20px; width: 200px; height: 40px }</style>
        <form method=post action=/claims><input name=member aria-label=Member style="top: 20px">
        <button style="top: 80px">Send claim</button></form>""",
    "/fields": """<style>[name=user] { position: absolute; left: 20px; top: 20px; width: 200px; height: 40px }</style>
        <form method=post action=/session style="margin-top: 80px"><input name=user> <a href=/help>Forgot it?</a>
        <button type=button>Show</button><input type=checkbox><input readonly><input disabled><input hidden>
        <input type=date><iframe srcdoc="<a href=/help>Help</a>"></iframe><input name=password type=password>
        <button>Sign in</button></form>""",
    "/flicker": """<body style="height: 100vh"
        onclick="style.background = style.background == 'red' ? 'blue' : 'red'">""",
    "/clock": "<h1 id=now></h1><script>setInterval(() => now.textContent = Date.now(), 30)</script>",
}


class Site(LocalServer):
    def __init__(self):
        super().__init__(_Handler)
        self.posts, self.notes, self.pages = [], {}, dict(PAGES)
        self.receipt = "Claim C-77 received for {}."
        self.host = f"127.0.0.1:{self.server_port}"


class _Handler(QuietHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.notes |= dict(parse_qsl(url.query))
        self._page(200, self.server.pages.get(url.path, ""))

    def do_POST(self):
        values = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()))
        self.server.posts.append(values)
        if self.path == "/fails":
            self._page(500, "<h1>Internal Server Error</h1>")
        elif self.path == "/tasks/2":
            self._page(422, "<p role=alert>The shed is locked.</p>")
        elif self.path.startswith("/tasks/"):
            self._page(200, f"<p role=status>Task {self.path[-1]} was saved.</p>")
        elif self.path == "/session":
            self._page(200, "<h1>Welcome back</h1>")
        else:
            self._page(200, f"<p role=status>{self.server.receipt.format(escape(values.get('member', '')))}</p>")

    do_DELETE = do_POST

    def _page(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(f"<!doctype html><title>Airline</title>{body}".encode())
