"""The guide to remote access, followed with real Caddy."""

import os
import re
import shutil
import socket
import ssl
import subprocess
from contextlib import suppress

import httpx2
import pytest
from playwright.sync_api import expect

from tests.support.gate import Gate
from tests.support.model import act
from tests.support.outside import ROOT, need
from tests.support.server import wait_for

pytestmark = pytest.mark.slow


@pytest.fixture
def caddy(gofer, tmp_path):
    """A client for Gofer's address behind the guide's Caddyfile."""
    need(shutil.which("caddy"), "Caddy is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"localhost:{free.getsockname()[1]}"
    [guide] = re.findall(r"```caddyfile\n(.*?)```", (ROOT / "docs" / "remote-access.md").read_text(), re.DOTALL)
    local = "{\nadmin off\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n}\n"
    (tmp_path / "Caddyfile").write_text(
        local + guide.replace("8765", str(gofer.port)).replace("gofer.example.com", address)
    )
    folders = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(tmp_path))
    with (tmp_path / "log").open("w") as log:
        process = subprocess.Popen(["caddy", "run"], cwd=tmp_path, env=os.environ | folders, stderr=log)

    def client():
        assert process.poll() is None, (tmp_path / "log").read_text()
        with suppress(OSError, StopIteration, httpx2.TransportError):
            trusted = ssl.create_default_context(cafile=next(tmp_path.rglob("root.crt")))
            httpx2.get(f"https://{address}/healthz", verify=trusted, trust_env=False)
            return httpx2.Client(base_url=f"https://{address}", verify=trusted, trust_env=False)
        return None

    try:
        with wait_for(client, "Caddy") as ready:
            yield ready
    finally:
        process.kill()
        process.wait()


def test_pairing_streaming_files_and_live_view_work_over_https_and_strangers_stay_out(caddy, new_phone, replies, site):
    origin = str(caddy.base_url).rstrip("/")
    phone = new_phone(origin=origin, ignore_https_errors=True, service_workers="block").pair()
    [cookie] = phone.page.context.cookies()
    assert cookie["secure"] and cookie["httpOnly"]
    replies(act(("goto", f"{site.url}/claim")), rest := Gate("the rest.", before=["Streamed, then "]))
    phone.say(f"open {site.url}")
    phone.sees("Streamed, then")
    rest.open()
    phone.page.locator("input[type=file]").set_input_files(
        {"name": "a.bin", "mimeType": "", "buffer": bytes(3_000_000)}
    )
    phone.sees("3.0 MB")
    phone.link("Watch the browser").tap()
    expect(phone.page.get_by_alt_text("The page that Gofer has open")).to_be_visible()

    assert caddy.get("/api/threads").status_code == 401
    signed_in = {"Cookie": f"{cookie['name']}={cookie['value']}"}
    stop = {"url": f"/api/threads/{phone.thread}/frames", "json": {"type": "stop"}}
    assert caddy.post(**stop, headers=signed_in | {"Origin": origin}).status_code == 200
    assert caddy.post(**stop, headers=signed_in | {"Origin": "https://localhost:1"}).status_code == 403
