"""No write is missing from the ledger, whatever sent it."""

import random
import threading

import pytest
from websockets.sync.server import serve

from gofer.browser_tools.host import Stakes
from tests.support.browser import Reply

SCRIPT = {"Content-Type": "text/javascript"}
WORKER = (
    "const run = (event) => eval(event.data); onmessage = run; onconnect = (event) => (event.ports[0].onmessage = run)"
)
FRAME = "<script>onmessage = (event) => eval(event.data); (opener ?? parent).postMessage('up', '*')</script>"
PAGE = """<button onclick="plan.forEach(([by, code]) => senders[by](code))">Onward</button>
<iframe id=near src=/frame></iframe><iframe id=far src=ELSEWHERE/frame></iframe><script>
const own = new Worker('/worker.js'), shared = new SharedWorker('/worker.js')
navigator.serviceWorker.register('/worker.js')
const senders = {
  page: (code) => eval(code),
  frame: (code) => near.contentWindow.postMessage(code, '*'),
  'foreign frame': (code) => far.contentWindow.postMessage(code, '*'),
  worker: (code) => own.postMessage(code),
  'shared worker': (code) => shared.port.postMessage(code),
  'service worker': async (code) => (await navigator.serviceWorker.ready).active.postMessage(code),
}
let up = 0
onmessage = async () => ++up == 2 && (await navigator.serviceWorker.ready, document.body.append('Ready'))
</script>"""
WINDOWS = ["page", "frame", "foreign frame"]
SENDERS = [*WINDOWS, "worker", "shared worker", "service worker"]
WAYS = {
    **{method: f"fetch('PATH', {{method: '{method}'}})" for method in ("POST", "PUT", "PATCH", "DELETE")},
    "token": "fetch('PATH?csrf_token=1')",
    "late": "setTimeout(() => fetch('PATH', {method: 'POST', body: new Blob([new Uint8Array(9)])}), 1200)",
}
WINDOW_WAYS = {"beacon": "navigator.sendBeacon('PATH')", "picture": "new Image().src = 'PATH?nonce=1'"}


async def opened(visitor, site):
    site.routes |= {"/worker.js": Reply(WORKER, headers=SCRIPT), "/frame": FRAME}
    await visitor.open(PAGE.replace("ELSEWHERE", site.elsewhere))
    await visitor.do(("wait", "Ready"))


async def run(visitor, plan):
    await (await visitor.session.page()).evaluate("(given) => { plan = given }", plan)
    return await visitor.act(("click", "Onward"))


def noted(visitor):
    visitor.late += visitor.driver.ledger.take()
    return [write for write in (*visitor.host.writes, *visitor.late) if not write.dropped]


@pytest.fixture
def visitor(visitor):
    visitor.late = []
    return visitor


@pytest.mark.parametrize("seed", range(3))
async def test_every_write_that_arrives_is_in_the_ledger(visitor, site, seed):
    chance, plan = random.Random(seed), []
    for sender in SENDERS:
        for code in chance.sample([*WAYS.values(), *(WINDOW_WAYS.values() if sender in WINDOWS else ())], 3):
            plan.append([sender, code.replace("PATH", f"/w/{'abcdefghijklmnopqrstuvwxyz'[len(plan)]}")])
    chance.shuffle(plan)
    visitor.host.judge = lambda _: Stakes("none", asked=False)
    await opened(visitor, site)
    await run(visitor, plan)

    def arrived():
        return {each.path for each in site.received if each.path.startswith("/w/")}

    def accounted_for():
        noted(visitor)
        dropped = {each.path for each in (*visitor.host.writes, *visitor.late) if each.dropped}
        return len(arrived() | dropped) == len(plan)

    await visitor.until(accounted_for)
    assert arrived() == {write.path for write in noted(visitor)}
    assert len(arrived()) > len(plan) // 2


@pytest.mark.parametrize("sender", ["frame", "worker", "shared worker", "service worker"])
async def test_a_write_from_anywhere_is_held_for_the_user(visitor, site, sender):
    await opened(visitor, site)
    visitor.host.refuse()
    result = await run(visitor, [[sender, "fetch('/w/a', {method: 'POST'})"]])
    if result.ok:  # A busy machine has let the step end first.
        await visitor.until(lambda: noted(visitor))
        assert [write.level for write in noted(visitor)] == [None]
    else:
        assert ([each.request for each in visitor.host.approvals], site.writes) == (["POST /w/a"], [])


@pytest.mark.parametrize("sender", SENDERS)
async def test_a_socket_message_from_anywhere_is_in_the_ledger_without_its_words(visitor, site, sender):
    got = []
    with serve(lambda peer: got.extend(peer), "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"ws://127.0.0.1:{server.socket.getsockname()[1]}/chat"
        await opened(visitor, site)
        message = '{"type": "say", "key": "hunter2"}'
        await run(
            visitor,
            [
                [
                    sender,
                    f"{{ const s = new WebSocket('{address}'); s.onopen = () => (s.send('{message}'), s.close()) }}",
                ]
            ],
        )
        await visitor.until(lambda: got and noted(visitor))
    assert [(write.method, write.operation, write.level) for write in noted(visitor)] == [("SOCKET", "say", None)]


async def test_a_popups_first_request_is_held(visitor, site):
    await visitor.open(
        "<form method=post action=/w target=_blank id=f></form><button onclick=f.submit()>Onward</button>"
    )
    visitor.host.refuse()
    await visitor.fails(("click", "Onward"))
    assert ([each.request for each in visitor.host.approvals], site.writes) == (["POST /w"], [])


async def test_of_what_the_user_sends_by_hand_only_the_address_and_status_are_kept(visitor, site):
    await visitor.open("<label>Note <input></label>")
    await visitor.do(("fill", "Note", "window seat"))
    visitor.session.by_hand = True
    await visitor.js("fetch('/orders/delete?action=wipe', {method: 'DELETE', body: 'window seat'}).then(() => 0)")
    [write] = noted(visitor)
    kept = {"method": "DELETE", "host": site.url[7:], "path": "/orders/delete", "status": 200, "by_hand": True}
    assert write.model_dump(exclude_defaults=True) == kept


async def test_a_refused_write_stays_unsent_when_the_page_tries_again_later(visitor, site):
    await visitor.open(
        "<button onclick=send()>Onward</button><script>const send = () => fetch('/sync', {method: 'POST'})</script>"
    )
    visitor.host.refuse()
    await visitor.fails(("click", "Onward"))
    visitor.session.guarded_until = 0
    assert await visitor.js("send().then(() => 'left', () => 'dropped')") == "dropped"
    assert site.writes == []


async def test_the_approval_of_a_late_draft_does_not_reach_to_the_next_click(visitor, site):
    async def save_draft_between_steps(outcome):
        if outcome.step.do == "fill":
            await visitor.js("void send('/keep').then(() => go.disabled = false)")

    site.routes |= {"/keep": "", "/order": ""}
    await visitor.open("""<label>Note <input id=note></label><button id=go disabled onclick="send('/order')">Go</button>
        <script>var send = path => fetch(path, {method: 'POST', body: note.value})</script>""")
    visitor.host.stepped = save_draft_between_steps
    await visitor.do(("fill", "Note", "window seat"), ("click", "Go"))
    assert [each.request for each in visitor.host.approvals] == ["POST /keep", "POST /order"]


async def test_the_judge_is_told_of_the_click_that_a_workers_late_write_may_come_from(visitor, site):
    site.routes |= {"/sync": "", "/w.js": Reply(headers={"Content-Type": "text/javascript"})}
    await visitor.open("""<button>Star</button><button onclick="fetch('/sync', {method: 'POST'})">Inbox</button>
        <script>worker = new Worker('/w.js')</script>""")
    await visitor.do(("click", "Star"), ("click", "Inbox"))
    assert [each.earlier for each in visitor.host.judged] == [['click "Star"']]


async def test_a_second_sync_of_a_change_is_no_second_change(visitor, site):
    async def sync_again(commit, reply):
        receipts.append(reply)
        if len(receipts) == 1:
            await visitor.js("void sync().then(() => document.body.append('Again'))")

    receipts = []
    site.routes["/sync"] = ""
    visitor.host.judge = lambda _: Stakes("change", True)
    await visitor.open("""<button onclick="sync().then(() => this.after('Saved'))">Star</button>
        <script>var sync = () => fetch('/sync', {method: 'POST'})</script>""")
    visitor.host.sent = sync_again
    await visitor.do(("click", "Star"), ("wait", "Again"))
    assert (len(site.writes), len(receipts)) == (2, 1)
