"""Finishing any form by hand, at 360 px."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.server import serving, wait_for
from tests.support.sites import attachment, serving_site
from tests.web_client.test_live_view import at_the_wall, fitted, tap

pytestmark = pytest.mark.slow

HIDE = """hidden => {
    Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
    document.dispatchEvent(new Event("visibilitychange"));
}"""
TELLING = "oninput='fetch(`/typed?${value}`)'"
# A page takes no tap before it has been drawn.
DRAWN = "<script>requestAnimationFrame(() => requestAnimationFrame(() => fetch('/{}')))</script>"
SEND = "<button>Send</button>"


@pytest.fixture
def site():
    with serving_site() as running:
        yield running


class Form:
    """A page whose controls stand in rows of a known height, taken over."""

    def __init__(self, phone, replies, site, *rows, after=""):
        self.phone, self.site = phone, site
        site.pages["/wall"] = f"""<meta charset=utf-8><style>body {{ margin: 0 }}
            form > * {{ display: block; box-sizing: border-box; width: 300px; height: 50px; margin: 0 }}</style>
            <form method=post action=/sent enctype=multipart/form-data>{"".join(rows)}</form>{after}"""
        self.picture = at_the_wall(phone, replies, site)
        self.keys = phone.page.get_by_label("Type into the page")
        self.sheet = phone.page.get_by_role("dialog")

    def tap(self, row):
        tap(self.phone, self.picture, 30, 50 * row + 12)

    def sent(self, row):
        expect(self.sheet).to_have_count(0)
        self.tap(row)
        body = wait_for(lambda: self.site.writes)[0][1]
        return re.findall(r"\r\n\r\n(.*)\r\n--", body)


def test_files_go_in_from_the_phone_or_the_thread_and_a_download_is_held(phone, replies, site):
    site.pages["/terms"] = attachment("terms.txt", b"The terms")
    fields = "<input type=file name=a multiple>", "<input type=file name=b>"
    form = Form(phone, replies, site, "<a href=/terms>Terms</a>", *fields, SEND)
    form.tap(0)
    expect(phone.link("terms.txt").locator("visible=true")).to_be_visible()
    assert phone.gofer.api.get(f"/api/threads/{phone.thread}/files/terms.txt").content == b"The terms"
    phone.button("OK").tap()
    expect(phone.button("OK")).to_have_count(0)

    form.tap(1)
    with phone.page.expect_file_chooser() as choosing:
        phone.button("From this phone").tap()
    phone.page.evaluate(HIDE, True)  # As a phone's own picker does.
    scans = [{"name": "scan.txt", "mimeType": "text/plain", "buffer": side} for side in (b"front", b"back")]
    choosing.value.set_files(scans)
    phone.page.evaluate(HIDE, False)
    expect(phone.button("From this phone")).to_have_count(0)

    form.tap(2)
    phone.button("From this thread").tap()
    phone.in_sheet("terms.txt").tap()
    expect(phone.button("From this phone")).to_have_count(0)
    assert form.sent(3) == ["front", "back", "The terms"]


def test_lists_choose_by_option_show_their_groups_and_can_be_searched(phone, replies, site):
    towns = "".join(
        f"<optgroup label={state}><option value={state}>Springfield</optgroup>" for state in ("Ohio", "Utah")
    )
    codes = "".join(f"<option>Code {number}" for number in range(1500)) + "<option>Côte d'Ivoire"
    extras = "<select name=c multiple><option>Bike<option selected>Cot<option>Dog</select>"
    form = Form(
        phone, replies, site, f"<select name=a>{towns}</select>", f"<select name=b>{codes}</select>", extras, SEND
    )
    form.tap(0)
    form.sheet.locator("section", has_text="Utah").get_by_role("button", name="Springfield").tap()
    expect(form.sheet).to_have_count(0)
    form.tap(1)
    phone.in_sheet("Code 299").scroll_into_view_if_needed()
    expect(phone.in_sheet("Close")).to_be_in_viewport()
    form.sheet.get_by_label("Search the list").fill("cote")
    phone.in_sheet("Côte d'Ivoire").tap()
    expect(form.sheet).to_have_count(0)
    form.tap(2)
    form.sheet.get_by_label("Dog").check()
    phone.in_sheet("Set").tap()
    assert form.sent(3) == ["Utah", "Côte d'Ivoire", "Cot", "Dog"]


def test_typing_keeps_step_with_a_full_field_and_outlasts_hiding_and_next_leaves_a_date(phone, replies, site):
    rows = "<input name=a maxlength=4>", "<input name=b type=date>", f"<input name=c {TELLING}>", SEND
    form = Form(phone, replies, site, *rows, after="<script>onresize = () => document.forms[0].reset()</script>")
    form.tap(0)
    expect(form.keys).to_be_focused()
    form.keys.fill("123456")
    expect(form.keys).to_have_value("1234")
    form.keys.press("Backspace")
    form.keys.press_sequentially("9")
    phone.button("Next field").tap()
    form.sheet.get_by_label("Date").fill("2031-03-04")
    phone.in_sheet("Set").tap()
    expect(form.sheet).to_have_count(0)
    phone.button("Next field").tap()
    expect(form.keys).to_be_focused()
    form.keys.press_sequentially("be")
    phone.page.evaluate(HIDE, True)
    form.keys.press_sequentially("fore")
    phone.page.evaluate(HIDE, False)
    wait_for(lambda: "/typed?before" in site.asked)
    assert form.sent(3) == ["1239", "2031-03-04", "before"]


def test_typing_on_a_line_that_breaks_is_called_unsure_and_what_follows_waits(roaming, network, replies, site):
    form = Form(roaming, replies, site, f"<input name=a {TELLING}>", SEND)
    form.tap(0)
    expect(form.keys).to_be_focused()
    network.deaden_sockets()
    form.keys.fill("Lost")
    network.cut()
    roaming.is_told("Check whether the page got your last input")
    expect(form.keys).to_have_value("")
    form.keys.fill("Anabel")
    network.up = True
    wait_for(lambda: "/typed?Anabel" in site.asked)
    assert form.sent(1) == ["Anabel"]


def test_alerts_are_shown_turning_refits_and_a_second_tap_on_hand_back_stops_nothing(phone, replies, site):
    form = Form(phone, replies, site, "<button type=button onclick=\"alert('Seat <b>4C</b> is taken')\">Pick</button>")
    form.tap(0)
    phone.sees("Seat <b>4C</b> is taken")
    phone.button("OK").tap()
    phone.page.set_viewport_size({"width": 640, "height": 360})
    wait_for(lambda: form.picture.evaluate("image => image.width") == 640)
    phone.page.set_viewport_size({"width": 360, "height": 740})
    fitted(phone)
    box = phone.button("Hand back").bounding_box()
    under_the_finger = (
        """([x, y]) => addEventListener("hashchange", () => (window.under = document.elementFromPoint(x, y)))"""
    )
    phone.page.evaluate(under_the_finger, [box["x"] + box["width"] - 20, box["y"] + box["height"] / 2])
    phone.button("Hand back").tap()
    phone.sees("Through.")
    assert phone.page.evaluate("under.className") == "shield"


def test_leaving_while_hand_back_is_under_way_still_hands_back_and_moves_the_user_nowhere(
    roaming, network, replies, site
):
    Form(roaming, replies, site, SEND)
    thread = roaming.thread
    network.deaden_sockets()
    roaming.button("Hand back").tap()
    expect(roaming.button("Hand back")).to_contain_class("busy")
    roaming.page.evaluate("window.backs = 0; history.back = () => backs++; null")
    roaming.go("settings")
    wait_for(lambda: roaming.events("answer", thread))
    assert [said["text"] for said in roaming.events("said", thread)][1:] == ["I have done it. Carry on."]
    roaming.sees("What Gofer works with")
    assert roaming.page.evaluate("backs") == 0 and roaming.toasts == []


def test_with_no_page_and_no_model_there_is_an_address_history_and_a_way_out(new_phone, site, tmp_path):
    with serving(tmp_path / "home", None) as gofer, serving_site("127.0.0.2") as unnamed:
        site.pages["/"] = f"""<style>a, button {{ display: block; height: 50px }}</style>
            <a href={unnamed.url}>Inside</a><form method=post action=/sent>{SEND}</form>{DRAWN.format("drawn")}"""
        phone = new_phone(server=gofer).pair()
        phone.say(f"remember that the office is at {site.url}")
        wait_for(lambda: phone.events("turn_ended"))
        phone.link("Watch the browser").tap()
        phone.button("Open a page").tap()
        phone.sees("No page is open")
        expect(phone.button("Done")).to_be_visible()

        def go(address):
            phone.page.get_by_role("dialog").get_by_label("Address").fill(address)
            phone.in_sheet("Go").first.tap()

        phone.button("Enter an address").tap()
        go("file:///nothing")
        expect(phone.page.get_by_role("dialog").get_by_role("alert")).to_be_visible()
        go("trains to Leeds")
        phone.sees("That is not an address")
        go(site.url.removeprefix("http://"))
        expect(phone.page.get_by_role("dialog")).to_have_count(0)
        wait_for(lambda: "/drawn" in site.asked)
        picture = fitted(phone)
        tap(phone, picture, 20, 20)
        phone.sees("private address")
        assert unnamed.connections == 0
        phone.button("Go back").tap()
        expect(picture).to_be_visible()

        def travel(label):
            phone.button("Address, forward and reload").tap()
            phone.in_sheet(label).tap()

        travel("Go forward")
        phone.sees("private address")
        phone.button("Go back").tap()
        expect(picture).to_be_visible()
        site.pages["/"] += DRAWN.format("reloaded")
        travel("Reload")
        wait_for(lambda: "/reloaded" in site.asked)
        expect(phone.page.get_by_role("dialog")).to_have_count(0)
        site.pages["/sent"] = "<img src=/thanks>"
        tap(phone, picture, 20, 80)
        wait_for(lambda: "/thanks" in site.asked)
        travel("Reload")
        phone.is_told("would send it again")
        assert len(site.writes) == 1
        phone.button("Done").tap()
        phone.is_told("Write what it should do next")


def test_a_site_that_turns_gofer_away_is_offered_for_take_over_and_the_errand_goes_on(phone, replies, site, model):
    site.pages["/"] = lambda request: request.answer(
        "<h1>No robots</h1><a href=/in style=position:fixed;inset:0></a>", 403
    )
    site.pages["/in"] = "<h1>Members' area</h1><img src=/shown>"
    replies("It would not let me in.", "Now I am in.")
    phone.say(f"look at {site.url}")
    phone.sees("Turned away")
    wait_for(lambda: phone.events("turn_ended"))
    expect(phone.page.locator("section.card", has_text="Turned away")).to_contain_text("No robots")
    assert "No robots" in model.asked(1)
    phone.link("Take over").tap()
    tap(phone, fitted(phone), 50, 50)
    wait_for(lambda: "/shown" in site.asked)
    phone.button("Hand back").tap()
    phone.sees("Now I am in.")
    assert "Members' area" in model.asked(2)
    expect(phone.link("Take over")).to_have_count(0)


def test_on_ios_the_box_takes_the_focus_during_the_tap_and_asks_for_its_keyboard_afterwards(phone, replies, site):
    form = Form(phone, replies, site, "<input type=email name=mail>")
    phone.page.evaluate("""() => {
        navigator.standalone = false;
        addEventListener("click", () => window.atClick = document.activeElement.inputMode);
        const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function (data) {
            if (!String(data).includes('"tap"')) return send.call(this, data);
            addEventListener("click", () => send.call(this, data), {once: true});
        };
    }""")
    form.tap(0)
    expect(form.keys).to_have_attribute("inputmode", "email")
    expect(form.keys).to_be_focused()
    assert phone.page.evaluate("atClick") == "none"
