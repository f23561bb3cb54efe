"""Real Dovecot takes the tokens, and asks this module's own authority whether each is good."""

import base64
import hashlib
import json
import secrets
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest
from fastapi import FastAPI
from typer.testing import CliRunner

from gofer.agent.mail import presets
from gofer.agent.mail.accounts import parse_address
from gofer.errors import GoferError
from gofer.server.cli import mail as mail_cli
from gofer.server.routes import mail as mail_routes
from tests.support.dovecot import dovecot
from tests.support.http import LocalServer, QuietHandler
from tests.support.samples import mail

_XOAUTH2 = (
    "auth_mechanisms = plain login xoauth2\npassdb {\n driver = oauth2\n mechanisms = xoauth2\n args = {root}/oauth\n}"
)


class Authority(QuietHandler):
    def do_GET(self):
        good = dict(parse_qsl(urlsplit(self.path).query))["token"] in self.server.state.access
        self._reply({"email": self.server.state.user} if good else {"error": "invalid_token"})

    def do_POST(self):
        state, form = self.server.state, dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        state.forms.append(form)
        proof = base64.urlsafe_b64encode(hashlib.sha256(form.get("code_verifier", "").encode()).digest()).rstrip(b"=")
        if self.path == "/device":
            self._reply(
                {"device_code": "dc", "user_code": "WXYZ", "verification_uri": "https://x.test/d", "interval": 0}
            )
        elif form.get("device_code") == "dc" and next(state.pending, False):
            self._reply({"error": "authorization_pending"})
        elif "dc" in form.values() or form.get("refresh_token") == state.refresh or proof.decode() == state.challenge:
            state.refresh, state.access = secrets.token_hex(8), {token := secrets.token_hex(8)}
            self._reply({"access_token": token, "refresh_token": state.refresh, "expires_in": state.lifetime})
        else:
            self._reply({"error": "invalid_grant", "error_description": f"{form.get('refresh_token')} is revoked"})

    def _reply(self, body):
        data = json.dumps(body).encode()
        self.send_response(400 if "error" in body else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


@pytest.fixture(scope="module")
def servers():
    with LocalServer(Authority) as http:
        settings = f"tokeninfo_url = {http.url}/info?token=\nusername_attribute = email\ntimeout_msecs = 100000\n"
        with dovecot(extra=_XOAUTH2, files={"oauth": settings}) as imap:
            yield http, http.url, imap


@pytest.fixture
def provider(servers, monkeypatch):
    http, url, imap = servers
    user = imap.user()
    user.deliver(mail("Behind OAuth"))
    http.state = SimpleNamespace(
        user=user.name,
        address=user.url,
        access=set(),
        refresh="",
        challenge="",
        lifetime=3600,
        forms=[],
        pending=iter([True]),
    )

    def offer(**flow):
        authority = presets.Authority(f"{url}/token", "mail", "Help.", **flow)
        monkeypatch.setattr(presets, "PRESETS", [presets.Preset("own", "Own", "127.0.0.1", (), "", "", authority)])

    offer(device_url=f"{url}/device")
    http.state.offer = offer
    return http.state


@pytest.fixture
async def api(bare_reader):
    app = FastAPI()
    app.include_router(mail_routes.router)
    app.state.engine = SimpleNamespace(services=SimpleNamespace(mailboxes=bare_reader.mailboxes))
    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://gofer.test/api") as client:
        yield client


async def signed_in(reader, provider):
    provider.pending = iter([])
    key, _ = await reader.mailboxes.begin_oauth("work", parse_address(provider.address), "client", None)
    await reader.mailboxes.finish_oauth(key, "")
    await reader.mailboxes.close()


async def test_a_phone_signs_in_by_typing_a_code(bare_reader, provider, api, home):
    begun = (await api.post("/mailboxes/oauth", json={"address": provider.address, "client_id": "client"})).json()
    assert (begun["code"], begun["url"]) == ("WXYZ", "https://x.test/d")
    assert (await api.post(f"/mailboxes/oauth/{begun['flow']}", json={})).json() == {"done": False, "mailbox": None}
    finished = (await api.post(f"/mailboxes/oauth/{begun['flow']}", json={})).json()
    assert finished["done"] and finished["mailbox"]["oauth"]
    assert await bare_reader.subjects("behind") == ["Behind OAuth"]
    stored = b"".join(file.read_bytes() for file in home.path.glob("gofer.db*"))
    assert not any(token.encode() in stored for token in (provider.refresh, *provider.access))


async def test_a_phone_signs_in_by_pasting_the_address_that_it_ended_at(bare_reader, provider, api):
    provider.offer(consent_url="https://x.test/consent", needs_secret=True)
    new = {"address": provider.address, "client_id": "client", "client_secret": "shh"}
    begun = (await api.post("/mailboxes/oauth", json=new)).json()
    asked = dict(parse_qsl(urlsplit(begun["url"]).query))
    provider.challenge = asked["code_challenge"]
    with pytest.raises(GoferError, match="Paste the whole address"):
        await bare_reader.mailboxes.finish_oauth(begun["flow"], f"{asked['redirect_uri']}/?state=other&code=c")
    pasted = f" {asked['redirect_uri']}/?state={asked['state']}&code=4%2F0A&scope=mail\n"
    assert (await api.post(f"/mailboxes/oauth/{begun['flow']}", json={"pasted": pasted})).json()["done"]
    assert {"code": "4/0A", "client_secret": "shh"}.items() <= provider.forms[-1].items()
    assert await bare_reader.subjects("behind") == ["Behind OAuth"]


async def test_where_codes_are_blocked_an_address_is_pasted_and_sending_is_asked_for(provider, api):
    provider.offer(
        device_url="unused", consent_url="https://x.test/c", redirect="http://localhost:1", send_scope="send"
    )
    new = {"address": provider.address, "client_id": "client", "paste": True, "smtp": "smtp://127.0.0.1:1"}
    begun = (await api.post("/mailboxes/oauth", json=new)).json()
    asked = dict(parse_qsl(urlsplit(begun["url"]).query))
    assert (begun["code"], asked["redirect_uri"], asked["scope"]) == (None, "http://localhost:1", "mail send")


def test_the_command_line_signs_in_by_a_code(provider, tmp_path):
    runner = CliRunner(env={"GOFER_HOME": str(tmp_path)})
    added = runner.invoke(mail_cli.app, ["add", "work", provider.address, "--client-id", "client"]).output
    assert "type the code WXYZ" in added and "signing in works" in added
    assert runner.invoke(mail_cli.app, ["list"]).output == f"work {provider.address} OAuth\n"


async def test_an_expired_token_is_refreshed_and_the_new_refresh_token_is_kept(bare_reader, provider):
    provider.lifetime = 0
    await signed_in(bare_reader, provider)
    for _ in range(2):
        before = provider.refresh
        assert await bare_reader.subjects("behind") == ["Behind OAuth"]
        assert provider.refresh != before
        await bare_reader.mailboxes.close()


async def test_a_token_that_the_server_refuses_early_is_refreshed_once(bare_reader, provider):
    await signed_in(bare_reader, provider)
    provider.access = set()
    assert await bare_reader.subjects("behind") == ["Behind OAuth"]
    assert [form.get("grant_type") for form in provider.forms].count("refresh_token") == 1


async def test_a_revoked_grant_names_the_remedy_and_no_token(bare_reader, provider):
    await signed_in(bare_reader, provider)
    provider.access, provider.refresh = set(), "another"
    with pytest.raises(GoferError, match=r"sign-in has ended \(invalid_grant … is revoked\); add the mailbox again"):
        await bare_reader.search("behind")
