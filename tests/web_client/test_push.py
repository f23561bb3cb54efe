"""Web push, decrypted at a local endpoint that stands where a phone's push service would."""

import asyncio
import base64
import json
import os
import queue
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import http_ece
import httpx2
import jwt
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from playwright.sync_api import expect

from gofer.agent.documents import Documents
from gofer.agent.events import Approval, Decided, Question, Reminder, Said, TurnEnded
from gofer.agent.memory import Memory
from gofer.agent.memory.items import Item
from gofer.agent.storage.home import open_home
from gofer.server.push import Notifier, Subscription, headline
from tests.support.http import LocalServer, QuietHandler
from tests.support.model import act, call
from tests.support.server import PATIENCE_S, serving, wait_for
from tests.web_client.phone import unique

pytestmark = pytest.mark.slow


def encoded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class PushService(LocalServer):
    """Also holds the keys that the phone's browser would."""

    def __init__(self):
        super().__init__(_Handler)
        self.key, self.auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        point = self.key.public_key().public_bytes(
            serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
        )
        keys = {"p256dh": encoded(point), "auth": encoded(self.auth)}
        self.subscription = {"endpoint": f"{self.url}/push/1", "keys": keys, "origin": "https://gofer.example:8443"}
        self.statuses, self.taken, self._messages = [], queue.Queue(), []

    def about(self, thread, **fields):
        """Wait for a push that leads to `thread` and has those fields."""
        while not (found := [message for message in self.so_far(thread) if fields.items() <= message.items()]):
            self.headers, body = self.taken.get(timeout=PATIENCE_S)
            self._messages.append(json.loads(http_ece.decrypt(body, private_key=self.key, auth_secret=self.auth)))
        return found[0]

    def so_far(self, thread):
        return [message for message in self._messages if message["link"] == (f"/#/t/{thread}" if thread else "/")]


class _Handler(QuietHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.statuses.pop(0) if self.server.statuses else 201
        if status == 201:
            self.server.taken.put((self.headers, body))
        self.send_response(status)
        self.end_headers()


@pytest.fixture
def service():
    with PushService() as running:
        yield running


@pytest.fixture
def subscriber(gofer, service):
    """A paired device that is subscribed, and not looking."""
    with httpx2.Client(base_url=gofer.url, trust_env=False, timeout=PATIENCE_S) as client:
        client.post("/api/pair", json={"code": gofer.api.post("/api/invitations").json()["code"]})
        client.put("/api/push", json=service.subscription).raise_for_status()
        yield client
        client.delete("/api/push")


def claim(site, page):
    return act(("goto", f"{site.url}/{page}"), ("fill", "Member", unique("LK")), ("click", "Send claim"))


def test_a_push_is_encrypted_for_the_phone_and_signed_as_apple_wants_it(subscriber, service):
    subscriber.post("/api/push/test").raise_for_status()
    assert service.about(None)["body"] == "Notifications work."
    token, key = (part.split("=")[1] for part in service.headers["Authorization"].removeprefix("vapid ").split(","))
    assert key == subscriber.get("/api/push").json()["key"]
    public = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), base64.urlsafe_b64decode(key + "=="))
    claims = jwt.decode(token, public, ["ES256"], audience=service.url)
    assert claims["sub"] == "https://gofer.example" and claims["exp"] < time.time() + 86_000
    assert service.headers["Content-Encoding"] == "aes128gcm" and int(service.headers["TTL"]) > 0


def test_needs_you_done_and_reminders_are_pushed_truthfully_and_masked(subscriber, service, gofer, replies, site):
    def turn(text, *scripted, until="turn_ended"):
        replies(*scripted)
        thread = gofer.thread()
        thread.say(f"{text} {site.url}")
        thread.finish() if until == "turn_ended" else thread.until(until)
        return thread

    password = unique("tram-42-")
    approval = turn("claim", claim(site, "claim"), until="approval")
    question = turn(f"password: {password}", call("ask", question=f"Is {password} right?"), until="question")
    doubtful = turn("my password is wicked, see", "I have not typed wicked.")
    failed = turn("claim", claim(site, "broken"), "Done! Filed.")
    filed = turn("claim", claim(site, "claim"), "In.")
    looked = turn("look", act(("goto", site.url)), "Done! Filed.")
    noted = turn("note it", call("list", name=unique("list"), add=["milk"]), "Noted.")
    sealed = turn("my diagnosis", call("ask", question="Which clinic?"), until="question")
    gofer.api.put(f"/api/threads/{sealed.id}/seal", json={"sealed": True})
    sealed.say("never mind")  # Its next question comes after the seal, however slow this machine is.
    sealed.until("question")

    assert service.about(approval.id)["title"] == "Needs your approval"
    assert service.about(question.id)["body"].startswith("Is [password] right?\npassword: [password]")
    assert service.about(doubtful.id)["body"].startswith("I have not typed [password].\nmy password is [password]")
    assert "500" in service.about(failed.id, title="Not confirmed")["body"]
    assert "Claim C-77" in service.about(filed.id, title="Filed")["body"]
    assert [service.about(each.id)["title"] for each in (looked, noted)] == ["Done, nothing submitted", "Done"]
    service.about(sealed.id, body="In a sealed thread.")
    for thread in (approval, question, sealed):
        thread.stop()

    at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 1))
    reminded = turn("remind me", call("remind", text="Claim the return leg", at=at), "Will do.")
    assert service.about(reminded.id, title="Reminder")["body"].startswith("Claim the return leg")


def test_a_push_says_what_kind_of_card_waits_and_calls_no_change_filed():
    card = {"id": "a", "url": "https://shop.example/", "action": 'click "Go"', "fields": {}, "files": []}
    changed = TurnEnded(outcome="done", text="Changed: Due: 3 May → 4 May.", filed=True, result="changed")
    cases = [
        (Approval(**card, harm="spends"), "Needs your approval to pay", 'shop.example: Press "Go"'),
        (Approval(**card, together=3), "Needs your approval", 'shop.example: Press "Go", and 2 more like it'),
        (Approval(**card, admits="shop.example"), "Needs your approval", "May Gofer use shop.example?"),
        (changed, "Changed", "Due: 3 May → 4 May."),
    ]
    assert [headline(event, "", False) for event, *_ in cases] == [(title, text) for _, title, text in cases]


def with_subscriber(folder, service, work):
    async def in_a_home():
        async with open_home(folder) as home:
            await home.database.execute("INSERT INTO devices VALUES ('phone', '', '', '', '')")
            await Notifier(home).subscribe("phone", Subscription(**service.subscription))
            await work(home, service)

    with ThreadPoolExecutor() as aside:  # pytest-playwright's loop has this thread.
        aside.submit(asyncio.run, in_a_home()).result()


def test_what_was_seen_decided_or_stopped_is_not_pushed(tmp_path, service):
    with_subscriber(tmp_path, service, only_the_unseen_is_pushed)


async def only_the_unseen_is_pushed(home, service):
    notifier = Notifier(home)
    approval = Approval(id="a", url="https://air.example/", fields={}, files=[])
    async with notifier.running():
        await home.record.append("seen", approval)
        notifier.seen("seen", 1)
        await home.record.append("decided", approval, Decided(approval="a", approve=True, by="standing"))
        await home.record.append("standing", approval.model_copy(update={"standing": True}))
        await home.record.append("stopped", Question(text="Which?"), TurnEnded(outcome="stopped", text=""))
        await home.record.append("unseen", Said(id="1", text="claim"), approval)
        notifier.seen("unseen", 1)
        await asyncio.to_thread(service.about, "unseen")
    assert service.taken.empty() and not any(map(service.so_far, ["seen", "decided", "standing", "stopped"]))


def test_a_reminder_missed_while_gofer_was_off_is_pushed_at_the_start(tmp_path, service):
    async def set_reminder(home, service):
        await home.record.append("missed", Said(id="1", text="remind me"))
        memory = Memory(home, "none", Documents(home), None)
        due = "2020-01-01T09:00:00.000+00:00"
        await memory.store.add(Item("reminder", "Claim the second leg", "user", "missed", tense="planned", due=due))

    with_subscriber(tmp_path / "home", service, set_reminder)
    with serving(tmp_path / "home"):
        assert "Claim the second leg" in service.about("missed", title="Reminder")["body"]


def test_a_reminder_that_fired_just_before_a_stop_is_pushed_once_at_the_next_start(tmp_path, service):
    async def restart_twice(home, service):
        async with Notifier(home).running():
            await asyncio.sleep(0.01)  # Times are kept to the millisecond.
            [stored] = await home.record.append("cut", Reminder(id="1", text="Take the insulin"))
        async with Notifier(home).running():
            await asyncio.to_thread(service.about, "cut")
            while await home.preference("notified_up_to") != stored.at:
                await asyncio.sleep(0.01)
        async with Notifier(home).running():
            await home.record.append("later", Reminder(id="1", text="Buy milk"))
            await asyncio.to_thread(service.about, "later")
        assert len(service.so_far("cut")) == 1

    with_subscriber(tmp_path, service, restart_twice)


def test_a_phone_reports_what_it_has_on_screen(phone):
    with phone.page.expect_response("**/seen") as seen:
        phone.say("hello")
    assert seen.value.ok and seen.value.request.post_data_json == {"seq": phone.events("turn_ended")[0]["seq"]}


def test_a_busy_service_is_tried_again_and_a_gone_subscription_is_dropped(subscriber, service, gofer, replies):
    service.statuses = [503]
    thread = gofer.thread()
    thread.run("hello")
    assert service.about(thread.id)["body"] == "Hello.\nhello"
    service.statuses = [410] * 20
    assert "turn notifications on again" in subscriber.post("/api/push/test").json()["error"]
    assert subscriber.get("/api/push").json()["endpoint"] is None


def test_revoking_a_device_ends_its_subscription(subscriber, gofer):
    [own] = [each["id"] for each in subscriber.get("/api/devices").json() if each["current"]]
    with closing(sqlite3.connect(gofer.home / "gofer.db")) as database:
        query = "SELECT count(*) FROM push_subscriptions WHERE device = ?"
        assert database.execute(query, [own]).fetchall() == [(1,)]
        gofer.api.delete(f"/api/devices/{own}")
        assert database.execute(query, [own]).fetchall() == [(0,)]
    assert subscriber.get("/api/push").status_code == 401


@pytest.mark.parametrize(
    "change", [{"endpoint": "not a url"}, {"keys": {"p256dh": "AAAA", "auth": "AAAA"}}, {"origin": ""}]
)
def test_a_malformed_subscription_is_refused(subscriber, service, change):
    assert "not a push subscription" in subscriber.put("/api/push", json=service.subscription | change).json()["error"]
    assert subscriber.get("/api/push").json()["endpoint"] == service.subscription["endpoint"]


def test_plain_http_says_why_there_are_no_notifications(phone):
    phone.go("notifications")
    phone.sees("Notifications need HTTPS")


def test_turning_notifications_on_subscribes_and_the_worker_shows_a_push(whole_browser, new_phone, gofer, service):
    origin = f"http://localhost:{gofer.port}"
    phone = new_phone(origin=origin, new_context=whole_browser.new_context, permissions=["notifications"])
    # A test browser has no push service, so its `subscribe` is made to give the local one.
    phone.page.add_init_script(f"""
        let current = null;
        PushManager.prototype.getSubscription = async () => current;
        PushManager.prototype.subscribe = async () => (current = {{
            endpoint: {json.dumps(service.subscription["endpoint"])},
            toJSON: () => ({json.dumps(service.subscription)}),
            unsubscribe: async () => (current = null),
        }});""")
    phone.pair().go("notifications")
    phone.page.get_by_label("Notify this phone").check()
    phone.button("Try a notification").tap()
    message = service.about(None)

    devtools, registrations = phone.page.context.new_cdp_session(phone.page), []
    devtools.on("ServiceWorker.workerRegistrationUpdated", lambda update: registrations.extend(update["registrations"]))
    devtools.send("ServiceWorker.enable")
    wait_for(lambda: phone.page.title() and registrations)
    push = {"origin": phone.origin, "registrationId": registrations[0]["registrationId"], "data": json.dumps(message)}
    shown = "async () => (await (await navigator.serviceWorker.ready).getNotifications()).map(({body}) => body)"

    def delivered():
        """Chromium drops a push that comes before the worker is active, so it is sent until it shows."""
        devtools.send("ServiceWorker.deliverPushMessage", push)
        phone.page.wait_for_timeout(500)
        return phone.page.evaluate(shown)

    assert set(wait_for(delivered)) == {"Notifications work."}

    # A tap while the app is open moves it, and a subscription that the browser dropped is made again.
    [worker] = phone.page.context.service_workers
    worker.evaluate("bringUp('/#/plans').catch(() => {})")
    phone.sees("Plans")
    phone.request("DELETE", "/api/push")
    phone.page.reload()
    wait_for(lambda: phone.request("GET", "/api/push")[1]["endpoint"])
    phone.go("notifications")

    phone.page.get_by_label("Notify this phone").uncheck()
    expect(phone.button("Try a notification")).to_have_count(0)
    assert phone.request("GET", "/api/push")[1]["endpoint"] is None
