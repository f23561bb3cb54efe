"""What holds for the client as a whole: types, weight, accessibility, touch targets."""

import re
import subprocess
from typing import get_args

import pytest
from playwright.sync_api import expect

from gofer.agent.events import Event
from gofer.server.routes.files import FROM_PHONE
from tests.support.model import act, call
from tests.support.outside import ROOT
from tests.web_client.phone import PHONE, TABLET, unique

CLIENT = ROOT / "web_client"
SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(({impact}) => ["serious", "critical"].includes(impact))
    .flatMap(({id, nodes}) => nodes.map(({html}) => `${id}: ${html}`))"""
# A link inside a sentence is exempt, and a checkbox or radio button is tapped by its label.
TOO_SMALL = """() => [...document.querySelectorAll("a:not(.prose a), button, summary, input, select, textarea")]
    .filter(element => element.checkVisibility())
    .filter(element => {
        const target = ["checkbox", "radio"].includes(element.type) ? element.closest("label") : element;
        const {width, height} = target.getBoundingClientRect();
        return Math.min(width, height) < 43.9;
    }).map(element => element.outerHTML)"""
TOO_WIDE = """() => [...document.querySelectorAll("body, .scroller, dialog")]
    .filter(element => element.scrollWidth > element.clientWidth).map(element => element.className)"""


@pytest.mark.parametrize("config", ["tsconfig.json", "tsconfig.worker.json"])
def test_the_types_check(npm, config):
    result = subprocess.run([npm / ".bin" / "tsc", "-p", CLIENT / config], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_the_clients_idea_of_events_is_the_servers():
    declared = dict(re.findall(r"^  (\w+): \{(.*)\};$", (CLIENT / "events.d.ts").read_text(), re.MULTILINE))
    real = {kind.model_fields["type"].default: kind.model_fields for kind in get_args(Event)}
    assert declared.keys() <= real.keys() and len(declared) > 15
    for kind, fields in declared.items():
        assert set(re.findall(r"(\w+): ", fields)) <= real[kind].keys(), kind
    assert f'FROM_PHONE = "{FROM_PHONE}"' in (CLIENT / "thread" / "fold.js").read_text()


def test_no_script_turns_text_into_markup():
    for script in CLIENT.rglob("*.js"):
        assert not re.search(r"(inner|outer|Adjacent)HTML|document\.write|DOMParser|\beval\(", script.read_text()), (
            script
        )


def test_the_first_load_is_under_100_kb_even_uncompressed_and_all_preloaded(phone):
    phone.sees("What can I take off your hands?")
    loaded = phone.page.evaluate(
        "performance.getEntries().filter(e => e.decodedBodySize).map(e => [e.name, e.decodedBodySize])"
    )
    assert all(name.startswith(phone.origin) for name, _ in loaded)
    assert sum(size for _, size in loaded) < 100_000
    scripts = {name.removeprefix(phone.origin) for name, _ in loaded if name.endswith(".js")}
    assert scripts == set(re.findall(r'"(/[\w/]+\.js)"', (CLIENT / "index.html").read_text()))


@pytest.mark.parametrize(("size", "scheme"), [(PHONE, "light"), (TABLET, "dark")], ids=["phone-light", "tablet-dark"])
@pytest.mark.slow
def test_every_screen_passes_axe_has_44_px_targets_and_fits(new_phone, replies, site, gofer, npm, size, scheme):
    phone = new_phone(size, color_scheme=scheme, reduced_motion="reduce")
    phone.page.add_init_script(path=npm / "axe-core" / "axe.min.js")
    findings = {}

    def audit(name):
        found = [finding for check in (SERIOUS, TOO_SMALL, TOO_WIDE) for finding in phone.page.evaluate(check)]
        findings.update({name: found} if found else {})

    phone.go("")
    phone.sees("Pair this phone")
    audit("pairing")
    phone.pair().sees("What can I take off your hands?")
    audit("welcome")
    gofer.api.post(f"/api/threads/{phone.thread}/files?name={'long' * 30}.txt", content=b"seat 4A")
    steps = [("goto", f"{site.url}/claim"), ("fill", "Member", unique("LK" * 40)), ("click", "Send claim")]
    answer = "# Done\n\n- one\n- [two](https://example.com)\n\n|a|b|\n|-|-|\n|1|2|\n\n```\ncode\n```"
    replies(
        call("remember", text="I like aisle seats"), act(*steps), answer, call("ask", question="More?", choices=["No"])
    )
    phone.say(f"claim at {site.url}")
    expect(phone.button("Approve")).to_be_visible()
    audit("approval")
    phone.button("Approve").tap()
    expect(phone.log.locator(".closing")).to_be_visible()
    phone.say("and then? " * 50)
    phone.sees("More?")
    audit("receipt and question")

    thread = f"t/{phone.thread}"
    screens = {f"{thread}/details": "Rounds", f"{thread}/record": "Turn began", f"{thread}/live": "Take over"}
    screens |= {"threads": "Needs you", "settings": "Mailboxes", "model": "Rounds", "memory": "aisle seats"}
    screens |= {"documents": "longlong", "devices": "This device", "notifications": "Home Screen", "plans": "Plans"}
    screens |= {"secrets": "Add a secret", "trusted": "No site is", "asking": "Before every change", "mail": "Add a"}
    screens |= {f"{thread}/cases/{phone.events('receipt')[0]['seq']}": "Save as PDF", "cases": "C-77"}
    for place, sign in screens.items():
        phone.go(place)
        phone.sees(sign)
        audit(place)
    phone.go("mail")
    phone.button("Add a mailbox").tap()
    phone.sees("Provider")
    audit("a sheet")
    assert findings == {}


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.slow
def test_changes_and_cards_that_spend_or_destroy_pass_axe_and_fit(new_phone, replies, site, model, npm, scheme):
    phone = new_phone(color_scheme=scheme, reduced_motion="reduce")
    phone.page.add_init_script(path=npm / "axe-core" / "axe.min.js")
    model.verdicts["stakes"] = lambda prompt: {"level": "change" if "/tasks" in prompt else "final", "asked": True}
    saves = [
        step for name in ("roof", "shed") for step in (("fill", f"Due {name}", "May" * 30), ("click", f"Save {name}"))
    ]
    replies(
        act(("goto", f"{site.url}/tasks"), *saves),
        act(("goto", f"{site.url}/checkout"), ("click", "Pay now")),
        act(("goto", f"{site.url}/account"), ("click", "Delete account")),
    )
    phone.pair().say(f"tidy up at {site.url}")
    for name in ("Approve payment", "Approve deletion"):
        expect(phone.button(name)).to_be_enabled()
        phone.page.locator(".changes details").evaluate("list => list.open = true")
        assert [finding for check in (SERIOUS, TOO_SMALL, TOO_WIDE) for finding in phone.page.evaluate(check)] == []
        phone.button("Refuse").tap()
