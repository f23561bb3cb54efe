"""Make docs/screenshots again: `python -m tests.web_client.screenshots`.

The server, the browser and the demo's practice sites are real. The model is scripted.
"""

import io
import re
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from gofer.fixtures.story import Story
from tests.support.gate import Gate
from tests.support.model import ScriptedModel, act, call, in_order
from tests.support.outside import ROOT
from tests.support.server import serving, wait_for
from tests.web_client.phone import PHONE, Phone, launch_options

FOLDER = ROOT / "docs" / "screenshots"


def shoot(phone, name):
    phone.page.wait_for_timeout(500)  # For pictures and transitions; nothing is asserted here.
    picture = Image.open(io.BytesIO(phone.page.screenshot(animations="disabled")))
    picture.save(FOLDER / f"{name}.webp", quality=80, method=6)


def errand(sites, search):
    story = Story()
    booking, leg = story.booking, story.booking.legs[0]
    values = {"Member number": story.member, "Ticket number": booking.ticket, "Flight number": leg.flight}
    values |= {"Flight date": str(leg.day), "Cabin": leg.cabin}
    notes = {"goal": "Claim the miles for the flight to Lisbon", "facts": [f"The ticket number is {booking.ticket}"]}
    return in_order(
        act(("goto", f"{sites}/mail/login")),
        call("ask", question="Postbird wants you to sign in. Please do, then hand the page back.", take_over=True),
        search,
        act(("click", f"Your order {booking.reference}"), ("download", "e-ticket.pdf")),
        act(
            ("goto", f"{sites}/airline/claim"),
            *(("fill", name, value) for name, value in values.items()),
            ("upload", "E-ticket", "e-ticket.pdf"),
            ("click", "Submit claim"),
            notes=notes,
        ),
        f"The claim for **{leg.flight}, {leg.route}** is in, with your e-ticket attached.\n\n"
        "The flight home can be claimed only 14 days after you flew. Shall I remind you then?",
    )


def stakes(prompt):
    return {"level": "final" if re.search(r"^Action: .*Submit claim", prompt, re.MULTILINE) else "none", "asked": True}


def sign_in_by_hand(phone):
    keys = phone.page.get_by_label("Type into the page")
    picture = phone.page.get_by_alt_text("The page that Gofer has open")
    wait_for(lambda: picture.evaluate("image => image.width") == PHONE["viewport"]["width"])
    box = picture.bounding_box()
    for y in range(60, 400, 15):  # Down the page, until a tap lands in its first field.
        phone.page.touchscreen.tap(box["x"] + 300, box["y"] + y)
        phone.page.wait_for_timeout(400)
        if keys.get_attribute("placeholder") == "Type here":
            break
    keys.fill(Story.username)
    phone.button("Next field").tap()
    expect(keys).to_have_attribute("type", "password")
    keys.fill(Story.password)
    shoot(phone, "take-over")
    keys.press("Enter")
    phone.page.wait_for_timeout(1000)
    phone.button("Hand back").tap()


def main():
    FOLDER.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        ScriptedModel(None, verdicts={"stakes": stakes}) as model,
        serving(Path(folder, "home"), model, demo=True, allow_hosts="127.0.0.1") as gofer,
        sync_playwright() as playwright,
    ):
        sites = re.search(r"http://[\d.:]+", gofer.api.get("/api/me").json()["offer"])[0]
        model.script = errand(sites, search := Gate(act(("fill", "Search mail", "Juniper"), ("press", None, "Enter"))))
        browser = playwright.chromium.launch(**launch_options())
        phone = Phone(browser.new_context(**PHONE, device_scale_factor=2), gofer).pair()
        phone.say("I never got the miles for Lisbon. The ticket is somewhere in my mail. Can you claim them?")
        phone.link("Take over").tap()
        sign_in_by_hand(phone)
        search.reached()
        phone.say("I booked through Juniper something")
        phone.sees("Queued")
        shoot(phone, "hint")
        search.open()
        expect(phone.button("Approve")).to_be_visible()
        shoot(phone, "approval")
        phone.button("Approve").tap()
        phone.sees("Shall I remind you")
        phone.page.emulate_media(color_scheme="dark")
        shoot(phone, "receipt-dark")
        phone.page.emulate_media(color_scheme="light")
        phone.page.set_viewport_size({"width": 1024, "height": 720})
        shoot(phone, "tablet")


if __name__ == "__main__":
    main()
