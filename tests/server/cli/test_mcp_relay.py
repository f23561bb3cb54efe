"""`gofer mcp` where no server runs, or where one comes and goes."""

import json
import re
from asyncio import to_thread

import pytest

from tests.server.mcp.clients import Person, acted, on_stdio, order, used
from tests.support.counter import Counter
from tests.support.dovecot import dovecot
from tests.support.server import Gofer, command

pytestmark = pytest.mark.slow

TWINS = """<form method=post action=/order><label>Part <input name=part></label>
<p>Left <input name=left aria-label=Count></p><p>Right <input name=right aria-label=Count></p><button>Order</button>"""


@pytest.fixture
def site():
    with Counter() as started:
        yield started


async def test_a_form_is_filled_and_sent_by_one_process_for_each_call(tmp_path, site):
    site.pages = {"/twins": TWINS}

    def process(**options):
        return on_stdio(tmp_path / "home", allow_hosts="127.0.0.1", **options)

    async with process() as client:
        await acted(client, ("goto", f"{site.url}/form"))  # So that the refs of the next page do not start at 1.
        page = await acted(client, ("goto", f"{site.url}/twins"), ("fill", "Part", "hinge"))
    async with process(mode="auto") as client:
        right = re.findall(r'(@\d+) \w+ "Count', page)[1]
        told = await acted(client, ("fill", right, "4"), ("click", "Order"), ok=False)
    assert "Nobody could be asked" in told
    assert not site.orders
    async with process(person=Person(), mode="auto") as client:
        assert "received" in await acted(client, ("click", "Order"))
    assert site.orders == [{"part": "hinge", "right": "4"}]


def test_piped_requests_get_their_replies_and_stdout_has_nothing_else(tmp_path):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "script", "version": "1"}}
    requests = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "remember", "arguments": {"text": "Zoë likes 抹茶."}}},
        {"id": 3, "method": "no/such"},
        {"id": 4, "method": "ping", "params": {"padding": "x" * 5_000_000}},
    ]
    lines = [json.dumps({"jsonrpc": "2.0"} | request, ensure_ascii=False) for request in requests]
    done = command(tmp_path / "home", "mcp", stdin="\r\n".join([*lines[:2], "not JSON", "", *lines[2:]]))
    replies = {reply["id"]: reply for reply in map(json.loads, done.stdout.splitlines())}
    assert done.returncode == 0, done.stderr
    assert "Remembered" in replies[2]["result"]["content"][0]["text"]
    assert replies[3]["error"]["code"] == -32601
    assert "limit" in replies[4]["error"]["message"]
    assert not (tmp_path / "home/server.json").exists()


async def test_a_client_gives_way_to_a_server_and_outlives_it(tmp_path, site):
    gofer = Gofer(tmp_path / "home", allow_hosts=site.url)
    with dovecot() as server:
        user = server.user()
        user.deliver(b"From: desk@example.test\r\nSubject: Your locker\r\n\r\nIt is number 212.\r\n")
        command(gofer.home, "mail", "add", "home", user.url, stdin=user.password).check_returncode()
        async with on_stdio(gofer.home, person=Person(), allow_hosts=site.url) as client:
            found = await used(client, "mail_search", query="locker")
            await to_thread(gofer.start)
            try:
                assert "212" in await used(client, "mail_read", id=re.search(r"^\[(\w+)\]", found, re.M)[1])
                await acted(client, *order(site, "latch"))
                assert gofer.api.get("/api/status").json()["browser"]["tabs"] == 1
            finally:
                await to_thread(gofer.end)
            assert "212" in await used(client, "recall", query="locker number")
    assert len(site.orders) == 1
