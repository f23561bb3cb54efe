"""A phone's network fails in many ways. None of them loses or doubles a message."""

import pytest
from playwright.sync_api import expect

from tests.support.gate import Gate
from tests.support.server import wait_for
from tests.web_client.phone import HOME_NETWORK

pytestmark = pytest.mark.slow


def connected(phone, network):
    """Returns once the socket has carried a turn."""
    wait_for(lambda: any(relay.is_socket for relay in network.relays))
    phone.say("hello")
    phone.sees("Hello.")
    wait_for(lambda: phone.events("turn_ended"))


def said(phone):
    return [event["text"] for event in phone.events("said")]


def test_messages_written_offline_go_out_once_and_in_order(roaming, network):
    connected(roaming, network)
    network.cut()
    roaming.sees("No connection")
    for text in ("one", "never mind", "two"):
        roaming.say(text)
    expect(roaming.page.get_by_text("Waiting for a connection")).to_have_count(3)
    roaming.log.locator(".said", has_text="never mind").get_by_role("button", name="Edit").tap()
    expect(roaming.box).to_have_value("never mind")
    network.up = True
    expect(roaming.page.locator(".unsent")).to_have_count(0)
    expect(roaming.page.get_by_text("No connection")).to_have_count(0)
    expect(roaming.log.locator(".bubble")).to_have_text(["hello", "one", "two"])
    assert said(roaming) == ["hello", "one", "two"]


def test_what_happened_while_away_is_replayed(roaming, network, replies):
    replies(late := Gate("while you were away.", before=["Finished "]))
    roaming.say("take your time")
    late.reached()
    network.cut()
    roaming.sees("No connection")
    late.open()
    wait_for(lambda: roaming.events("turn_ended"))
    network.up = True
    expect(roaming.log.get_by_text("Finished")).to_have_text(["Finished while you were away."])


def test_a_thread_deleted_while_away_is_left_and_the_draft_is_kept(roaming, network, gofer):
    connected(roaming, network)
    network.cut()
    roaming.box.fill("still typing")
    gofer.api.delete(f"/api/threads/{roaming.thread}")
    network.up = True
    roaming.sees("What can I take off your hands?")
    expect(roaming.box).to_have_value("still typing")


def test_a_socket_that_only_looks_open_is_found_out_on_unlock(roaming, network, gofer, replies):
    connected(roaming, network)
    network.deaden_sockets()
    replies("From elsewhere.")
    gofer.thread(roaming.thread, after=10**6).say("meanwhile")
    wait_for(lambda: len(roaming.events("answer")) == 2)
    # The periodic check would find it out as well, later.
    roaming.page.evaluate("for (let timer = 0; timer < 1000; timer++) clearInterval(timer)")
    roaming.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    roaming.sees("From elsewhere.")


def test_send_and_stop_get_through_a_dead_socket(roaming, network, replies):
    connected(roaming, network)
    replies(never := Gate("too late"))
    network.deaden_sockets()
    roaming.say("a long errand")
    never.reached()
    roaming.sees("Thinking")
    network.deaden_sockets()
    roaming.button("Stop").tap()
    roaming.sees("Stopped (conversation context kept)")
    never.open()
    assert said(roaming) == ["hello", "a long errand"]


def test_everything_works_behind_a_proxy_that_lets_no_socket_through(new_phone, network, replies):
    network.sockets_allowed = False
    phone = new_phone(origin=f"http://{HOME_NETWORK}:{network.port}").pair()
    replies(late := Gate("By polling."))
    phone.say("hello")
    phone.sees("Thinking")
    late.open()
    phone.sees("By polling.")
    expect(phone.page.get_by_text("No connection")).to_have_count(0)


def test_the_installed_app_opens_offline_and_its_outbox_outlives_a_reload(new_phone, network):
    phone = new_phone(origin=f"http://localhost:{network.port}").pair()
    kept = """async () => {
        const loaded = performance.getEntriesByType("resource").filter(({name}) => /\\.(js|css)$/.test(name));
        return (await Promise.all(loaded.map(({name}) => caches.match(name)))).every(Boolean);
    }"""
    wait_for(lambda: phone.page.evaluate(kept))
    network.cut()
    phone.say("written in a tunnel")
    phone.page.reload()
    phone.sees("Waiting for a connection")
    network.up = True
    phone.sees("Hello.")
    assert said(phone) == ["written in a tunnel"]
    addresses = phone.page.evaluate("async () => (await (await caches.open('app')).keys()).map(({url}) => url)")
    assert addresses and not [address for address in addresses if "/api/" in address]


def test_the_app_works_where_storage_is_blocked(new_phone):
    phone = new_phone()
    phone.page.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw new Error('blocked') }})")
    phone.pair().say("hello")
    phone.sees("Hello.")
    phone.page.reload()
    phone.sees("Hello.")
