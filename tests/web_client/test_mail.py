"""Turning sending on, and a mail's card and receipt, on the phone."""

import pytest
from playwright.sync_api import expect

from tests.support.dovecot import dovecot
from tests.support.model import call
from tests.support.smtp import postbox

pytestmark = pytest.mark.slow


def test_a_mailbox_with_its_own_certificate_is_let_send_and_the_card_shows_the_whole_mail(phone, gofer, replies):
    with dovecot(tls=True) as server, postbox("first", server.root) as box:
        user, page = server.user(), phone.page
        phone.go("mail")
        phone.button("Add a mailbox").tap()
        page.get_by_label("Address or user name").fill(user.name)
        page.get_by_role("textbox", name="Server").fill(f"IMAPS://127.0.0.1:{server.tls_port}")
        page.get_by_label("Password").fill(user.password)
        page.get_by_label("It has a self-signed certificate").check()
        page.get_by_role("textbox", name="Certificate").fill(server.certificate.read_text())
        phone.in_sheet("Sign in").tap()
        phone.button(user.name).tap()
        phone.button("Turn sending on").tap()
        page.get_by_label("Sending server").fill(f"127.0.0.1:{box.port}")
        phone.in_sheet("Turn on").tap()
        phone.sees("can send")

        text = "Dear Rui,\n" + "A long line. " * 40 + "\n<b>The end.</b>"
        send = call(
            "mail_send", to="rui@example.test", cc="eva@example.test", subject="Bills", text=text, files="a.txt"
        )
        replies(call("write_file", name="a.txt", text="A"), send, "It has gone.")
        phone.go("t/mailing")
        phone.say("Mail Rui")
        card = page.locator(".asking")
        for words in ("Send this mail?", "rui@example.test", "eva@example.test", user.name, text, "a.txt"):
            expect(card).to_contain_text(words)
        expect(card.get_by_role("checkbox")).to_have_count(0)
        phone.button("Approve").tap()
        expect(page.locator(".receipt header")).to_have_text("Filed · Mail sentTo rui@example.test")
        expect(page.get_by_text("250 Queued as Q1")).to_be_hidden()
        page.get_by_text("Your mail server took it").tap()
        phone.sees("250 Queued as Q1")
        assert [mail["Subject"] for mail in box.mails] == ["Bills"]
        gofer.api.delete(f"/api/mailboxes/{user.name}").raise_for_status()
