"""What a person finds and reads: the list of threads, costs, files, and no ids."""

import re

import pytest
from playwright.sync_api import expect

from gofer.agent.events import Approval, TurnEnded
from gofer.agent.llm.types import SETUP
from gofer.agent.settings import Settings
from gofer.agent.turns.guards import out_of_time
from gofer.server.endings import ending_lines
from tests.support.model import Refusal, call
from tests.support.server import serving, wait_for
from tests.web_client.phone import unique


def test_the_list_tells_how_a_thread_ended_and_keeps_its_search_and_drafts(phone, replies, gofer):
    word = unique("w")
    replies(Refusal(401, {"message": "Incorrect API key"}))
    phone.say(f"Café {word}")
    phone.sees("refused the API key, or wants one. Correct that in the model's settings.")
    gofer.api.patch(f"/api/threads/{phone.thread}", json={"title": f"Renamed {word}"})
    expect(phone.page.get_by_role("heading", name=f"Renamed {word}")).to_be_visible()
    phone.go("new")
    phone.sees("What can I take off your hands?")
    phone.box.fill("half a thought")
    phone.link("Threads").tap()
    expect(phone.link("half a thought")).to_contain_text("Draft")
    expect(phone.link(word)).to_contain_text("Failed")
    search = phone.page.get_by_role("searchbox")
    search.fill(f"cafe {word}")
    expect(phone.link("half a thought")).to_have_count(0)
    phone.link(word).tap()
    phone.sees("See why")
    phone.page.go_back()
    expect(search).to_have_value(f"cafe {word}")


def test_the_list_keeps_its_place_by_either_way_back(phone):
    row = {"updated_at": "2020-01-01T00:00:00Z", "outcome": "done"}
    listed = [row | {"id": f"listed{number}", "title": f"Errand {number}."} for number in range(40)]
    phone.page.route("**/api/threads", lambda route: route.fulfill(json=listed))
    phone.link("Threads").tap()
    for back in (phone.page.go_back, phone.link("Threads").tap):
        phone.link("Errand 30.").tap()
        expect(phone.box).to_be_visible()
        back()
        expect(phone.link("Errand 30.")).to_be_in_viewport()


def test_a_turn_shows_its_cost_and_a_late_message_is_marked_as_read(phone):
    fold = """async (events) => {
        const [{fold}, {money}] = await Promise.all([import("/thread/fold.js"), import("/app/format.js")]);
        const {items} = fold(events.map((event, index) => ({seq: index + 1, turn: 1, ...event})));
        return items.map(({hint, usd}) => hint ?? (usd ? money(usd) : null));
    }"""
    call = {"type": "model_call", "purpose": "acting", "usd": 0.003}
    events = [
        *({"type": "said", "id": "a", "text": "hi"}, {"type": "turn_started"}, {"type": "heard", "message": 1}),
        *(call, {"type": "answer", "text": "One."}, {"type": "said", "id": "b", "text": "and?"}),
        *({"type": "heard", "message": 6}, call, {"type": "answer", "text": "Two."}),
        {"type": "turn_ended", "outcome": "done", "text": "", "changes": []},
    ]
    assert phone.page.evaluate(fold, events) == [None, None, "read", "$0.006"]


def test_ids_and_refs_are_left_out_of_plain_answers_and_a_toast_stands_above_a_sheet(phone):
    answer = """async (event) => (await import("/thread/words.js")).answerText(event)"""
    assert phone.page.evaluate(answer, {"text": "1 mail:\n1. [m4byutlz4r] Bills"}) == "1 mail:\n1. Bills"
    failure = {"text": 'The nearest: [@1 text "Member"], [@4 button "Send"]', "cause": "site"}
    assert phone.page.evaluate(answer, failure) == "The nearest: “Member”, “Send”"

    phone.go("memory")
    phone.button("Recently removed").tap()
    expect(sheet := phone.page.get_by_role("dialog")).to_be_visible()
    phone.page.evaluate("""async () => (await import("/app/dom.js")).toast("Not saved.")""")
    expect(sheet.locator("#toast")).to_have_count(1)
    phone.in_sheet("Close").tap()
    expect(phone.page.locator("body > #toast")).to_have_count(1)


def test_a_card_names_every_host_in_words_and_folds_the_request_unless_it_has_nothing_else(phone):
    draw = """async (event) => {
        const {approvalCard} = await import("/thread/cards.js");
        document.querySelector("[role=log]").replaceChildren(approvalCard(event, {waits: true}, {thread: "t"}));
    }"""

    def card(**given):
        plain = {"id": "a", "url": "https://a.example/form", "fields": {}, "files": []}
        phone.page.evaluate(draw, Approval(**plain | given).model_dump())
        return phone.log.inner_text()

    phone.sees("What can I take off your hands?")
    text = card(control="Send", request="POST /claims, PUT b.example:81/scan, POST /log")
    assert "Goes to a.example" in text and "Also goes to b.example:81\n" in text and "POST" not in text
    phone.log.get_by_text("Goes to a.example").tap()
    phone.sees("POST /claims, PUT b.example:81/scan")
    assert "DELETE /notes/4" in card(request="DELETE /notes/4")
    text = card(admits="a.example", fields={"Address": "https://a.example/?q=private"})
    assert "?q=private" in text and "The site can read" in text and "/form" not in text


def test_a_step_is_told_by_the_names_on_the_page_and_shows_no_placeholder(phone):
    lines = """async (events) => events.map((await import("/thread/words.js")).stepLine)"""
    steps = {
        "Clicked Send claim": ("click", "@4", None, {"kind": "button", "name": "Send claim"}),
        "Filled Kennwort with ••••": ("fill", "@5", "tram", {"kind": "password", "name": "Kennwort"}),
        "Filled Number with your card's details": ("fill", "Number", "{{card:visa-1.number}}", None),
        "Filled Key with a new password": ("fill", "Key", "{{new-secret:club}}", None),
        "Dragged Roof to a part of the page": ("drag", "Roof", "@9", None),
    }
    events = [
        {"step": {"do": verb, "target": target, "value": value}, "control": control, "ok": True}
        for verb, target, value, control in steps.values()
    ]
    assert phone.page.evaluate(lines, events) == list(steps)


def test_a_failed_step_loses_what_is_meant_for_the_model_and_keeps_the_pages_words(phone):
    reasons = """async (texts) => texts.map((await import("/thread/words.js")).reason)"""
    told = {
        'Turned away (HTTP 403), with "No robots".': 'Turned away, with "No robots".',
        '2 controls fit; use the ref of one: [@1 link "Edit"]': "2 controls fit: “Edit”",
        "That is a link; use goto. It is long.": "That is a link. It is long.",
        "It was not sent. Tell the user, and stop.": "It was not sent.",
        'It says "Unknown. Ask the user admin".': 'It says "Unknown. Ask the user admin".',
    }
    assert phone.page.evaluate(reasons, list(told)) == list(told.values())


def test_what_helps_at_a_terminal_reaches_neither_the_screen_nor_a_notification(phone):
    told = {
        out_of_time(Settings(max_minutes=3)): "the cap of 3 minutes of work for one turn was reached",
        "The model m is busy (HTTP 429: Later).": "The model m is busy (it said: Later).",
        f"No key is set; set A_API_KEY. {SETUP}": "No key is set. Correct that in the model's settings.",
        "Choose one under Settings, or with `gofer setup` or GOFER_MODEL.": "Choose one under Settings.",
        "Add it to the mailbox (--certificate).": "Add it to the mailbox.",
        "Add it to the setting GOFER_ALLOW_HOSTS.": "Add it to the setting GOFER_ALLOW_HOSTS.",
    }
    on_screen = phone.page.evaluate("async texts => texts.map((await import('/app/dom.js')).sentence)", list(told))
    assert on_screen == [ending_lines(TurnEnded(outcome="failed", text=text))[0] for text in told] == [*told.values()]


def test_the_record_keeps_ids_behind_a_fold(phone, replies):
    replies(call("remember", text=f"The heron is called {unique('h')}"), "Noted.")
    phone.say("Keep the heron's name")
    phone.sees("Noted.")
    phone.go(f"t/{phone.thread}/record")
    phone.page.locator(".event > summary", has_text="It worked").tap()
    expect(fold := phone.page.get_by_text("As the model was given it")).to_be_visible()
    assert "Remembered as m" not in phone.page.inner_text("#main")
    fold.tap()
    phone.sees("Remembered as m")


def test_on_the_home_screen_a_file_opens_inside_the_app(new_phone, gofer):
    phone = new_phone()
    phone.page.add_init_script("navigator.standalone = true")
    phone.pair()
    thread, note = phone.thread, "Zoë paid 12 € for the café's crème brûlée, à la carte."
    gofer.api.post(f"/api/threads/{thread}/files?name=note.txt", content=f"{note}\n".encode("cp1252") * 60)
    gofer.api.post(f"/api/threads/{thread}/files?name=rows.csv", content=b"Name,Sum\nAda,12\n")
    for name, shown in [("note.txt", note), ("rows.csv", "Ada")]:
        phone.log.get_by_text(name).tap()
        expect(phone.page.get_by_role("dialog")).to_contain_text(shown)
        phone.page.get_by_role("dialog").evaluate("sheet => sheet.scrollTop = sheet.scrollHeight")
        expect(phone.in_sheet("Close")).to_be_in_viewport()
        phone.in_sheet("Close").tap()
    assert phone.thread == thread and len(phone.page.context.pages) == 1


@pytest.mark.slow
def test_with_no_model_answers_have_no_ids_and_all_files_can_be_reached(new_phone, tmp_path):
    with serving(tmp_path / "home") as gofer:
        thread = gofer.thread()
        thread.run("remember that the otter is called Pip; remind me daily from 2099-01-01T08:00 to feed Pip")
        thread.run("recall otter; show reminders; forget the otter is called Pip")
        told = "\n".join(answer["text"] for answer in thread.all("answer"))
        assert "Forgotten." in told and "feed Pip" in told
        assert not re.search(r"\bm\d+\b|event \d|\* \*|the user", told), told

        for number in range(102):
            gofer.api.post(f"/api/threads/many/files?name=scan-{number}.txt", content=str(number))
        phone = new_phone(server=gofer).pair()
        phone.go("documents")
        phone.button("Show more").tap()
        expect(phone.button("scan-")).to_have_count(102)
        wait_for(lambda: not phone.button("Show more").count())


def test_a_stuck_turns_calls_stay_out_of_notifications_and_exports():
    text = 'Stuck: it went in circles.\nWhat was done:\n- click @4\n- look {"find": "x"}\nLast page: http://a\nKept.'
    assert ending_lines(TurnEnded(outcome="stuck", text=text)) == ["Stuck: it went in circles.", "Kept."]
