"""Signing in, importing logins and paying, from the phone."""

import pytest
from playwright.sync_api import expect

from tests.support.model import act, call
from tests.web_client.phone import unique

pytestmark = pytest.mark.slow


def test_a_login_wall_is_passed_with_the_sign_in_card(phone, gofer, replies, site, model):
    password = unique("päss word ")
    replies(act(("goto", f"{site.url}/login")), call("ask", question="Please sign in.", take_over=True), "I am in.")
    phone.say(f"Look at my account on {site.url}")
    box = phone.page.get_by_label("Password")
    expect(box).to_have_attribute("type", "password")
    expect(phone.page.locator(".asking")).to_contain_text(site.url)
    phone.page.get_by_label("User").fill("ana")
    box.fill(password)
    phone.page.get_by_label("Keep it under Secrets").check()
    phone.button("Sign in").tap()
    phone.sees("I am in.")
    expect(box).to_have_count(0)
    assert site.posts == [{"user": "ana", "password": password}]
    [kept] = [each for each in gofer.api.get("/api/secrets").json() if each["origin"] == site.url]
    gofer.api.delete(f"/api/secrets/{kept['name']}")
    assert kept["user"] == "ana"
    on_the_phone = phone.page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    assert password not in on_the_phone + "".join(model.prompts)


def test_logins_are_imported_and_a_card_is_stored_and_given_only_with_leave(phone, gofer, replies, site):
    sheet = "name;url;username;password\r\nShop;https://shop.example;ana;grüße-77\r\n;;;\r\nApp;android://x;ana;pw\r\n"
    phone.go("secrets")
    phone.button("Import from a password manager").tap()
    chosen = {"name": "logins.csv", "mimeType": "text/csv", "buffer": sheet.encode("utf-16")}
    phone.page.get_by_label("CSV file").set_input_files(chosen)
    phone.in_sheet("Import").tap()
    phone.sees("Imported 1 password.")
    phone.sees("its address is no website's")
    phone.in_sheet("Done").tap()
    phone.sees("https://shop.example · ana")

    phone.button("Add a payment card").tap()
    phone.page.get_by_label("Card number").fill("5555 5555 5555 4444")
    phone.page.get_by_label("Expiry").fill("0861")
    phone.in_sheet("Store").tap()
    phone.sees("Mastercard •••• 4444")

    site.pages["/pay"] = "<form method=post action=/claims><label>Number <input name=member></label><button>Next"
    steps = ("goto", f"{site.url}/pay"), ("fill", "Number", "{{card:mastercard-4444.number}}"), ("click", "Next")
    replies(act(*steps), "Given.")
    phone.go(f"t/{unique('paying')}")
    phone.say(f"Pay at {site.url}")
    phone.sees(f"May {site.host} have Mastercard •••• 4444?")
    assert site.posts == []
    phone.button("Allow").tap()
    phone.sees("Given.")
    assert site.posts == [{"member": "5555555555554444"}]
    assert "5555555555554444" not in phone.page.content()
    for path in ("secrets/shop.example", "payment-cards/mastercard-4444"):
        gofer.api.delete(f"/api/{path}").raise_for_status()
