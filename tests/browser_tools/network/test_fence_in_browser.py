"""Each way that a page has of reaching a host, in each kind of browser. The host is a server of the test's own."""

import ipaddress
import socket
from contextlib import ExitStack, suppress

import pytest
from playwright.async_api import Error

from gofer.browser_tools.network.fence import Fence, resolve
from tests.support.browsers import browser_with_window, cdp_endpoint, open_browser, playwright_server
from tests.support.sites import redirect, serving_site, until

DNS = {"intranet.test": "127.0.0.1", "two-faced.localhost": "93.184.215.14"}
KINDS = {
    "windowed": (None, "on", "gate"),
    "headless": (None, "off", "gate"),
    "remote with no gate": (playwright_server, None, "checkpoint"),
}

REACH = """const reach = (target, tag) => Promise.allSettled([
  fetch(`http://${target}/${tag}-fetch`, {mode: 'no-cors'}),
  fetch(`http://${target}/${tag}-put`, {method: 'PUT'}),
  new Promise(done => { new EventSource(`http://${target}/${tag}-events`).onerror = e => done(e.target.close()) }),
  new Promise(done => { new WebSocket(`ws://${target}/${tag}-socket`).onclose = done }),
]);"""
EVERY_WAY = """async target => {
  const added = (tag, properties) => new Promise(done => {
    document.body.append(Object.assign(document.createElement(tag), properties, {onload: done, onerror: done}));
  });
  const heard = port => new Promise(done => { port.onmessage = done });
  const service = heard(new BroadcastChannel('sw'));
  navigator.sendBeacon(`http://${target}/beacon`);
  await navigator.serviceWorker.register('/service.js');
  await Promise.all([
    reach(target, 'page'), service, heard(new Worker('/worker.js')), heard(new SharedWorker('/shared.js').port),
    added('img', {src: `http://${target}/picture`}), added('script', {src: `http://${target}/script`}),
    added('iframe', {src: `http://${target}/frame`}), added('iframe', {src: '/bounce'}),
    added('link', {rel: 'prefetch', href: `http://${target}/prefetch`}), fetch('/bounce').catch(() => {}),
  ]);
}"""
WAYS = {
    f"/{who}-{how}" for who in ("page", "worker", "shared", "service") for how in ("fetch", "put", "events", "socket")
}
WAYS |= {"/beacon", "/picture", "/script", "/frame", "/bounced", "/prefetch"}


async def resolver(host):
    if host in DNS:
        return [ipaddress.ip_address(DNS[host])]
    return await resolve(host) if host.endswith("localhost") else []


@pytest.fixture(scope="module", params=KINDS)
async def fenced(request):
    start, window, fenced_by = KINDS[request.param]
    fence = Fence(resolver=resolver)
    with ExitStack() as stack:
        url = stack.enter_context(start()).url if start else None
        async with open_browser(fence, url=url, gate="off") if url else browser_with_window(window, fence) as opened:
            await opened.session("first").page()
            assert opened.status()["fence"] == fenced_by
            yield opened


@pytest.fixture
async def session(fenced, site, request):
    fenced.fence.named = {f"127.0.0.1:{site.port}"}
    yield fenced.session(request.node.name)
    await fenced.release(request.node.name)


@pytest.fixture
def private():
    with serving_site() as started:
        yield started


async def try_every_way(session, site, private):
    target = f"127.0.0.1:{private.port}"
    site.pages = {
        "/": f"<script>{REACH}</script><body>",
        "/bounce": redirect(f"{private.url}/bounced"),
        "/worker.js": f"{REACH} reach('{target}', 'worker').then(() => postMessage(1))",
        "/shared.js": f"{REACH} onconnect = e => reach('{target}', 'shared').then(() => e.ports[0].postMessage(1))",
        "/service.js": f"{REACH} reach('{target}', 'service').then(() => new BroadcastChannel('sw').postMessage(1))",
    }
    page = await session.page()
    await page.goto(site.url)
    await page.evaluate(EVERY_WAY, target)


async def test_no_frame_script_or_worker_reaches_an_unnamed_private_host(session, site, private):
    await try_every_way(session, site, private)
    assert private.asked == []
    assert any(f"typing 127.0.0.1:{private.port} in a message" in note for note in session.take_notes())


async def test_all_those_ways_work_once_the_host_is_named(session, site, private):
    session.fence.named.add(f"127.0.0.1:{private.port}")
    await session.use_profile("made after the naming")
    await try_every_way(session, site, private)
    await until(lambda: set(private.asked) >= WAYS)
    assert session.take_notes() == []


async def test_a_later_hop_of_a_redirect_is_refused_in_a_sentence(session, site, private):
    site.pages = {"/one": redirect("/two"), "/two": redirect(f"http://0x7f.1:{private.port}/")}
    with pytest.raises(Error):
        await (await session.page()).goto(f"{site.url}/one")
    assert private.asked == []
    assert "private address that the user has not named" in str(session.failures.of(private.url))
    assert session.take_notes() == [str(session.failures.of(private.url))]


async def test_a_popup_is_fenced_from_its_first_request(session, site, private):
    page = await session.page()
    await page.goto(site.url)
    await page.evaluate("url => { open(url) }", private.url)
    assert "has not named" in (await until(session.take_notes))[0]
    assert private.asked == []


async def test_a_refused_socket_is_explained(session, site, private):
    page = await session.page()
    await page.goto(site.url)
    await page.evaluate("url => { new WebSocket(url) }", f"ws://127.0.0.1:{private.port}/")
    assert "has not named" in (await until(session.take_notes))[0]


async def test_gofers_own_port_is_refused_though_its_host_is_named(session, site, private):
    session.fence.named.add("127.0.0.1")
    session.fence.own_ports = {private.port}
    site.pages["/"] = f'<iframe src="{private.url}"></iframe>'
    await (await session.page()).goto(site.url)
    session.fence.own_ports = set()
    assert "its own port" in (await until(session.take_notes))[0]
    assert private.asked == []


async def test_a_name_that_points_to_a_private_address_is_refused(session, site, private):
    site.pages["/"] = redirect(f"http://intranet.test:{private.port}/")
    with pytest.raises(Error):
        await (await session.page()).goto(site.url)
    assert "intranet.test" in session.take_notes()[0]
    assert private.asked == []


async def test_the_browsers_own_dns_answer_cannot_bring_in_a_private_page(fenced, session, private):
    private.pages["/"] = "<p>The router's settings</p>"
    page = await session.page()
    if fenced.status()["fence"] == "gate":
        # Only the fence knows this name, so the browser went where the fence looked.
        session.fence.named.add("intranet.test")
        assert (await page.goto(f"http://intranet.test:{private.port}/", wait_until="commit")).ok
        return
    with suppress(Error):
        await page.goto(f"http://two-faced.localhost:{private.port}/")
    assert "router" not in await (await session.page()).content()
    assert "has not named" in session.take_notes()[0]


async def test_webrtc_sends_nothing(session, site):
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.setblocking(False)
        page = await session.page()
        await page.goto(site.url)
        found = await page.evaluate(
            """async port => {
              const fresh = document.body.appendChild(document.createElement('iframe')).contentWindow;
              const Connection = fresh.RTCPeerConnection;
              if (!Connection) return [];
              const peer = new Connection({iceServers: [{urls: `stun:127.0.0.1:${port}`}]}), found = [];
              peer.createDataChannel('any');
              peer.setLocalDescription();
              return new Promise(done => {
                peer.onicecandidate = ({candidate}) => candidate ? done([candidate.candidate]) : done([]);
              });
            }""",
            listener.getsockname()[1],
        )
        assert found == []
        with pytest.raises(BlockingIOError):
            listener.recv(1)


async def test_a_remote_browser_on_this_machine_uses_the_gate_unasked(site, private):
    site.pages["/"] = f"<link rel=preconnect href={private.url}><img src={private.url}>"
    with cdp_endpoint() as remote:
        async with open_browser(Fence([f"127.0.0.1:{site.port}"], resolver=resolver), url=remote.url) as browser:
            assert (await (await browser.session("one").page()).goto(site.url, wait_until="commit")).ok
            assert browser.status()["fence"] == "gate"
    assert private.connections == 0
