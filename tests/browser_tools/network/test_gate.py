import asyncio
import ipaddress

import pytest

from gofer.browser_tools.network.fence import Fence
from gofer.browser_tools.network.gate import Gate
from gofer.urls import Endpoint
from tests.support.machines import free_port
from tests.support.sites import Request, attachment


class Caller:
    def __init__(self, gate, port, failures):
        self.gate, self.port, self.failures = gate, port, failures

    async def get(self, host, port):
        """What the server sent, or None if the gate did not connect."""
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        writer.write(b"\x05\x01\x00\x05\x01\x00\x03" + bytes([len(host)]) + host.encode() + port.to_bytes(2))
        try:
            if (await reader.readexactly(12))[3]:
                return None
            writer.write(b"GET / HTTP/1.0\r\n\r\n")
            return await reader.read()
        finally:
            writer.close()


@pytest.fixture
async def caller(monkeypatch):
    async def resolver(host):
        # Nothing listens on the first.
        return [ipaddress.ip_address(text) for text in ("::1", "127.0.0.1")] if host == "both.test" else []

    monkeypatch.setattr("urllib.request.getproxies", dict)
    failures = {}
    gate = Gate(Fence(["127.0.0.1", "both.test"], resolver=resolver), failures.__setitem__)
    made = Caller(gate, int((await gate.open()).rpartition(":")[2]), failures)
    await made.get(gate.knock, 80)
    yield made
    await gate.close()


async def test_the_gate_serves_no_machine_that_has_not_knocked(caller, site):
    assert b"Hello" in await caller.get("127.0.0.1", site.port)
    caller.gate.admitted.clear()
    assert await caller.get("127.0.0.1", site.port) is None


async def test_a_large_answer_comes_whole_from_the_address_that_works(caller, site):
    data = bytes(range(256)) * 40_000
    site.pages["/"] = attachment("large.bin", data)
    assert (await caller.get("both.test", site.port)).endswith(data)


async def test_an_unknown_host_is_named_as_such(caller):
    assert await caller.get("typo.test", 443) is None
    assert "No host named typo.test" in str(caller.failures[Endpoint("typo.test", 443)])


async def test_a_closed_port_is_named_as_such(caller):
    assert await caller.get("127.0.0.1", port := free_port()) is None
    assert "(connection refused)" in str(caller.failures[Endpoint("127.0.0.1", port)])


@pytest.mark.parametrize("proxy", ["http://ana:sesame@127.0.0.1:{}", "https://127.0.0.1:{}", "http://127.0.0.1:x"])
async def test_a_proxy_that_cannot_be_used_is_named_without_its_password(caller, monkeypatch, proxy):
    monkeypatch.setattr("urllib.request.getproxies", lambda: {"https": proxy.format(free_port())})
    assert await caller.get("shop.test", 443) is None
    told = str(caller.failures[Endpoint("shop.test", 443)])
    assert "proxy cannot be used" in told and "sesame" not in told


async def test_the_machines_proxy_carries_public_hosts_only(caller, site, monkeypatch):
    def connect(request):
        site.asked.append((request.path, request.headers["Proxy-Authorization"]))
        request.answer(status=200 if request.path.startswith("shop") else 403)
        request.close_connection = False

    monkeypatch.setattr(Request, "do_CONNECT", connect, raising=False)
    monkeypatch.setattr("urllib.request.getproxies", lambda: {"https": f"http://ana:a%40b@127.0.0.1:{site.port}"})
    assert b"Hello" in await caller.get("shop.test", 443)
    assert b"Hello" in await caller.get("both.test", site.port)
    assert site.asked == [("shop.test:443", "Basic YW5hOmFAYg=="), "/", "/"]
    assert await caller.get("barred.test", 443) is None
    assert "HTTP 403" in str(caller.failures[Endpoint("barred.test", 443)])
