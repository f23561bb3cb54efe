"""Sending, hints, Stop and questions, over plain HTTP."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.gate import Gate
from tests.support.model import Refusal, act, call
from tests.support.server import serving
from tests.web_client.phone import PHONE, TABLET, unique


@pytest.mark.parametrize("size", [PHONE, TABLET], ids=["phone", "tablet"])
def test_a_pairing_link_opens_the_composer_and_a_reload_keeps_the_thread(new_phone, replies, size):
    phone = new_phone(size).pair()
    assert phone.page.evaluate("[isSecureContext, 'randomUUID' in crypto]") == [False, False]
    replies("The **miles** are on their way.")
    phone.say("Send the claim and stop there")
    expect(phone.log.locator("strong")).to_have_text("miles")
    phone.box.fill("half a thought")
    phone.page.reload()
    expect(phone.log).to_contain_text("Send the claim and stop there")
    expect(phone.log).to_contain_text("The miles are on their way.")
    expect(phone.box).to_have_value("half a thought")
    expect(phone.button("Send")).to_have_accessible_name("Send")
    expect(phone.button("Stop")).to_have_accessible_name("Stop")


def test_a_phone_that_is_not_paired_is_asked_for_a_code(new_phone, gofer):
    phone = new_phone()
    phone.go("")
    phone.page.get_by_label("Pairing code").fill("AAAA-AAAA")
    expect(phone.button("Send")).to_have_count(0)
    phone.button("Pair").tap()
    expect(phone.page.get_by_role("alert")).to_contain_text("wrong, used or expired")
    phone.page.get_by_label("Pairing code").fill(gofer.api.post("/api/invitations").json()["code"].lower() + " ")
    phone.button("Pair").tap()
    expect(phone.button("Send")).to_be_visible()


def test_an_answer_streams_and_then_stands_once(phone, replies):
    replies(rest := Gate("second half.", before=["First half, "]))
    phone.say("tell me")
    phone.sees("First half,")
    assert phone.events("answer") == []
    rest.open()
    phone.sees("Nothing was submitted")
    expect(phone.log.get_by_text("First half")).to_have_text(["First half, second half."])


def test_a_hint_is_marked_queued_until_the_model_has_it(phone, replies, model):
    replies(first := Gate(call("recall", query="agency")), "Found it.")
    phone.say("find the booking")
    first.reached()
    expect(phone.box).to_have_attribute("placeholder", "Add a hint")
    phone.say("it was Juniper")
    hint = phone.log.locator(".said", has_text="it was Juniper")
    expect(hint).to_contain_text("Queued")
    first.open()
    expect(hint).to_contain_text("Read")
    assert "it was Juniper" in model.asked(2)
    phone.sees("Searched memory for “agency”")


def test_stop_keeps_the_context_and_continue_carries_on(phone, replies, model):
    replies(never := Gate("too late"), "Carried on.")
    phone.say("find the booking from Lisbon")
    never.reached()
    phone.say("look in the archive")
    phone.button("Stop").tap()
    phone.sees("Stopped (conversation context kept)")
    phone.sees("Queued for next time")
    never.open()
    phone.button("Continue").tap()
    phone.sees("Carried on.")
    assert "from Lisbon" in model.asked(2) and "look in the archive" in model.asked(2)
    expect(phone.button("Continue")).to_have_count(0)
    expect(phone.log).not_to_contain_text("too late")


def test_stop_with_nothing_running_says_so(phone):
    phone.button("Stop").tap()
    phone.is_told("Nothing is running.")


def test_steps_are_folded_into_short_lines_without_the_password(phone, replies, site):
    password = unique("pw-")
    steps = [("goto", f"{site.url}/login"), ("fill", "User", "ana"), ("fill", "Password", password), ("click", "Nope")]
    replies(act(*steps), "I could not.")
    phone.say(f"sign in at {site.url}")
    phone.sees("I could not.")
    expect(phone.log.get_by_role("listitem")).to_have_count(0)
    phone.log.get_by_text("5 steps · 1 failed").tap()
    lines = [
        f"Went to {site.host}",
        f"Opened {site.host}/login",
        "Filled User with “ana”",
        "Filled Password with ••••",
        re.compile("^Could not click"),
    ]
    expect(phone.log.get_by_role("listitem")).to_have_text(lines)


def test_a_question_is_answered_by_tapping_a_choice(phone, replies, model):
    replies(call("ask", question="Which flight?", choices=["Outbound", "Send both"]), "Both it is.")
    phone.say("claim my miles")
    phone.sees("Which flight?")
    expect(phone.button("Send")).to_have_count(1)
    phone.page.get_by_role("menuitem", name="Send both").tap()
    phone.sees("Both it is.")
    assert [said["text"] for said in phone.events("said")] == ["claim my miles", "Send both"]
    expect(phone.page.get_by_role("menuitem")).to_have_count(0)


def test_a_failed_turn_gives_its_cause_and_leads_to_the_record(phone, replies):
    replies(Refusal(401, {"message": "Incorrect API key", "code": "invalid_api_key"}))
    phone.say("hello")
    phone.sees("Failed · the model")
    phone.link("See why").tap()
    expect(phone.page.locator(".event[open]")).to_contain_text("turn_ended")


def test_enter_sends_unless_it_confirms_composed_input(phone):
    devtools = phone.page.context.new_cdp_session(phone.page)
    phone.box.focus()
    devtools.send("Input.imeSetComposition", {"text": "한", "selectionStart": 1, "selectionEnd": 1})
    devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13})
    devtools.send("Input.insertText", {"text": "한"})
    # Safari reports that Enter after the composition has ended.
    devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    phone.box.press("Shift+Enter")
    phone.page.keyboard.type("two")
    phone.box.press("Enter")
    phone.sees("Hello.")
    assert [said["text"] for said in phone.events("said")] == ["한\ntwo"]


def test_the_composer_stays_above_a_keyboard_that_shrinks_only_the_visual_viewport(phone):
    phone.page.evaluate("""() => {
        Object.defineProperties(visualViewport, {height: {value: 400}, offsetTop: {value: 120}});
        visualViewport.dispatchEvent(new Event("resize"));
    }""")
    send, title = phone.button("Send").bounding_box(), phone.page.get_by_role("heading", level=1).bounding_box()
    assert 480 < send["y"] + send["height"] <= 520 and title["y"] >= 120


def test_a_message_over_the_limit_is_refused_and_not_lost(phone):
    phone.say("x" * 100_001)
    phone.is_told("100,000 characters")
    assert len(phone.box.input_value()) == 100_001


def test_reading_back_is_not_disturbed_by_new_events(phone, replies):
    replies(more := Gate("The end.", before=["A line.\n\n" * 60]))
    phone.say("at the top")
    expect(phone.log.get_by_text("A line.").last).to_be_in_viewport()
    phone.log.get_by_text("at the top").scroll_into_view_if_needed()
    expect(phone.button("Jump to the latest")).to_be_visible()
    more.open()
    phone.sees("Nothing was submitted")
    expect(phone.log.get_by_text("at the top")).to_be_in_viewport()
    phone.button("Jump to the latest").tap()
    expect(phone.log.get_by_text("The end.")).to_be_in_viewport()


def test_the_demo_files_a_claim_with_two_taps_and_no_model(new_phone, tmp_path):
    with serving(tmp_path / "home", demo=True) as demo:
        phone = new_phone(server=demo).pair()
        phone.button("Try the demo").tap()
        expect(phone.page.get_by_role("region", name="Approval")).to_contain_text("e-ticket.pdf")
        phone.button("Approve").tap()
        expect(phone.page.get_by_role("heading", name="Filed")).to_be_visible()
