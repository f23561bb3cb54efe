"""Nothing overtakes the outbox, and nothing that the user took back runs."""

import pytest
from playwright.sync_api import expect

from tests.support.gate import Gate
from tests.support.model import act
from tests.support.server import wait_for
from tests.web_client.phone import unique
from tests.web_client.test_network import connected, said

pytestmark = pytest.mark.slow


def at_a_card(phone, site, replies, *then):
    replies(act(("goto", f"{site.url}/claim"), ("fill", "Member", unique("LK")), ("click", "Send claim")), *then)
    phone.say(f"claim at {site.url}")
    expect(phone.button("Approve")).to_be_enabled()


def all_sent(phone):
    wait_for(lambda: phone.page.evaluate("JSON.parse(localStorage.outbox).every(entry => entry.refused)"))


@pytest.mark.parametrize("approval_first", [False, True])
def test_a_correction_written_offline_keeps_the_old_value_from_being_filed(
    roaming, network, site, replies, approval_first
):
    at_a_card(roaming, site, replies, "I will correct it.")
    network.cut()
    if approval_first:
        roaming.button("Approve").tap()
        roaming.sees("Your approval goes out once there is a connection")
    roaming.say("the member is LK2")
    network.up = True
    if not approval_first:
        roaming.page.evaluate("document.querySelector('.asking .primary')?.click()")
    roaming.sees("I will correct it.")
    all_sent(roaming)
    assert [event["by"] for event in roaming.events("decided")] == ["correction"] and not roaming.events("sending")


def test_an_approval_given_offline_goes_out_later(roaming, network, site, replies):
    at_a_card(roaming, site, replies, "Sent.")
    network.cut()
    roaming.button("Approve").tap()
    roaming.sees("Your approval goes out once there is a connection")
    network.up = True
    roaming.sees("Sent.")
    assert len(roaming.events("sending")) == 1 and roaming.toasts == []


def test_stop_pressed_offline_stops_the_turn_and_holds_back_what_waits(roaming, network, replies):
    replies(never := Gate("too late"))
    roaming.say("a long errand")
    never.reached()
    roaming.sees("Thinking")
    network.cut()
    roaming.say("one more")
    roaming.button("Stop").tap()
    roaming.sees("Stop goes out once there is a connection")
    network.up = True
    roaming.sees("Stopped (conversation context kept)")
    all_sent(roaming)
    never.open()
    expect(roaming.page.locator(".unsent")).to_contain_text("you pressed Stop")
    roaming.button("Discard").tap()
    expect(roaming.page.locator(".unsent")).to_have_count(0)
    all_sent(roaming)
    assert said(roaming) == ["a long errand"]


def test_an_edit_of_a_message_whose_acknowledgement_was_lost_does_not_run_too(roaming, network):
    connected(roaming, network)
    network.answers = False
    roaming.say("pay 10")
    wait_for(lambda: "pay 10" in said(roaming))
    roaming.button("Edit").tap()
    roaming.say("pay 12")
    network.answers = True
    roaming.sees("the first version had already reached Gofer")
    assert said(roaming) == ["hello", "pay 10"]
    roaming.button("Edit").tap()
    roaming.button("Send").tap()
    wait_for(lambda: said(roaming) == ["hello", "pay 10", "pay 12"])


def test_stop_behind_a_delayed_message_leaves_nothing_running(roaming, network, replies, gofer):
    connected(roaming, network)
    replies(never := Gate("too late"))
    network.flowing.clear()
    roaming.say("a long errand")
    roaming.button("Stop").tap()
    roaming.sees("you pressed Stop")
    network.flowing.set()
    all_sent(roaming)
    wait_for(lambda: roaming.thread not in gofer.api.get("/api/status").json()["turns"])
    never.open()
    assert len(roaming.events("answer")) == 1


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_message_written_offline_does_not_bring_a_deleted_thread_back(roaming, network, gofer, elsewhere):
    connected(roaming, network)
    thread = roaming.thread
    network.cut()
    gofer.api.delete(f"/api/threads/{thread}")
    roaming.say("order more")
    if elsewhere:
        roaming.go("new")
    network.up = True
    roaming.is_told("deleted")
    if elsewhere:
        roaming.go("threads")
        roaming.link("order more").tap()
    expect(roaming.box).to_have_value("order more")
    assert roaming.thread != thread and roaming.events("said", thread) == []
