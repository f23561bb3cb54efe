"""`mail_send` in the real server, through aiosmtpd and Dovecot."""

import random
import re
from datetime import UTC, datetime
from email import message_from_bytes, policy

import pytest

from benchmarks.mail_kills import killed_while_sending
from gofer.agent.formats.email.composing import Letter, composed
from gofer.agent.mail import smtp
from gofer.agent.mail.accounts import parse_address, parse_smtp
from gofer.agent.mail.addresses import addresses_in
from gofer.agent.plain_commands.grammar import parse
from gofer.errors import GoferError
from tests.support.model import call
from tests.support.rig import rigged
from tests.support.samples import mail
from tests.support.smtp import UNKNOWN, postbox


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with rigged(tmp_path_factory.mktemp("sending")) as started:
        yield started


@pytest.fixture
def box():
    with postbox() as started:
        yield started


@pytest.fixture
def rig(running, user, box):
    new = {"name": "main", "address": user.url, "password": user.password, "smtp": box.url}
    running.gofer.api.post("/api/mailboxes", json=new).raise_for_status()
    yield running
    running.gofer.api.delete("/api/mailboxes/main")


def send(subject, **more):
    return call("mail_send", **{"to": "rui@example.test", "subject": subject, "text": "Hello."} | more)


def stored(user, folder):
    with user.client() as client:
        if not client.folder_exists(folder):
            return []
        client.select_folder(folder, readonly=True)
        return [
            (each[b"BODY[]"], each[b"FLAGS"])
            for each in client.fetch(client.search(), ["BODY.PEEK[]", "FLAGS"]).values()
        ]


def results(thread):
    return [each["text"] for each in thread.all("tool_result")]


def test_what_the_card_shows_arrives_once_and_a_copy_is_kept(rig, user, box):
    text = "Olá,\n.\nFrom here: " + "long " * 300
    letter = send("Recibos 영수증", to=['"Dias, Rui" <rui@example.test>', "eva@bücher.test"], text=text, files="ä.csv")
    thread = rig.script(call("write_file", name="ä.csv", rows=[["a", 1]]), letter, letter, "Sent.")
    thread.say("Mail it")
    card = thread.card()
    everyone = ["rui@example.test", "eva@xn--bcher-kva.test"]
    assert card["fields"] == {"From": user.name, "To": ", ".join(everyone), "Subject": "Recibos 영수증", "Text": text}
    assert (card["files"], card["level"], box.envelopes) == (["ä.csv"], "final", [])
    thread.decide(card, always=True)
    ended = thread.finish()
    assert ended["filed"] and ended["text"] == "Filed. The mail server took it."
    assert "has already gone" in results(thread)[-1] and len(thread.cards) == 1
    [envelope], [arrived] = box.envelopes, box.mails
    assert (envelope.mail_from, envelope.rcpt_tos, arrived["Subject"]) == (user.name, everyone, "Recibos 영수증")
    assert arrived.get_body().get_content().replace("\r\n", "\n") == text + "\n"
    held = rig.gofer.api.get(f"/api/threads/{thread.id}/files/ä.csv").content
    assert {each.get_filename(): each.get_payload(decode=True) for each in arrived.iter_attachments()} == {
        "ä.csv": held
    }
    [(copy, flags)] = stored(user, "Sent")
    assert copy == envelope.content and rb"\Seen" in flags

    other = rig.script(call("write_file", name="ä.csv", rows=[["a", 1]]), letter, "Not sent.")
    other.run("Mail it", approve=False)
    assert "already sent" in other.cards[0]["warning"] and len(box.envelopes) == 1


def test_a_reply_joins_the_thread_and_a_draft_goes_nowhere(rig, user, box):
    asked = mail("Your stay", message_id="<b@hotel.test>")
    asked["Reply-To"], asked["References"] = "Desk <desk@hotel.test>", "<a@hotel.test>"
    user.deliver(asked)

    def reply(prompt):
        return call("mail_send", reply_to=re.search(r"\[(m\w{9})\]", prompt)[1], text="Yes.")

    thread = rig.script(call("mail_search", query="stay"), reply, send("Later", draft=True), "Done.")
    thread.run("Say yes, and draft another")
    [arrived] = box.mails
    assert (arrived["To"], arrived["Subject"]) == ("desk@hotel.test", "Re: Your stay")
    assert (arrived["In-Reply-To"], arrived["References"]) == ("<b@hotel.test>", "<a@hotel.test> <b@hotel.test>")
    [(draft, flags)] = stored(user, "Drafts")
    assert b"Subject: Later" in draft and rb"\Draft" in flags
    assert [each["confirmed"] for each in thread.all("receipt")] == [True, True]
    assert rb"\Seen" not in stored(user, "INBOX")[0][1]


def test_a_refusal_is_told_in_the_servers_words_and_nobody_gets_the_mail(rig, user, box):
    box.at = lambda moment, server: "554 Looks like spam" if moment == "DATA" else None
    thread = rig.script(send("Refused", cc=UNKNOWN), send("Spam"), "No luck.")
    assert thread.run("Mail them")["filed"] is False
    receipts = [(each["undone"], each["text"]) for each in thread.all("receipt")]
    assert receipts == [(True, "550 No such user here"), (True, "554 Looks like spam")]
    assert UNKNOWN in results(thread)[0] and box.envelopes == stored(user, "Sent") == []


def test_after_a_lost_answer_no_rewording_goes_until_the_user_has_spoken(rig, box):
    box.at = lambda moment, server: server.transport.abort() if moment == "kept" else None
    thread = rig.script(send("Lost"), send("Lost again", text="Hi."), "Unsure.", send("Once more"), "Left.")
    ended = thread.run("Mail Rui")
    assert ended["filed"] is False and "may have gone through" in ended["text"] and len(thread.cards) == 1
    thread.run("Try again", approve=False)
    assert "may have gone" in thread.cards[1]["sentence"] and len(box.envelopes) == 1


def test_bad_input_and_secrets_get_no_card(rig, box):
    rig.gofer.api.post("/api/secrets", json={"name": "shop", "site": "https://shop.test", "value": "Zq8-long-secret"})
    bad = {
        "line break": send("Hi\r\nBcc: eve@example.test"),
        "line break or": send("Hi", to="rui@example.test\nBcc: eve@example.test"),
        "not one mail address": send("Hi", to="rui@example.test eve@example.test"),
        "No file is named": send("Hi", files=["none.pdf"]),
        "Wrong arguments": send("Hi", bcc="eve@example.test"),
        "stored secret": send("Hi", text="It is {{secret:shop}}"),
    }
    thread = rig.script(*[[each, call("recall", query=str(n))] for n, each in enumerate(bad.values())], "No.")
    thread.run("Mail Rui")
    assert [want in got for want, got in zip(bad, results(thread)[::2], strict=True)] == [True] * len(bad)
    assert thread.cards == box.envelopes == []


def test_sending_is_off_until_it_is_turned_on_even_while_a_card_waits(rig, user, box):
    api = rig.gofer.api
    thread = rig.script(send("Off"), send("Off"), "No.")
    thread.say("Mail Rui")
    card = thread.card()
    api.delete("/api/mailboxes/main/sending").raise_for_status()
    thread.decide(card)
    thread.finish()
    assert "changed or removed" in results(thread)[0] and "Sending is off for main" in results(thread)[1]
    assert ["mail_send" in prompt.tools for prompt in rig.model.prompts[:2]] == [True, False] and not box.envelopes
    elsewhere = api.put("/api/mailboxes/main/sending", json={"smtp": f"smtp://localhost:{box.port}"})
    assert "not this mailbox's provider" in elsewhere.json()["error"]
    assert api.put("/api/mailboxes/main/sending", json={"smtp": box.url}).json()["sender"] == user.name


@pytest.mark.slow
def test_a_kill_after_the_handover_sends_nothing_again(rig, user, box):
    assert killed_while_sending(rig, user, box, "kept", 0) == ("may have gone", 1, 0)


def login(box, user, certificate=None, password=None):
    async def secret(renew):
        return password or user.password

    return smtp.Login(parse_smtp(box.url, parse_address(user.url)), certificate, secret, False)


@pytest.mark.parametrize("tls", ["first", "start"])
async def test_the_password_goes_only_to_a_trusted_certificate(user, tls):
    with postbox(tls, user.server.root) as box:
        with pytest.raises(GoferError, match="is not trusted"):
            await smtp.check(login(box, user))
        assert box.logins == []
        await smtp.check(login(box, user, user.server.certificate.read_text()))
        assert box.logins == [user.name]


async def test_only_loopback_may_go_unencrypted_and_a_wrong_password_is_named(user, box, monkeypatch):
    with pytest.raises(GoferError, match=r"refused the sign-in\. It said: 535"):
        await smtp.check(login(box, user, password="mistyped"))
    box.logins.clear()
    monkeypatch.setattr(smtp, "is_loopback", lambda peer: False)
    with pytest.raises(GoferError, match="offers no encryption"):
        await smtp.check(login(box, user))
    assert box.logins == []


def test_any_subject_name_and_file_come_back_as_they_went():
    rng = random.Random(1)
    pieces = ["=?utf-8?q?=0D=0ABcc:_eve@x.test?=", "é", "영수증", "word", " a", '"', ",", ";", "x" * 90, "<b>", "🙂"]
    for _ in range(150):
        subject, data = "".join(rng.choices(pieces, k=rng.randint(1, 8))).strip(), rng.randbytes(rng.randint(0, 99))
        name = subject[:100].replace("=?", "").strip() + rng.choice([".txt", ".eml", ".tar.gz"])
        letter = Letter((subject[:20], "a@x.test"), ["b@x.test"], [], subject, "Hi", [(name, data)], None)
        raw = composed(letter, "<1@x.test>", datetime.now(UTC))
        parsed = message_from_bytes(raw, policy=policy.default)
        [file] = parsed.iter_attachments()
        assert (parsed["Subject"], parsed["Bcc"], file.get_payload(decode=True)) == (subject, None, data)
        assert file.get_filename() == name and raw.isascii() and max(map(len, raw.splitlines())) <= 998


@pytest.mark.parametrize("text", ["a@b.test <", "a", "a@b@c", "ä@b.test", "=?x?q?y?=@b.test", "a@b.test\u2028c@d.test"])
def test_what_is_no_address_is_refused(text):
    with pytest.raises(GoferError):
        addresses_in(text)


def test_plain_commands_and_providers():
    def arguments(command):
        return parse(command, datetime.now(UTC)).arguments

    typed = 'send mail to a@b.test, c@d.test about Bills saying "See both" attaching a.xlsx and b.zip'
    wanted = {"to": "a@b.test, c@d.test", "subject": "Bills", "text": "See both", "files": ["a.xlsx", "b.zip"]}
    assert arguments(typed) == wanted
    assert arguments("draft a reply to mail m1 saying Yes") == {"reply_to": "m1", "text": "Yes", "draft": True}
    assert arguments("wait for mail with code") == {"query": "code"}
    icloud = parse_smtp("on", parse_address("ana@me.com"), typed="ana@me.com")
    assert (icloud.url, icloud.user, icloud.sender) == ("smtp://smtp.mail.me.com:587", "ana@me.com", "ana@me.com")
