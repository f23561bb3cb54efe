"""Watching the browser and taking it over."""

import json

import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from tests.support.gate import Gate
from tests.support.model import act, call
from tests.support.server import PATIENCE_S, wait_for
from tests.web_client.phone import PHONE, TABLET, unique

pytestmark = pytest.mark.slow


def at_the_wall(phone, replies, site, page="wall"):
    replies(act(("goto", f"{site.url}/{page}")), call("ask", question="Type the code.", take_over=True), "Through.")
    phone.say(f"sign in at {site.url}")
    phone.link("Take over").tap()
    return fitted(phone)


def fitted(phone):
    """The remote page's picture, once it is laid out for this phone."""
    picture, stage = phone.page.get_by_alt_text("The page that Gofer has open"), phone.page.locator(".stage")
    wait_for(lambda: picture.evaluate("image => image.width") == round(stage.bounding_box()["width"]))
    # A frame from the middle of the resizing may have another height, which shifts the picture on its stage.
    wait_for(lambda: abs(picture.bounding_box()["height"] - stage.bounding_box()["height"]) < 2)
    return picture


def tap(phone, picture, x, y):
    box = picture.bounding_box()
    phone.page.touchscreen.tap(box["x"] + x, box["y"] + y)


def swipe(phone, picture, start, end):
    box, mouse = picture.bounding_box(), phone.page.mouse
    mouse.move(box["x"] + start[0], box["y"] + start[1])
    mouse.down()
    mouse.move(box["x"] + end[0], box["y"] + end[1], steps=4)
    mouse.up()


@pytest.mark.parametrize("size", [PHONE, TABLET], ids=["phone", "tablet"])
def test_the_user_signs_in_by_hand_and_hands_back_and_no_key_is_recorded(new_phone, replies, site, model, gofer, size):
    phone, code = new_phone(size).pair(), unique("code")
    picture = at_the_wall(phone, replies, site)
    tap(phone, picture, 100, 100)
    phone.button("Portugal").tap()
    expect(phone.page.get_by_role("dialog")).to_have_count(0)
    tap(phone, picture, 100, 40)
    keys = phone.page.get_by_label("Type into the page")
    expect(keys).to_have_attribute("type", "password")
    keys.press_sequentially(f"{code}xx")
    keys.fill(f"{code}é")  # As a phone's keyboard replaces text, with no key events.
    keys.press("Enter")
    wait_for(lambda: site.posts)
    assert site.posts == [{"password": f"{code}é", "country": "Portugal"}]

    phone.button("Hand back").tap()
    phone.sees("Through.")
    assert "Welcome back" in model.asked(3)
    stored = b"".join(file.read_bytes() for file in gofer.home.glob("gofer.db*"))
    assert code.encode() not in stored and code not in gofer.output


def test_next_field_passes_all_that_takes_no_input_and_ends_after_the_last(phone, replies, site):
    picture = at_the_wall(phone, replies, site, "fields")
    tap(phone, picture, 100, 40)
    expect(keys := phone.page.get_by_label("Type into the page")).to_be_focused()
    keys.fill("ana")
    phone.button("Next field").tap()
    expect(phone.page.get_by_role("dialog").get_by_label("Date")).to_be_visible()
    phone.in_sheet("Close").tap()
    phone.button("Next field").tap()
    expect(keys).to_have_attribute("type", "password")
    keys.fill("tram")
    phone.button("Next field").tap()
    phone.is_told("no further field")
    keys.fill("astray")
    tap(phone, picture, 100, 40)
    keys.press("Enter")
    assert wait_for(lambda: site.posts) == [{"user": "ana", "password": "tram"}]


def test_dialogs_drags_and_scrolling_reach_the_page(phone, replies, site):
    picture = at_the_wall(phone, replies, site)
    tap(phone, picture, 100, 160)
    phone.sees("Are you sure?")
    phone.button("OK").tap()
    wait_for(lambda: site.notes.get("sure") == "true")
    expect(phone.button("OK")).to_have_count(0)
    phone.button("Drag").tap()
    swipe(phone, picture, (28, 222), (260, 222))
    wait_for(lambda: site.notes.get("slid") == "100")
    phone.button("Drag").tap()
    swipe(phone, picture, (300, 300), (300, 100))
    wait_for(lambda: site.notes.get("scrolled") == "200")
    phone.page.go_back()
    wait_for(lambda: site.notes.get("width") == "1280")


def test_taking_over_from_work_stops_it_and_handing_back_continues(phone, replies, site):
    replies(act(("goto", f"{site.url}/wall")), never := Gate("too late"), "Carried on.")
    phone.say(f"go to {site.url}")
    never.reached()
    phone.link("Watch the browser").tap()
    expect(phone.page.get_by_role("heading", name=site.host)).to_be_visible()
    phone.button("Pause and take over").tap()
    fitted(phone)
    assert [ended["outcome"] for ended in phone.events("turn_ended")] == ["stopped"]
    never.open()
    phone.button("Hand back").tap()
    phone.sees("Carried on.")
    phone.page.reload()
    expect(phone.log.locator(".note")).to_contain_text(["Paused", "You took over, then handed back"])
    expect(phone.log.locator(".bubble")).to_have_text([f"go to {site.url}"])
    assert "You took over" in phone.gofer.api.get(f"/api/threads/{phone.thread}/export").text


def test_taking_over_from_an_approval_lets_the_user_submit_by_hand(phone, replies, site, model):
    replies(act(("goto", f"{site.url}/one-field"), ("fill", "Member", "LK"), ("click", "Send claim")), "Carried on.")
    phone.say(f"claim at {site.url}")
    expect(phone.button("Approve")).to_be_visible()
    phone.link("Watch the browser").tap()
    phone.button("Take over").tap()
    picture = fitted(phone)
    tap(phone, picture, 200, 40)
    expect(keys := phone.page.get_by_label("Type into the page")).to_be_focused()
    keys.press_sequentially("7")
    tap(phone, picture, 100, 100)
    wait_for(lambda: site.posts == [{"member": "LK7"}], "the claim")
    expect(phone.page.locator(".timeline")).to_contain_text(f"While you had the page, it sent something to {site.host}")
    expect(phone.page.locator(".closing")).to_have_count(0)
    phone.button("Hand back").tap()
    phone.sees("Carried on.")
    assert "may have submitted" in model.asked(2) and phone.events("sending") == []


def watch(gofer, thread):
    address = f"ws://127.0.0.1:{gofer.port}/api/threads/{thread}/live"
    return connect(address, additional_headers=gofer.headers, proxy=None, max_size=None)


def test_a_slow_phone_gets_no_more_frames_but_every_event(gofer, replies, site):
    replies(act(("goto", f"{site.url}/clock")), working := Gate("Done."))
    thread = gofer.thread()
    thread.say(f"go to {site.url}")
    working.reached()
    with watch(gofer, thread.id) as live:
        assert isinstance(live.recv(PATIENCE_S), bytes)
        for frame in ['{"type": "tap", "x": 1, "y": 1}', '{"type": "text", "text": ["hunter2"]}']:
            live.send(frame)
        assert "Take over first" in json.loads(live.recv(PATIENCE_S))["text"]
        assert json.loads(live.recv(PATIENCE_S)) == {"type": "error", "text": "That input was not understood."}
        working.open()
        assert thread.until("turn_ended")["outcome"] == "done"
        live.send('{"type": "key", "key": "Tab"}')
        assert json.loads(live.recv(PATIENCE_S))["type"] == "took"  # No frame came before it, though the page ticks.
        live.send('{"type": "shown"}')
        assert isinstance(live.recv(PATIENCE_S), bytes)
    gofer.api.delete(f"/api/threads/{thread.id}")


def test_the_view_is_closed_when_the_phone_is_locked_or_leaves_it(phone):
    sockets = []
    phone.page.on("websocket", lambda socket: socket.url.endswith("/live") and sockets.append(socket))
    phone.link("Watch the browser").tap()
    phone.sees("no page open")
    lock = """hidden => {
        Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
        document.dispatchEvent(new Event("visibilitychange"));
    }"""

    def closed():
        phone.page.title()  # Lets Playwright deliver its events.
        return [socket.is_closed() for socket in sockets]

    phone.page.evaluate(lock, True)
    wait_for(lambda: closed() == [True])
    phone.page.evaluate(lock, False)
    wait_for(lambda: closed() == [True, False])
    phone.button("Back").tap()
    wait_for(lambda: closed() == [True, True])
