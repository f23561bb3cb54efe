"""Approvals, receipts, and what the phone says was filed."""

import pytest
from playwright.sync_api import expect

from tests.support.model import act
from tests.support.server import wait_for
from tests.web_client.phone import PHONE, TABLET, unique
from tests.web_client.site import HOSTILE

pytestmark = pytest.mark.slow


def claim(site, member, page="claim"):
    return act(("goto", f"{site.url}/{page}"), ("fill", "Member", member), ("click", "Send claim"))


@pytest.mark.parametrize("size", [PHONE, TABLET], ids=["phone", "tablet"])
def test_an_approval_shows_what_will_be_sent_and_survives_a_reload(new_phone, replies, site, size):
    phone = new_phone(size).pair()
    phone.page.locator("input[type=file]").set_input_files(
        {"name": "ticket.txt", "mimeType": "text/plain", "buffer": b"seat 4A"}
    )
    expect(phone.link("Save ticket.txt")).to_be_visible()
    steps = [("fill", "Member", "LK42"), ("upload", "Ticket", "ticket.txt"), ("click", "Send claim")]
    replies(act(("goto", f"{site.url}/claim"), *steps), "It is in.")
    phone.say(f"claim at {site.url}")
    expect(phone.button("Approve")).to_be_visible()
    phone.page.reload()

    card = phone.page.get_by_role("region", name="Approval")
    expect(card.get_by_role("heading")).to_have_text(site.host)
    expect(card.get_by_role("term")).to_contain_text(["Member", "File"])
    expect(card.get_by_role("definition")).to_contain_text(["LK42", "ticket.txt"])
    assert "Left empty: Flight" in card.text_content() and "Flight, Ticket" not in card.text_content()
    wait_for(lambda: card.get_by_role("img").evaluate("image => image.naturalWidth"))
    expect(phone.button("Approve")).to_be_in_viewport(ratio=1)
    expect(phone.button("Send")).to_have_count(1)
    expect(phone.log.get_by_text("Filed")).to_have_count(0)
    assert site.posts == []

    phone.button("Approve").dblclick()
    expect(phone.page.get_by_role("heading", name="Filed")).to_be_visible()
    phone.sees("Claim C-77 received for LK42.")
    phone.sees("It is in.")
    assert len(site.posts) == 1
    expect(phone.button("Approve")).to_have_count(0)
    assert phone.toasts == []


def test_an_approval_links_to_the_very_document_that_came_from_another_thread(phone, replies, site, gofer):
    name = f"{unique('ticket')}.txt"
    gofer.api.post(f"/api/threads/{unique('old')}/files", params={"name": name}, content=b"seat 9F")
    replies(act(("goto", f"{site.url}/claim"), ("upload", "Ticket", name), ("click", "Send claim")))
    phone.say(f"claim at {site.url}")
    link = phone.page.get_by_role("region", name="Approval").get_by_role("link", name=name)
    assert gofer.api.get(link.get_attribute("href")).content == b"seat 9F"


def test_a_refusal_sends_nothing_and_a_typed_correction_asks_again(phone, replies, site):
    replies(claim(site, "LK1"), claim(site, "LK2"), "Done! It is filed.")
    phone.say(f"claim at {site.url}")
    expect(phone.box).to_have_attribute("placeholder", "Or type a correction")
    phone.say("my number is LK2")
    phone.sees("Corrected by you")
    expect(phone.page.get_by_role("region", name="Approval")).to_contain_text("LK2")
    phone.button("Refuse").tap()
    phone.sees("You refused")
    expect(phone.log.locator(".answer")).to_contain_text("Done! It is filed.Nothing was submitted in this turn")
    assert site.posts == []


def test_a_refusal_after_a_receipt_stands_under_the_answer(phone, replies, site):
    replies(claim(site, unique("LK")), claim(site, unique("LK")), "Both are filed.")
    phone.say(f"two claims at {site.url}")
    phone.button("Approve").tap()
    phone.sees("You approved")
    phone.button("Refuse").tap()
    expect(phone.log.locator(".answer")).to_contain_text('the last step ("Send claim") was not sent')


def test_done_over_a_server_error_reads_not_confirmed_and_why(phone, replies, site):
    replies(claim(site, "LK1", "broken"), "Done!")
    phone.say(f"claim at {site.url}")
    phone.button("Approve").tap()
    answer = phone.log.locator(".answer", has_text="Done!")
    expect(answer).to_contain_text("Not confirmed")
    expect(answer).to_contain_text("failed with error 500. The site said: Internal Server Error")
    expect(phone.page.get_by_text("Filed")).to_have_count(0)
    assert phone.log.locator(".receipt").inner_text().count("error 500") == 1 and "HTTP" not in phone.log.inner_text()


def test_an_answer_that_states_the_refusal_gets_no_bar_to_repeat_it(phone, replies, site):
    replies(claim(site, "LK1", "broken"), "It is not confirmed: the site failed with error 500.")
    phone.say(f"claim at {site.url}")
    phone.button("Approve").tap()
    wait_for(lambda: phone.events("turn_ended"))
    expect(phone.log.locator(".answer")).to_have_text("It is not confirmed: the site failed with error 500.")


def test_a_long_receipt_is_visibly_cut_and_unfolds(phone, replies, site):
    replies(claim(site, "LK " * 70 + "end"), "In.")
    phone.say(f"claim at {site.url}")
    phone.button("Approve").tap()
    expect(quote := phone.log.locator(".receipt blockquote")).to_contain_text("…")
    phone.button("Show all").tap()
    expect(quote).to_have_text(phone.events("receipt")[0]["text"])
    assert quote.evaluate("quote => quote.scrollHeight <= quote.clientHeight")


def test_the_same_commit_again_warns_that_it_was_sent(phone, replies, site):
    replies(claim(site, "LK1"), "In.", claim(site, "LK1"), "Left it.")
    phone.say(f"claim at {site.url}")
    phone.button("Approve").tap()
    phone.sees("In.")
    wait_for(lambda: phone.events("turn_ended"))
    phone.say("once more")
    expect(phone.page.get_by_role("region", name="Approval")).to_contain_text("already sent")


def test_always_for_this_site_holds_until_it_is_revoked(phone, replies, site):
    replies(claim(site, "LK1"), claim(site, "LK2"), "Both in.", claim(site, "LK3"))
    phone.say(f"claim at {site.url}")
    phone.page.get_by_label("Always for this site").check()
    phone.button("Approve").tap()
    phone.sees("Both in.")
    phone.sees("Allowed beforehand")
    phone.go("trusted")
    phone.page.locator(".row", has_text=site.url).get_by_role("button", name="Revoke").tap()
    phone.sees("No site is trusted")
    phone.button("Back").tap()
    phone.say("and another")
    expect(phone.button("Approve")).to_be_visible()
    assert [post["member"] for post in site.posts] == ["LK1", "LK2"]


def test_two_phones_show_the_same_and_either_can_decide(phone, new_phone, replies, site):
    replies(claim(site, "LK1"), "It is in.")
    phone.say(f"claim at {site.url} {(word := unique('errand'))}")
    expect(phone.button("Approve")).to_be_visible()
    other = new_phone().pair()
    other.link("Threads").tap()
    expect(other.link(word)).to_contain_text("Needs you")
    other.link(word).tap()
    other.button("Approve").tap()
    for each in (phone, other):
        each.sees("It is in.")
    wait_for(lambda: phone.log.inner_text() == other.log.inner_text())


def test_text_from_users_pages_files_and_the_model_stays_text(phone, replies, site):
    answer = f"{HOSTILE} [tap](javascript:alert(1)) ![x]({site.url}/note?fetched=1) [bank.example]({site.url}/a)"
    replies(act(("goto", f"{site.url}/hostile"), ("click", "Go")), answer)
    name = "<img src=x onerror=alert(1)>.txt"
    phone.page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/html", "buffer": b"x"})
    phone.say(f"{HOSTILE} {site.url}")
    expect(phone.page.get_by_role("term").first).to_have_text(HOSTILE)
    phone.button("Approve").tap()
    phone.sees(f"received for {HOSTILE}")
    expect(phone.log.locator(".answer")).to_contain_text(f"bank.example ({site.host})")
    thread = phone.thread
    for place in (f"t/{thread}", f"t/{thread}/details", f"t/{thread}/record", "threads", "documents"):
        phone.go(place)
        phone.sees("<img src=x")
        expect(phone.page.locator("img[src=x], body script, a[href^=javascript]")).to_have_count(0)
    assert "fetched" not in site.notes


def test_a_password_typed_in_chat_can_be_stored_and_is_masked_in_title_and_export(phone, replies, site, gofer):
    password = unique("tram-42-")
    steps = [("fill", "User", "ana"), ("fill", "Password", password), ("click", "Sign in")]
    replies(act(("goto", f"{site.url}/login"), *steps), "Signed in.")
    phone.say(f"password: {password} at {site.url}")
    phone.sees("Signed in.")
    expect(phone.page.get_by_role("heading", level=1)).to_contain_text("password: [password]")
    for form in ("md", "jsonl"):
        exported = gofer.api.get(f"/api/threads/{phone.thread}/export", params={"form": form}).text
        assert "Signed in." in exported and password not in exported

    phone.button("Store").tap()
    phone.page.get_by_label("Name").fill(name := unique("airline"))
    phone.in_sheet("Store").tap()
    phone.sees(f"Stored for {site.host}")
    steps[1] = ("fill", "Password", f"{{{{secret:{name}}}}}")
    replies(act(("goto", f"{site.url}/login"), *steps), "Again.")
    assert gofer.thread().run(f"sign in at {site.url}")["outcome"] == "done"
    assert [post["password"] for post in site.posts] == [password, password]
    phone.page.reload()
    phone.sees("Signed in.")
    expect(phone.button("Store")).to_have_count(0)
