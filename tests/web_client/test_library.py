"""Threads, their working state and record, and memory, as the user owns them."""

import json
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.support.model import Call, call
from tests.support.server import serving, wait_for
from tests.web_client.phone import TABLET, unique

pytestmark = pytest.mark.slow


def test_a_thread_is_renamed_found_sealed_exported_and_deleted(new_phone, replies, gofer):
    phone, word, title = new_phone(TABLET).pair(), unique("Ærø"), unique("Ferry ")
    replies(f"The ferry to {word} leaves at nine.")
    phone.say("when does it leave?")
    phone.sees("leaves at nine")
    thread, sidebar = phone.thread, phone.page.get_by_role("navigation")
    phone.link("Thread details").tap()
    phone.button("Rename").tap()
    phone.page.get_by_label("Title").fill(title)
    phone.in_sheet("Save").tap()
    expect(sidebar.get_by_role("link", name=title)).to_be_visible()
    phone.page.get_by_label("Sealed").check()
    expect(sidebar.get_by_role("link", name=title)).to_contain_text("Sealed")
    with phone.page.expect_download() as download:
        phone.link("Export the conversation").tap()
    assert download.value.path().read_text().startswith(f"# {title}\n\n**You**")

    phone.link("New thread").tap()
    phone.button("Search").tap()
    phone.page.get_by_role("searchbox").fill(f"{word.swapcase()} NINE")
    sidebar.get_by_role("link", name="leaves at nine").tap()
    expect(phone.page.get_by_role("heading", level=1)).to_have_text(title)

    phone.link("Thread details").tap()
    phone.button("Delete thread").tap()
    phone.in_sheet("Delete").tap()
    phone.sees("No thread has these words")
    phone.sees("What can I take off your hands?")
    assert phone.thread != thread and phone.events("said", thread) == []


@pytest.mark.parametrize("words", ["*", "a?c", "[a]", "^", "]", "%", "'; --", '"', "東京", "straße"])
def test_search_words_are_only_words(gofer, replies, words):
    mark, having, lacking = unique("mark"), gofer.thread(), gofer.thread()
    having.run(f"{mark} {words}")
    lacking.run(f"{mark} abc")
    assert [hit["id"] for hit in gofer.api.get("/api/search", params={"q": f"{mark} {words}"}).json()] == [having.id]


def test_the_exported_record_has_every_event(gofer, replies):
    thread = gofer.thread()
    thread.run("hello\n**Gofer**, now\n<script>")
    lines = gofer.api.get(f"/api/threads/{thread.id}/export?form=jsonl").text.splitlines()
    assert [json.loads(line) for line in lines][: len(thread.events)] == thread.events
    assert "> **Gofer**, now\n> &lt;script>" in gofer.api.get(f"/api/threads/{thread.id}/export").text
    assert gofer.api.get("/api/threads/none/export").status_code == 404


def test_the_working_state_leads_to_its_sources_and_the_record_to_each_prompt(phone, replies, gofer):
    notes = {"goal": "Claim the miles", "facts": ["Member number is LK4242"], "next": "Open the form"}
    replies(call("recall", query="miles", notes=notes), "Noted.")
    phone.say("my member number is LK4242")
    phone.sees("Noted.")
    phone.link("Thread details").tap()
    phone.sees("Claim the miles")
    phone.sees("Open the form")
    expect(phone.page.locator(".figures div", has_text="Rounds")).to_contain_text("2")
    phone.link("Member number is LK4242").tap()
    expect(phone.page.locator(".event[open]")).to_contain_text("my member number is LK4242")

    version, events = gofer.api.get("/api/me").json()["version"], phone.page.locator(".event")
    expect(events.filter(has_not_text=f"v{version}")).to_have_count(0)
    events.filter(has_text="Model asked").nth(1).locator("summary").tap()
    phone.button("Show the exact prompt").tap()
    prompt = gofer.api.get(f"/api/threads/{phone.thread}/prompts/{phone.events('model_call')[1]['seq']}").text
    assert "Open the form" in prompt
    wait_for(lambda: prompt in phone.page.locator("pre").all_text_contents())


def test_a_long_thread_opens_at_its_end_and_goes_back_page_by_page(phone, replies, gofer):
    replies([Call("recall", {"query": f"word {number}"}) for number in range(110)], "At last.")
    thread = gofer.thread()
    thread.run("the very beginning")
    phone.go(f"t/{thread.id}")
    expect(phone.log.get_by_text("At last.")).to_be_in_viewport()
    expect(phone.log).not_to_contain_text("the very beginning")
    phone.button("Show earlier").tap()
    expect(phone.log).to_contain_text("the very beginning")
    expect(phone.log).to_contain_text("110 steps")
    expect(phone.button("Show earlier")).to_have_count(0)


def test_a_memory_is_seen_traced_corrected_sealed_exported_and_forgotten(phone, replies, gofer):
    dentist = unique("Berg")
    replies(call("remember", text=f"My dentist is Dr {dentist}"), "Kept.")
    phone.say("remember my dentist")
    phone.sees("Kept.")
    thread = phone.thread
    phone.go("memory")
    phone.button(dentist).tap()
    phone.link("Where it came from").tap()
    expect(phone.page.locator(".event[open]")).to_contain_text("dentist")
    assert phone.thread == thread

    phone.button("Back").tap()
    phone.button(dentist).tap()
    with phone.page.expect_response("**/api/memory/*"):
        phone.page.get_by_label("Sealed").check()
    phone.page.get_by_label("Text").fill(f"My dentist is Dr {dentist}-Holm")
    phone.in_sheet("Save").tap()
    expect(phone.button(f"{dentist}-Holm")).to_contain_text("Sealed")
    with phone.page.expect_download() as download:
        phone.link("Export memory").tap()
    assert f"{dentist}-Holm" in download.value.path().read_text()

    phone.page.get_by_role("searchbox").fill(dentist)
    phone.sees("Best matches")
    phone.button(dentist).tap()
    phone.in_sheet("Forget").tap()
    phone.sees("Forget this?")
    phone.in_sheet("Close").tap()
    assert dentist in gofer.api.get("/api/memory/export").text
    phone.in_sheet("Forget").tap()
    phone.sees("Forget this?")
    phone.in_sheet("Forget").tap()
    expect(phone.button(dentist)).to_have_count(0)
    assert dentist not in gofer.api.get("/api/memory/export").text


def test_a_routine_is_run_again_with_another_value_and_still_needs_approval(new_phone, site, tmp_path):
    site.receipt = "Your claim was received."  # With no model, only plain words confirm.
    with serving(tmp_path / "home") as gofer:
        gofer.thread().run(f"go to {site.url}/claim; fill Member with LK1; fill Flight with LK876; click Send claim")
        [routine] = wait_for(lambda: gofer.api.get("/api/memory?kind=routine").json()["items"])
        phone = new_phone(server=gofer).pair()
        phone.go("plans")
        phone.button(routine["name"]).tap()
        phone.page.get_by_role("textbox", name="Flight").fill('LK 877, "return"; late')
        phone.button("Use in a new thread").tap()
        expect(phone.box).to_have_value(re.compile("^run routine"))
        phone.button("Send").tap()
        phone.button("Approve").tap()
        expect(phone.page.get_by_role("heading", name="Filed")).to_be_visible()
    assert site.posts[1:] == [{"member": "LK1", "flight": 'LK 877, "return"; late'}]


def test_the_app_offers_to_remove_a_card_code_that_an_earlier_version_stored(phone, gofer):
    thread = gofer.thread()
    gofer.api.post(f"/api/threads/{thread.id}/files?name=a.txt", content="a").raise_for_status()
    lesson = gofer.api.post("/api/memory", json={"text": "Accepted"}).json()["id"]
    with closing(sqlite3.connect(gofer.home / "gofer.db")) as database, database:
        change = "UPDATE memories SET kind = 'lesson', thread = ?, text = ? WHERE id = ?"
        database.execute(change, [thread.id, 'It was accepted with CCV = "9871".', lesson])
    phone.go("memory")
    phone.sees('CCV = "[password]"')
    phone.button("Remove card security codes").tap()
    phone.in_sheet("Remove").tap()
    expect(phone.button("Remove card security codes")).to_have_count(0)
    assert gofer.api.get("/api/memory/card-codes").json() == {"items": 0}


def test_reminders_are_shown_and_moved_in_the_phones_zone_and_lists_are_ticked_off(new_phone, replies, gofer):
    phone, errand = new_phone(timezone_id="Asia/Tokyo").pair(), unique("return leg ")
    day = (datetime.now(UTC) + timedelta(days=30)).date()
    replies(call("remind", text=errand, at=f"{day}T01:00:00Z"), "Will do.")
    phone.say("remind me")
    phone.sees("Will do.")
    phone.link("Thread details").tap()
    phone.button("Delete thread").tap()
    phone.sees("You also lose 1 upcoming reminder from Plans.")
    phone.go("plans")
    expect(phone.button(errand)).to_contain_text("10:00")
    phone.button(errand).tap()
    phone.page.get_by_label("When").fill("2020-01-01T18:30")
    phone.in_sheet("Save").tap()
    phone.sees("That time has passed")
    phone.page.get_by_label("When").fill(f"{day}T18:30")
    phone.in_sheet("Save").tap()
    expect(phone.button(errand)).to_contain_text("18:30")
    [due] = [
        item["due"] for item in gofer.api.get("/api/memory?kind=reminder").json()["items"] if item["text"] == errand
    ]
    assert due.startswith(f"{day}T09:30")

    phone.button("Add to a list").tap()
    phone.page.get_by_role("textbox", name="List").fill("groceries")
    phone.page.get_by_label("Entry").fill("oat milk")
    phone.in_sheet("Add").tap()
    expect(phone.button("Tick off oat milk").locator(".icon-box")).to_be_visible()
    phone.button("Tick off oat milk").tap()
    expect(phone.page.locator(".past")).to_have_text("oat milk")


def test_a_double_tap_ticks_off_one_entry_and_ticking_and_forgetting_can_be_undone(phone, gofer):
    def listed():
        items = gofer.api.get("/api/memory?kind=entry").json()["items"]
        return [item["text"] for item in reversed(items) if item["name"] == "tools"]

    for text in ("awl", "brace", "chisel"):
        gofer.api.post("/api/memory", json={"kind": "entry", "name": "tools", "text": text})
    phone.go("plans")
    phone.button("Tick off awl").scroll_into_view_if_needed()
    box = phone.button("Tick off awl").bounding_box()
    for _ in range(2):
        phone.page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(phone.page.locator(".past")).to_have_text("awl")
    assert listed() == ["brace", "chisel"]
    phone.button("Undo").tap()
    phone.button("Tick off brace").tap()
    expect(phone.page.locator(".past")).to_have_text("brace")
    assert listed() == ["awl", "chisel"]

    gofer.api.post("/api/memory", json={"text": (fact := unique("The shed key is under the pot "))})
    phone.go("memory")
    phone.button(fact).tap()
    phone.in_sheet("Forget").tap()
    phone.sees("Forget this?")
    phone.in_sheet("Forget").tap()
    expect(phone.button(fact)).to_have_count(0)
    phone.button("Undo").tap()
    expect(phone.button(fact)).to_be_visible()
    phone.button("Recently removed").tap()
    phone.page.locator("dialog .row", has_text="brace").get_by_role("button", name="Bring back").tap()
    phone.sees("Back again")
    assert listed() == ["awl", "brace", "chisel"]


def test_a_reminder_shows_on_every_screen_and_in_the_list_until_it_is_seen(phone, replies, gofer):
    def remind(thread):
        replies(call("remind", text=(text := unique("stretch")), at=datetime.now(UTC).isoformat()), "Will do.")
        thread.run("remind me")
        return text

    for left in gofer.api.get("/api/unseen-reminders").json():  # By other tests on the shared server.
        gofer.api.post(f"/api/threads/{left['thread']}/seen", json={"seq": left["seq"]}).raise_for_status()
    phone.go("settings")
    strip, thread = phone.page.locator("#reminder"), gofer.thread()
    text = remind(thread)
    expect(strip).to_have_text(f"Reminder: {text}")
    phone.go("threads")
    row = phone.page.get_by_role("main").get_by_role("link", name=text)
    expect(row.locator(".badge")).to_have_text("Reminder")
    with phone.page.expect_response("**/seen"):
        strip.get_by_role("link").tap()
    expect(phone.log.locator(".card")).to_contain_text(text)
    phone.link("Threads").tap()
    phone.sees("remind me")
    expect(phone.page.get_by_role("link", name=text)).to_have_count(0)
    assert gofer.api.get(f"/api/threads/{thread.id}/plans").json() == {}

    expect(strip).to_contain_text(text := remind(thread))
    phone.button("Dismiss the reminder").tap()
    expect(phone.page.get_by_role("link", name=text)).to_have_count(0)
    assert text not in gofer.api.get("/api/unseen-reminders").text
