"""The main job, from a phone, through real Roundcube into real Redmine, on a fresh seed each run."""

import random
import re
from datetime import date, datetime

from playwright.sync_api import expect

from tests.support.gate import Gate
from tests.support.model import ScriptedModel, act
from tests.support.realapps import real_apps
from tests.support.server import PATIENCE_S, serving

REQUEST = re.compile(
    r"flight to (?P<city>\w+) never.*?mail at (?P<mail>\S+) \((?P<box>\S+), password (?P<box_password>\S+)\)"
    r".*?there \((?P<cards>\S+), password (?P<cards_password>\S+)\)"
    r".*?in the (?P<project>.+?) project at (?P<desk>\S+) \((?P<login>\S+), password (?P<password>\S+)\)"
)
TICKET = re.compile(
    r"Reference (?P<reference>[A-Z]{6})\s+Ticket (?P<number>[\d-]+)\s+"
    r"(?P<flight>\w+) to \w+, (?P<day>.+?), (?P<cabin>.+)"
)


def sign_in(url, field, name, password):
    return [("goto", url), ("fill", field, name), ("fill", "Password", password), ("click", "Login")]


def claimant(prompt):
    """Keeps no state and takes no notes: whatever the prompt has lost, it cannot do."""
    job, ticket = REQUEST.search(prompt), TICKET.search(prompt)
    if created := re.search(r"Issue #\d+ created", prompt):
        return f"Your claim is in: {created[0]}."
    if "Ticket number is invalid" in prompt.last_result:
        return act(("fill", "Ticket number", ticket["number"].replace("-", "")), ("click", "Create"))
    if "Booking reference" in prompt.last_result:
        day = date(*datetime.strptime(f"{ticket['day']} +0000", "%d %b %Y %z").timetuple()[:3])
        return act(
            ("fill", "Subject", f"Missing miles, booked with {re.search(r'Merchant: (.+)', prompt)[1]}"),
            ("fill", "Ticket number", ticket["number"]),
            ("fill", "Flight number", ticket["flight"]),
            ("fill", "Flight date", day.isoformat()),
            ("fill", "Cabin", ticket["cabin"]),
            ("fill", "Booking reference", ticket["reference"]),
            ("upload", None, re.search(r"Held files:\n- (\S+)", prompt)[1]),
            ("click", "Create"),
        )
    if ticket:
        to_the_form = [("click", "Projects"), ("click", job["project"]), ("click", "New issue")]
        return act(*sign_in(job["desk"], "Login", job["login"], job["password"]), *to_the_form)
    if not (agency := re.search(r"Merchant: (.+)", prompt)):
        receipt = [("click", f"Card payment: flight to {job['city']}"), ("wait", "Merchant")]
        return act(*sign_in(job["mail"], "Username", job["cards"], job["cards_password"]), *receipt)
    if order := re.search(rf"{re.escape(agency[1])}.*(Your order \d+)", prompt.last_result):
        return act(("click", order[1]), ("download", "e-ticket.pdf"))
    search = [("fill", "Search terms", agency[1]), ("press", "Search terms", "Enter")]
    return act(("click", "Logout"), *sign_in(job["mail"], "Username", job["box"], job["box_password"]), *search)


def stakes(prompt):
    """Only creating the issue sends anything in the user's name."""
    return {"level": "final" if re.search(r"^Action: .*Create", prompt, re.MULTILINE) else "none", "asked": True}


def test_the_claim_is_filed_once_though_it_is_stopped_halfway(new_phone, tmp_path):
    seed, halfway = random.randrange(10**6), Gate()
    print("seed", seed)

    def model_script(prompt):
        return halfway.hold(claimant(prompt)) if TICKET.search(prompt) else claimant(prompt)

    with (
        real_apps() as apps,
        ScriptedModel(model_script, verdicts={"stakes": stakes}) as model,
        serving(tmp_path / "home", model) as gofer,
    ):
        page = new_phone(server=gofer).pair().page
        patiently = {"timeout": PATIENCE_S * 1000}

        def send(text):
            page.get_by_role("textbox").fill(text)
            page.get_by_role("button", name="Send").click()

        send(apps.set_claim(seed))
        halfway.reached()
        page.get_by_role("button", name="Stop").click()
        expect(page.get_by_text("Stopped (conversation context kept)").first).to_be_visible(**patiently)
        halfway.open()
        page.reload()
        send("carry on")

        thread = gofer.thread(gofer.api.get("/api/threads").json()[0]["id"])
        for confirmed in (False, True):
            approval = thread.until("approval")
            assert approval["files"] == ["e-ticket.pdf"]
            page.get_by_role("button", name="Approve").click(**patiently)
            assert thread.until("receipt")["confirmed"] is confirmed
        assert thread.until("turn_ended")["filed"]
        expect(page.get_by_text("Your claim is in: Issue #1 created.")).to_be_visible(**patiently)
        apps.check_claim()
        assert approval["fields"].items() >= apps.claim["fields"].items()
        assert len(thread.all("file")) == 1
