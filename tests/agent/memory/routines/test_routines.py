"""A routine by name, with no model, on a site that has a sign-in and a banner."""

from urllib.parse import parse_qs

import pytest

from tests.support.http import LocalServer, QuietHandler
from tests.support.server import serving

LOGIN = """<form method=post action=/login><label>Email <input name=email></label>
<label>Password <input type=password name=password></label><button>Log in</button></form>"""
BANNER = """<button onclick="document.cookie = 'seen=1'; this.remove()">Accept cookies</button>"""
FORM = """<form method=post action=/order><label>Part <input name=part></label>
<label>{} <input name=count></label><button>Place order</button></form>"""


class Shop(QuietHandler):
    def do_GET(self):
        cookies = self.headers.get("Cookie", "")
        if self.path == "/login":
            self.reply(LOGIN)
        elif f"session={self.server.session}" not in cookies:
            self.reply("", Location="/login")
        elif self.path == "/parts":
            self.reply(BANNER * ("seen" not in cookies) + FORM.format(self.server.label))
        else:
            self.reply("<h1>Your account</h1>")

    def do_POST(self):
        sent = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        if self.path == "/order":
            self.server.orders.append((*sent["part"], *sent["count"]))
            self.reply("<p>Thank you, your order is placed.</p>")
        elif sent["password"] == [self.server.password]:
            self.reply("", **{"Location": "/account", "Set-Cookie": f"session={self.server.session}"})
        else:
            self.reply(LOGIN)

    def reply(self, body, **headers):
        self.send_response(303 if "Location" in headers else 200)
        for name, value in ({"Content-Type": "text/html"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(f"<title>Shop</title>{body}".encode())


@pytest.fixture(scope="module")
def shop():
    with LocalServer(Shop) as site:
        site.session, site.password, site.label, site.orders = 1, "walnut-lamp-8", "Quantity", []
        yield site


@pytest.fixture(scope="module")
def gofer(shop, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("routines") / "home") as served:
        assert served.command("secret", "add", "shop", "--site", shop.url, stdin=shop.password).returncode == 0
        job = (
            f"go to {shop.url}/login; fill Email with ana@example.org; fill Password with {{{{secret:shop}}}};"
            f"click Log in; go to {shop.url}/parts; click Accept cookies; fill Part with washer; fill Quantity with 2;"
            "click Place order"
        )
        assert served.thread().run(job)["filed"]
        yield served
    assert "Traceback" not in served.output, served.output


@pytest.fixture
def thread(gofer, shop):
    shop.orders.clear()
    shop.password, shop.label = "walnut-lamp-8", "Quantity"
    return gofer.thread()


def targets(thread):
    return [event["step"]["target"] for event in thread.all("step") if event["step"]["do"] != "goto"]


def test_while_the_login_lasts_a_routine_skips_the_sign_in_and_the_banner(thread, shop):
    assert thread.run("run routine place order with Part=bolt, Quantity=2")["filed"]
    assert shop.orders == [("bolt", "2")]
    assert targets(thread) == ["Part", "Quantity", "Place order"]


def test_when_the_login_has_expired_it_signs_in_from_the_vault(thread, shop, gofer):
    shop.session += 1
    assert thread.run("run routine place order with Part=nut, Quantity=5")["filed"]
    assert shop.orders == [("nut", "5")]
    assert targets(thread)[:3] == ["Email", "Password", "Log in"]
    exported = gofer.api.get("/api/memory/export").text
    assert "{{secret:shop}}" in exported
    assert shop.password not in exported
    assert len(gofer.api.get("/api/memory?kind=routine").json()["items"]) == 1


def test_its_commit_still_needs_approval(thread, shop):
    assert not thread.run("run routine place order", approve=False)["filed"]
    assert (len(thread.all("approval")), shop.orders) == (1, [])
    assert "Go on" not in thread.all("tool_result")[0]["text"]


def test_it_stops_at_the_first_surprise_and_hands_the_page_back(thread, shop):
    shop.label = "Colour"
    thread.run("run routine place order")
    [result] = thread.all("tool_result")
    assert not result["ok"]
    assert "The routine stopped here" in result["text"] and "Go on from this page" in result["text"]
    assert '"Colour"' in result["text"]
    assert (thread.all("approval"), shop.orders) == ([], [])


def test_a_sign_in_that_is_refused_is_tried_once(thread, shop):
    shop.session, shop.password = shop.session + 1, "changed"
    thread.run("run routine place order")
    assert targets(thread) == ["Email", "Password", "Log in"]
    assert not thread.all("tool_result")[0]["ok"]


def test_a_password_that_was_stored_since_is_used(shop, tmp_path):
    shop.password, shop.label = "walnut-lamp-8", "Quantity"
    with serving(tmp_path / "home") as served:
        job = (
            f"go to {shop.url}/login; fill Email with ana@example.org; fill Password with {shop.password};"
            f"click Log in; go to {shop.url}/parts; fill Part with pin; fill Quantity with 2; click Place order"
        )
        assert served.thread().run(job)["filed"]
        shop.session += 1
        for user, value in (("tom@example.org", "not-hers-4"), ("ana@example.org", shop.password)):
            secret = {"name": user, "site": shop.url, "value": value, "user": user}
            served.api.post("/api/secrets", json=secret).raise_for_status()
        assert served.thread().run("run routine place order with Part=clip")["filed"]
    assert shop.orders[-1] == ("clip", "2")
