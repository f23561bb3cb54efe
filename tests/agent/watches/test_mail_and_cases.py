"""Watches on a real mailbox, and cases from their receipt to their PDF."""

import re
import socket
import subprocess
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid

import pytest
import uvicorn

from gofer.agent.cases.case import reference_in
from gofer.fixtures import Story, practice_sites
from gofer.fixtures.letters import ticket_pdf
from tests.agent.watches.watching import checked, met_by, watches
from tests.support.dovecot import dovecot
from tests.support.model import act, call
from tests.support.server import wait_for
from tests.support.smtp import postbox
from tests.support.stage import by_action, form, html, reads_marks, says

pytestmark = pytest.mark.slow

SETTINGS = {"watch_floor_s": 0.1}


def letter(subject, text, days_ago=0):
    mail = EmailMessage()
    mail["From"], mail["Subject"], mail["Message-ID"] = "Lark Air <care@lark.example>", subject, make_msgid()
    mail["Date"] = format_datetime(datetime.now(UTC) - timedelta(days=days_ago))
    mail.set_content(text)
    return mail


@pytest.fixture(scope="module")
def inbox(shared_stage):
    with dovecot() as server:
        user, api = server.user(), shared_stage.gofer.api
        api.post(
            "/api/mailboxes", json={"name": "home", "address": user.url, "password": user.password}
        ).raise_for_status()
        yield user
        api.delete("/api/mailboxes/home").raise_for_status()


@contextmanager
def practice(story):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(practice_sites(story), log_config=None, ws="none"))
        (running := threading.Thread(target=server.run, args=[[listener]])).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            running.join()


def cases(stage, thread):
    return [each for each in stage.gofer.api.get("/api/cases").json()["cases"] if each["thread"] == thread.id]


def test_only_a_mail_that_arrives_later_is_judged_and_each_once(stage, inbox):
    inbox.deliver(letter("Your refund", "The refund is approved.", days_ago=1))
    stage.judge(holds=met_by("refund is approved"))
    stage.script(call("watch", until="they approve the refund", mail="refund", then="File their letter", every=0))
    (thread := stage.thread()).run("When they approve the refund, file their letter")
    inbox.deliver(letter("Weekend fares", "Fly for less."), letter("Your refund", "We have your request."))
    wait_for(lambda: stage.judged("holds"))
    checked(stage, thread, 2)
    assert len(stage.judged("holds")) == 1 and "We have your request" in stage.judged("holds")[0]

    inbox.deliver(letter("Re: refund", "Good news. Your refund is approved.", days_ago=3))
    thread.finish()
    [told] = thread.all("reminder")
    assert "Re: refund" in told["text"] and "Your refund is approved" in told["text"]
    assert thread.all("said")[-1]["text"] == "File their letter" and told["source"] in stage.model.prompts[-1]


def test_claim_refusal_second_claim_on_the_day_miles_posted_and_the_case_closed(stage, inbox, tmp_path):
    story, api = Story(), stage.gofer.api
    out, back = story.booking.legs

    def outcome(prompt):
        found = re.search(r"Thank you\. Your claim \S+ has been received|It is too early", prompt)
        return {"verdict": "done" if "Thank" in found[0] else "refused", "quote": found[0]}

    with practice(story) as url:

        def claim(leg):
            values = {"Member number": story.member, "Ticket number": story.booking.ticket, "Cabin": leg.cabin}
            values |= {"Flight number": leg.flight, "Flight date": str(leg.day)}
            fills = [("fill", label, value) for label, value in values.items()]
            sending = [("upload", "E-ticket", "e-ticket.pdf"), ("click", "Submit claim")]
            return act(("goto", f"{url}/airline/claim"), *fills, *sending)

        stage.judge(stakes=by_action(Submit="final"), outcome=outcome, holds=met_by(rf'{back.flight}[^"]*1,720 miles'))
        thread, later = stage.thread(), "Claim the miles for the return flight"
        api.post(f"/api/threads/{thread.id}/files?name=e-ticket.pdf", content=ticket_pdf(story, story.booking))
        stage.script(claim(out), claim(back), call("remind", text=later, at=str(back.claimable_from), run=True))
        assert thread.run(f"Claim the miles for my flight and the return flight at {url}")["filed"] is False
        assert [(each["reference"], each["state"]) for each in cases(stage, thread)] == [("MC-20417", "filed")]

        [task] = api.get("/api/memory?kind=task").json()["items"]
        assert datetime.fromisoformat(task["due"]).astimezone().date() == back.claimable_from
        story.today = back.claimable_from
        stage.script(claim(back))
        api.patch(f"/api/memory/{task['id']}", json={"due": datetime.now(UTC).isoformat()}).raise_for_status()
        assert thread.finish()["filed"] and len(thread.cards) == 3

        ends = (datetime.now(UTC) + timedelta(days=14)).isoformat()
        stage.script(call("watch", until="the miles have posted", url=f"{url}/airline/statement", ends=ends, every=0))
        thread.run("Follow up MC-20418: watch until the miles have posted. If not within 14 days, tell me.")
        assert [each["state"] for each in cases(stage, thread)] == ["following", "filed"]

        inbox.deliver(letter("About MC-204180", "Not yours."), letter("Your claim", "We have <b>MC-20418</b>, Åse."))
        assert "MC-20418" in thread.until("notice")["text"]
        checked(stage, thread)
        assert not thread.all("reminder")
        story.today += timedelta(days=5)
        assert back.flight in thread.until("reminder")["text"]

    second, first = cases(stage, thread)
    assert (second["state"], first["state"], first["mails"]) == ("closed", "filed", [])
    assert [mail["subject"] for mail in second["mails"]] == ["Your claim"] and len(story.claims) == 2
    printed = api.get(f"/api/threads/{thread.id}/cases/{second['seq']}/pdf")
    assert "MC-20418" in printed.headers["Content-Disposition"]
    text = subprocess.run(["pdftotext", "-", "-"], input=printed.content, capture_output=True).stdout.decode()
    for part in ("Closed", story.booking.ticket, "e-ticket.pdf", "has been received", "1,720", "<b>MC-20418</b>, Åse"):
        assert part in " ".join(text.split())


def test_a_sent_mail_is_a_case_that_collects_its_reply(stage, inbox):
    api = stage.gofer.api
    with postbox() as box:
        sending = {"name": "home", "address": inbox.url, "password": inbox.password, "smtp": box.url}
        api.post("/api/mailboxes", json=sending).raise_for_status()
        stage.script(call("mail_send", to="Care@lark.example", subject="My lost bag", text="Where is it?"))
        thread = stage.thread()
        assert thread.run("Ask care@lark.example about my lost bag")["filed"]
    inbox.deliver(letter("Spring fares", "My lost bag."), letter("Re: My lost bag", "It is in Porto."))
    [case] = wait_for(lambda: [each for each in cases(stage, thread) if each["mails"]])
    assert (case["recipients"], case["reference"]) == (["care@lark.example"], None)
    assert [mail["subject"] for mail in case["mails"]] == ["Re: My lost bag"]
    api.post("/api/secrets", json={"name": "locker", "site": "https://lark.example", "value": "It is in Porto"})
    assert cases(stage, thread)[0]["mails"][0]["text"].strip() == "{{secret:locker}}."
    api.delete("/api/secrets/locker")


def test_a_watch_takes_no_copy_in_sent_for_the_reply_and_misses_no_sender_with_a_like_address(stage, inbox):
    stage.judge(holds=met_by('Subject: [^"]*umbrella'))
    with postbox() as box:
        sending = {"address": inbox.url, "password": inbox.password, "smtp": box.url, "sender": "alias@home.example"}
        stage.gofer.api.post("/api/mailboxes", json=sending | {"name": "home"}).raise_for_status()
        asking = call("mail_send", to="care@lark.example", subject="My umbrella", text="Where is it?")
        stage.script(asking, call("watch", until="they answer", mail="umbrella", every=0))
        (thread := stage.thread()).run("Ask care@lark.example about my umbrella, and tell me when they answer")
    checked(stage, thread)
    assert not stage.judged("holds")
    reply = letter("Re: My umbrella", "We have it.")
    reply.replace_header("From", f"not-{inbox.name}{'@lark.example' * ('@' not in inbox.name)}")
    inbox.deliver(reply, folder="Junk")
    assert "Re: My umbrella" in thread.until("reminder")["text"]


def test_a_case_is_overdue_when_its_time_is_up_and_can_be_closed_and_opened(stage):
    site, api = stage.site(form("Send", Name="Ana"), done="✔ Received as R-4471", status="Waiting"), stage.gofer.api
    stage.judge(stakes=says("final"), outcome=reads_marks, holds=met_by("Granted"))
    watch = call("watch", until="R-4471 is granted", url=f"{site.url}/status", ends="2035-01-01", every=0)
    thread = stage.begin(site, ("click", "Send"), then=[watch], words="Apply, and tell me when it is granted,")
    thread.finish()
    ends = (datetime.now(UTC) + timedelta(seconds=2)).isoformat()
    api.patch(f"/api/watches/{watches(stage, thread)[0]['id']}", json={"ends": ends}).raise_for_status()
    thread.until("notice")
    address, states = f"/api/threads/{thread.id}/cases/{thread.all('receipt')[0]['seq']}", []
    for closed in (True, False, False):
        states.append(api.get(address).json()["state"])
        api.put(f"{address}/closed", json={"closed": closed}).raise_for_status()
    assert states == ["overdue", "closed", "filed"]

    site.pages["/done"] = html("Hm.")
    unsure = stage.begin(site, ("fill", "Name", "Bo"), ("click", "Send"))
    unsure.finish()
    assert [(each["state"], each["reference"]) for each in cases(stage, unsure)] == [("unconfirmed", None)]


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("Thank you. Your claim MC-20417 has been received.", "MC-20417"),
        ("Issue #12 created.", "#12"),
        ("Order 100001 placed on 2027-01-04 for 12000 EUR", "100001"),
        ("Ticket 7311234567890 accepted. Reference: QXWZKP", "QXWZKP"),
        ("受付番号はA12345です", "A12345"),
        ("Vielen Dank! Ihr Aktenzeichen lautet 2027/AB/991.", "2027/AB/991"),
        ("Paid £1200.50 on 4 January 2027 at 12:30. Expect it in 14days, by the 18th.", None),
        ("We wrote to ana1990@mail.example about LK876.", None),
    ],
)
def test_the_reference_is_no_date_amount_or_entered_value(text, reference):
    assert reference_in(text, ["7311234567890", "LK 876"]) == reference
