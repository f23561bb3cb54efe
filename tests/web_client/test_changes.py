"""Changes that need no card, the kinds of card, and the choice of when Gofer asks."""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.ops.old_home import HOMES
from tests.support.gate import Gate
from tests.support.model import act
from tests.support.server import serving, wait_for
from tests.web_client.phone import unique
from tests.web_client.site import HOSTILE, Site

pytestmark = pytest.mark.slow


def judged(level, harm="neither"):
    return {"stakes": lambda _: {"level": level, "asked": True, "harm": harm}}


def move(name, day):
    return ("fill", f"Due {name}", day), ("click", f"Save {name}")


def card_on(phone):
    card = phone.page.get_by_role("region", name="Approval")
    expect(card.get_by_role("button", name="Refuse")).to_be_visible()
    return card


def exported(phone):
    wait_for(lambda: phone.events("turn_ended"))
    return phone.gofer.api.get(f"/api/threads/{phone.thread}/export").text


def test_a_turns_changes_are_one_folded_list_that_grows_and_hides_no_refusal(phone, replies, site, model):
    model.verdicts |= judged("change")
    later = Gate(act(*move("fence", "5 May"), *move("shed", "6 May")))
    replies(act(("goto", f"{site.url}/tasks"), *move("roof", "4 May")), later, "All three are moved.")
    phone.say(f"move the dates at {site.url}")
    changes = phone.page.get_by_role("region", name="Changes")
    expect(changes.locator("summary")).to_have_text("1 change")
    expect(changes.get_by_text("3 May → 4 May")).to_be_hidden()
    changes.locator("summary").tap()
    later.open()

    expect(phone.log.locator(".closing.bad")).to_contain_text("Not confirmed")
    expect(changes.locator("summary")).to_have_text("2 changes")
    expect(changes.get_by_text("3 May → 5 May")).to_be_visible()
    phone.page.reload()
    expect(changes.get_by_text("3 May → 4 May")).to_be_hidden()
    expect(changes.get_by_text("Refused by the site")).to_be_visible()
    expect(changes.get_by_text("The shed is locked.")).to_be_visible()
    expect(phone.log.locator(".card")).to_have_count(0)
    assert phone.log.text_content().count("3 May → 4 May") == 1 and "Filed" not in phone.log.text_content()

    export = exported(phone)
    assert export.count("**Changed**") == 2 and "4 May (was 3 May)" in export
    assert "Filed" not in export and "Approval asked" not in export


def test_a_write_that_nobody_judged_is_told_after_a_stop(phone, replies, site):
    replies(act(("goto", f"{site.url}/autosave"), ("wait", "Ready")), thinking := Gate("Done."))
    phone.say(f"look at {site.url}")
    thinking.reached()
    phone.button("Stop").tap()
    phone.sees(f"The site may have saved this: something that the page sent to {site.host}")
    thinking.open()
    expect(phone.log.locator(".closing.maybe_saved")).to_be_visible()
    assert "may have saved" in (export := exported(phone)) and "submitted" not in export + phone.log.text_content()


def test_a_card_that_spends_shows_the_goods_and_offers_no_always(phone, replies, site):
    replies(act(("goto", f"{site.url}/checkout"), ("fill", "Name", unique("Ana")), ("click", "Pay now")), "Paid.")
    phone.say(f"buy it at {site.url}")
    card = card_on(phone)
    for words in ("Spends money", "Airline", "Blue kettle, 1 x £24.00", "Total £27.50", "POST /claims"):
        expect(card).to_contain_text(words)
    expect(card.get_by_role("checkbox")).to_have_count(0)
    phone.button("Approve payment").tap()
    expect(phone.log.locator(".receipt")).to_contain_text("The site said:")
    assert "Total £27.50" in exported(phone)


def test_like_deletions_share_one_card(phone, replies, site, model):
    model.verdicts |= judged("final", "destroys")

    def delete_both(prompt):
        return act(*(("click", ref) for ref in re.findall(r"(@\d+) button Delete", prompt)[:2]))

    replies(act(("goto", f"{site.url}/notes")), delete_both, "Gone.")
    phone.say(f"delete both at {site.url}")
    card = card_on(phone)
    for words in ("Deletes for good", "Old receipts", "Holiday plan"):
        expect(card).to_contain_text(words)
    phone.button("Approve all 2 deletions").tap()
    phone.sees("Gone.")
    expect(phone.log.locator(".receipt")).to_contain_text(["Old receipts", "Holiday plan"])
    expect(phone.log.locator("details .card")).to_have_count(1)
    assert len(site.posts) == 2
    expect(closing := phone.log.locator(".closing.filed")).to_have_text(re.compile("Deleted|Done"))
    word, thread = closing.inner_text(), phone.thread
    expect(phone.log.locator(".receipt h2").last).to_have_text(word)
    phone.link("Threads").tap()
    expect(phone.page.locator(f'#main a[href="#/t/{thread}"] small')).to_have_text(re.compile(f"^{word} · "))


def test_the_sites_own_question_gets_no_second_card_and_no_warning(phone, replies, site, model):
    model.verdicts |= judged("final", "destroys")
    replies(act(("goto", f"{site.url}/account"), ("click", "Delete account")), act(("click", "Yes")), "Closed.")
    phone.say(f"delete my account at {site.url}")
    phone.button("Approve deletion").tap()
    expect(phone.log.locator(".closing.filed")).to_have_text("Done")
    expect(phone.log.locator(".receipt h2")).to_have_text("Done")
    phone.sees("The site asks for more")
    expect(phone.log.locator("details .card")).to_have_count(1)
    expect(phone.log.locator(".warning")).to_have_count(0)
    assert not re.search("Not confirmed|Filed", exported(phone))


def test_a_card_names_a_destination_on_another_origin_and_keeps_the_pages_words_text(phone, replies, site):
    with Site() as other:
        site.pages["/away"] = f"""<script>document.title = {HOSTILE.replace("/", "")!r}</script>
            <form method=post action={other.url}/claims><label>Member <input name=member></label>
            <button>Send claim</button></form>"""
        replies(act(("goto", f"{site.url}/away"), ("fill", "Member", "LK9"), ("click", "Send claim")), "Left.")
        phone.say(f"claim at {site.url}")
        card = card_on(phone)
        expect(card.get_by_role("heading")).to_have_text(site.host)
        expect(card).to_contain_text(f"Goes to another site: {other.url}")
        expect(card).to_contain_text("<img src=x")
        expect(card.get_by_role("checkbox")).to_have_count(0)


def test_a_card_asks_whether_gofer_may_use_a_site(phone, replies, site):
    with Site() as other:
        replies(act(("goto", f"{site.url}/out?to={other.url}/note?q=private")), "Left it.")
        phone.say(f"look it up at {site.url}")
        card = card_on(phone)
        expect(card.get_by_role("heading")).to_have_text(f"May Gofer use {other.host}?")
        expect(card).to_contain_text("?q=private")
        expect(card.get_by_role("button")).to_have_text(["Refuse", "Allow"])
        expect(card.get_by_role("checkbox")).to_have_count(0)
        phone.button("Refuse").tap()
        phone.sees("Left it.")
        assert site.notes == other.notes == {}


def test_an_endpoint_marked_as_reading_passes_until_it_is_removed(phone, replies, site):
    rates = act(("goto", f"{site.url}/rates"), ("fill", "Town", "Porto"), ("click", "Rates"))
    replies(rates, rates, "Twice.", rates)
    phone.say(f"rates at {site.url}")
    phone.button("This only reads: don't ask again").tap()
    phone.sees("You said that it only reads")
    phone.sees("Nothing was submitted")
    assert len(site.posts) == 2
    phone.go("asking")
    (row := phone.page.locator(".row", has_text=f"{site.host}/rates")).get_by_role("button", name="Remove").tap()
    expect(row).to_have_count(0)
    phone.button("Back").tap()
    phone.say("and again")
    card_on(phone)


def test_a_home_from_0_1_0_is_offered_the_switch_until_one_phone_answers(new_phone, replies, site, model, tmp_path):
    with zipfile.ZipFile(HOMES / "0.1.0.zip") as archive:
        archive.extractall(tmp_path / "home")
    model.verdicts |= judged("change")
    with serving(tmp_path / "home", model) as gofer:
        phone, other = (new_phone(server=gofer).pair() for _ in range(2))
        other.sees("Gofer can now ask less")
        assert gofer.api.get("/api/settings").json()["ask"] == "every"
        phone.button("Keep asking").tap()
        expect(phone.button("Ask less")).to_have_count(0)
        assert 'ask = "every"' in (gofer.home / "config.toml").read_text()
        assert gofer.api.get("/api/me").json()["may_ask_less"] is False
        other.link("Threads").tap()
        expect(other.button("Ask less")).to_have_count(0)

        replies(
            act(("goto", f"{site.url}/tasks"), *move("roof", "4 May")), "One.", act(*move("fence", "5 May")), "Two."
        )
        phone.say(f"move it at {site.url}")
        expect(card_on(phone)).to_contain_text("3 May → 4 May")
        phone.button("Approve").tap()
        expect(phone.page.get_by_role("heading", name="Changed")).to_be_visible()
        expect(phone.log.locator(".closing")).to_have_text("Changed")

        other.go("asking")
        expect(other.page.get_by_label("Before every change")).to_be_checked()
        other.page.get_by_label("Only before what is final").check()
        wait_for(lambda: gofer.api.get("/api/settings").json()["ask"] == "final")
        phone.say("the fence too")
        phone.sees("1 change")


def test_a_new_home_gets_no_offer_and_a_wrong_choice_is_refused(gofer):
    assert gofer.api.get("/api/me").json()["may_ask_less"] is False
    assert "ask" in gofer.api.put("/api/settings/ask", json={"ask": "never"}).json()["error"]
    assert gofer.api.get("/api/settings").json()["ask"] == "final"


def test_the_variable_overrides_the_choice_and_the_screen_says_so(new_phone, tmp_path):
    with serving(tmp_path / "home", ask="every") as gofer:
        phone = new_phone(server=gofer).pair()
        phone.go("asking")
        phone.sees("GOFER_ASK is set")
        expect(choice := phone.page.get_by_label("Before every change")).to_be_checked()
        expect(choice).to_be_disabled()
        assert "GOFER_ASK" in gofer.api.put("/api/settings/ask", json={"ask": "final"}).json()["error"]
