"""`mail_wait`, in the real server."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from gofer.agent.mail.arrivals import is_new
from gofer.agent.mail.connection import Folder
from gofer.agent.mail.marks import InboxMark
from tests.support.dovecot import free_port
from tests.support.model import call
from tests.support.rig import rigged
from tests.support.samples import mail


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with rigged(tmp_path_factory.mktemp("waiting")) as started:
        yield started


@pytest.fixture
def rig(running, user):
    running.gofer.api.post("/api/mailboxes", json={"name": "main", "address": user.url, "password": user.password})
    yield running
    running.gofer.api.delete("/api/mailboxes/main")


def code(number):
    return mail("Your code", f"It is {number}.", message_id=f"<{number}@shop.test>")


def test_each_wait_gives_the_next_new_mail_whenever_it_came_and_wherever_it_went(rig, user):
    with user.client() as client:
        client.append("INBOX", bytes(code(111111)), msg_time=datetime.now(UTC) - timedelta(seconds=5))

    def already_there(prompt):
        second = int(time.time())
        while int(time.time()) == second:  # A server dates mail in whole seconds.
            time.sleep(0.05)
        user.deliver(mail("Offers"), code(222222))
        return call("mail_wait", query="code")

    thread = rig.script(already_there, call("mail_wait", query="code"), call("mail_wait", query="code", seconds=0), "")
    thread.say("Sign me in")
    assert "It is 222222." in thread.until("tool_result")["text"]
    thread.until("tool_call")
    user.deliver(code(333333), folder="Junk")
    assert "It is 333333." in thread.until("tool_result")["text"]
    last = thread.until("tool_result")
    assert not last["ok"] and "No new mail with code came within 0 s.\nThe last that matches, [m" in last["text"]
    assert "An earlier mail_wait gave it" in last["text"]
    assert "mail_wait" in rig.model.prompts[0].tools
    thread.stop()


def test_a_message_ends_the_wait_and_a_dead_mailbox_hides_no_other(rig, user):
    rig.gofer.command("mail", "add", "dead", user.url_at(free_port()), stdin="pw")
    thread = rig.script(
        *[call("mail_wait", query="code", seconds=600)] * 2, call("mail_wait", query="x", seconds=0), ""
    )
    thread.say("Sign me in")
    thread.until("tool_call")
    thread.say("It is on its way")
    assert "the user has written" in thread.until("tool_result")["text"]
    user.deliver(code(444444))
    assert "It is 444444." in thread.until("tool_result")["text"]
    assert thread.until("tool_result")["text"].startswith("COULD NOT SEARCH dead: ")
    thread.stop()
    rig.gofer.api.delete("/api/mailboxes/dead")


@pytest.mark.parametrize(
    ("at", "uid", "new"),
    [(5000, 9, False), (5000, 10, True), (4800, 10, True), (5200, 9, False), (5001, 9, True), (100, 10, False)],
    ids=["same second, before", "same second, after", "slow clock", "fast clock", "before the mark", "moved in"],
)
def test_the_inboxs_numbers_decide_where_clocks_cannot(at, uid, new):
    assert is_new(at, uid, 5000.4, InboxMark(Folder("INBOX", 1, 10, 9), 5001.2)) == new
