"""Watches, cases, repeating reminders and messengers, on the phone."""

import json
import queue
import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.support.http import LocalServer, QuietHandler
from tests.support.model import Refusal, call
from tests.support.server import PATIENCE_S, serving, wait_for
from tests.support.sites import serving_site
from tests.web_client.phone import unique

pytestmark = pytest.mark.slow


class Receiver(LocalServer):
    """Stands where ntfy or Telegram would, for Apprise's json:// URLs."""

    def __init__(self):
        super().__init__(_Handler)
        self.token, self.taken = unique("t0ken"), queue.Queue()
        self.apprise = f"json://127.0.0.1:{self.server_port}/{self.token}?:tags=a,b"

    def next(self, title):
        while title not in (message := self.taken.get(timeout=PATIENCE_S))["title"]:
            pass
        return message["message"]


class _Handler(QuietHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if known := self.path == f"/{self.server.token}":
            self.server.taken.put(message | {"click": self.headers["X-Click"]})
        self.send_response(200 if known else 404)
        self.end_headers()


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


def test_with_no_model_a_receipt_is_followed_up_edited_and_closed_and_the_news_goes_out(
    new_phone, site, receiver, tmp_path
):
    site.receipt = "Your claim C-7731 was received."
    settings = {"watch_floor_s": 0.2, "notify": f"{receiver.apprise} wrong://{receiver.token}"}
    with serving(tmp_path / "home", **settings) as gofer, serving_site() as status:
        phone = new_phone(server=gofer).pair()
        phone.say(f"go to {site.url}/claim; fill Member with LK1; click Send claim")
        phone.button("Approve").tap()
        phone.link("Follow it up").tap()
        phone.page.get_by_label("Words that will appear").fill("Payd")
        phone.page.get_by_label("On the page").fill(status.url)
        phone.in_sheet("Follow up").tap()
        phone.sees("it only looks for those very words")
        thread = phone.thread

        phone.go("cases")
        expect(phone.link("C-7731")).to_contain_text("Being followed up")
        phone.go("plans")
        phone.button("Payd").tap()
        phone.page.get_by_label("Waiting for").fill("Paid out")
        phone.in_sheet("Save").tap()
        phone.button("Paid out").tap()
        phone.page.get_by_label("Paused").check()
        wait_for(lambda: gofer.api.get("/api/watches").json()["watches"][0]["state"] == "paused")
        phone.page.get_by_label("Paused").uncheck()
        phone.in_sheet("Close").tap()
        loads = len(status.asked)
        wait_for(lambda: phone.page.title() and status.asked[loads:].count("/") > 1)
        status.pages["/"] = "<p>Paid out today</p>"
        assert receiver.next("News from a watch") == f"{gofer.url}/#/t/{thread}"

        phone.go("cases")
        phone.link("C-7731").tap()
        phone.sees(re.compile("Seen to happen.*Paid out today"))
        with phone.page.expect_download() as download:
            phone.link("Save as PDF").tap()
        assert download.value.suggested_filename.startswith("C-7731")
        phone.button("Open the case again").tap()
        expect(phone.button("Close the case")).to_be_visible()

        refused = gofer.thread().run('schedule "buy milk" at 2090-01-01')
        assert refused["outcome"] == "failed" and not gofer.api.get("/api/memory?kind=task").json()["items"]
        listed = gofer.api.get("/api/messengers")
        assert [each["service"] for each in listed.json()["messengers"]] == ["JSON", None]
    assert receiver.token not in gofer.output + listed.text


def test_a_messenger_is_tried_kept_secret_and_tells_private_words_only_if_asked(phone, gofer, replies, receiver):
    def remind():
        replies(call("remind", text="See the <oncologist>", at=datetime.now(UTC).isoformat()), "Will do.")
        (thread := gofer.thread()).run("remind me of my oncologist")
        while thread.id not in (text := receiver.next("Reminder")):
            pass
        gofer.api.delete(f"/api/threads/{thread.id}")
        return text, f"{phone.origin}/#/t/{thread.id}"

    phone.go("notifications")
    phone.button("Add a service").tap()
    for url, told in (("ntfy please", "not one Apprise URL"), (receiver.apprise.replace("t0k", "x"), "did not take")):
        phone.page.get_by_label("Apprise URL").fill(url)
        phone.in_sheet("Try it and add").tap()
        phone.sees(told)
    phone.page.get_by_label("Apprise URL").fill(f" {receiver.apprise} ")
    phone.in_sheet("Try it and add").tap()
    assert receiver.next("Notifications work") == f"{phone.origin}/"
    expect(phone.button("JSON")).to_be_visible()

    text, link = remind()
    assert text == link
    with phone.page.expect_response("**/messengers/text"):
        phone.page.get_by_label("Say what it is about").check()
    assert "See the <oncologist>" in remind()[0]
    stored = b"".join(file.read_bytes() for file in gofer.home.iterdir() if file.is_file())
    assert receiver.token.encode() not in stored + gofer.output.encode()

    phone.page.get_by_label("Say what it is about").uncheck()
    receiver.token = "revoked"
    [messenger] = gofer.api.get("/api/messengers").json()["messengers"]
    assert not gofer.api.post(f"/api/messengers/{messenger['id']}/test").is_success
    phone.page.reload()
    expect(phone.button("JSON")).to_contain_text("did not take the last message")
    phone.button("JSON").tap()
    phone.in_sheet("Remove").tap()
    phone.sees("No more notifications go there.")
    phone.in_sheet("Remove").tap()
    expect(phone.button("JSON")).to_have_count(0)


def test_a_repeating_reminder_is_shown_in_words_and_moved(new_phone, replies):
    phone, text = new_phone(timezone_id="Asia/Tokyo").pair(), unique("water ")
    replies(call("remind", text=text, at="2090-01-06T09:00+09:00", repeat="weekly"), "Will do.")
    phone.say("remind me")
    phone.sees("Will do.")
    phone.go("plans")
    expect(phone.button(text)).to_contain_text("repeats at 09:00 on Friday")
    phone.button(text).tap()
    phone.page.get_by_label("When").fill("2090-01-07T18:30")
    phone.in_sheet("Save").tap()
    expect(phone.button(text)).to_contain_text("repeats at 18:30 on Saturday")
    phone.button(text).tap()
    phone.page.get_by_label("Repeat").select_option("Never")
    phone.in_sheet("Save").tap()
    expect(phone.button(text)).not_to_contain_text("repeats")


def test_each_due_reminder_and_a_failed_task_come_to_the_strip_in_turn(phone, gofer, replies):
    for unseen in gofer.api.get("/api/unseen-reminders").json():
        gofer.api.post(f"/api/threads/{unseen['thread']}/seen", json={"seq": unseen["seq"]})
    at = (datetime.now(UTC) - timedelta(seconds=1)).isoformat()
    calls = [call("remind", text=text, at=at) for text in ("Take the insulin", "Buy milk")]
    calls += [call("remind", text=text, at=at, run=True) for text in ("Check the ferry", "Use password: tram-42-x")]
    replies(calls, "Will do.", Refusal(400, {"message": "no"}))
    (thread := gofer.thread()).run("Remind me: take the insulin, buy milk. Check the ferry. Use password: tram-42-x")
    assert "cannot keep a password" in thread.all("tool_result")[-1]["text"]
    thread.until("turn_ended")
    phone.go("settings")
    for text in ("Take the insulin+2 more", "Buy milk+1 more", "A scheduled task did not finish"):
        expect(phone.page.locator("#reminder")).to_contain_text(text)
        phone.button("Dismiss the reminder").tap()
    expect(phone.page.locator("#reminder")).to_be_empty()


def test_ntfy_gets_the_kind_of_news_and_a_link(gofer, receiver):
    url, api = f"ntfy://127.0.0.1:{receiver.server_port}/topic?mode=private", gofer.api
    receiver.token = ""  # ntfy takes JSON at its root, with the topic inside.
    api.post("/api/messengers", json={"url": url, "origin": "http://gofer.lan:8765"}).raise_for_status()
    [added] = api.get("/api/messengers").json()["messengers"]
    api.delete(f"/api/messengers/{added['id']}")
    sent = receiver.taken.get_nowait()
    assert (added["service"], sent["topic"], sent["message"]) == ("ntfy", "topic", "http://gofer.lan:8765/")
    assert sent["click"] == sent["message"]
