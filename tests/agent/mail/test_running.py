"""Through the real `gofer` command and server."""

import re

import pytest

from tests.agent.mail.relay import relay_to
from tests.support.dovecot import dovecot, free_port
from tests.support.samples import mail, pdf
from tests.support.server import serving


@pytest.fixture(scope="module")
def gofer(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("running") / "home") as started:
        yield started


def result_of(thread, command):
    thread.run(command)
    return thread.all("tool_result")[-1]["text"]


@pytest.mark.slow
def test_a_mailbox_added_by_the_command_is_used_at_once_and_its_ticket_is_kept(gofer, user):
    ticket = pdf("Ticket 555 to Tallinn")
    user.deliver(mail("Your order", "예약이 완료되었습니다", files={"e-ticket.pdf": ticket}))
    assert "signing in works" in gofer.command("mail", "add", "main", user.url, stdin=f"{user.password}\r\n").stdout
    thread = gofer.thread()
    [found] = re.findall(r"^\[(\w+)\]", result_of(thread, "search mail for 예약"), re.MULTILINE)
    assert "Ticket 555 to Tallinn" in result_of(thread, f"read mail {found}")
    assert f"1. [{found}]" in thread.all("answer")[0]["text"]
    assert 'held as "Your order.eml"' in result_of(thread, "read the first mail; hold this mail as eml")
    assert "no mail with the number 1" in thread.run("search mail for nothing-like-it; read mail 1")["text"]
    assert "Ticket 555" in result_of(gofer.thread(), "read e-ticket.pdf")

    [document] = gofer.api.get("/api/documents", params={"q": "tallinn"}).json()
    assert (document["thread"], document["passage"]) == (thread.id, "Ticket 555 to Tallinn")
    assert gofer.api.get(f"/api/documents/{document['id']}/file").content == ticket
    assert gofer.api.patch(f"/api/documents/{document['id']}", json={"sealed": True}).json()["sealed"]
    assert "No file is named" in result_of(gofer.thread(), "read e-ticket.pdf")
    assert gofer.api.get("/api/documents/999/file").status_code == 404

    result_of(thread, f"hold mail {found} as pdf")
    printed = result_of(thread, 'read "Your order.pdf"')
    assert "(PDF, 1 page" in printed and "Subject: Your order" in printed

    assert gofer.command("mail", "remove", "main").returncode == 0
    assert "No mailbox is added" in result_of(thread, "search mail for order")
    assert user.password not in gofer.output


def test_the_command_warns_of_a_new_mailbox_that_fails_and_keeps_an_old_one_that_works(gofer, user):
    added = gofer.command("mail", "add", "later", user.url_at(free_port()), stdin="pw")
    assert added.returncode == 0 and "does not work yet" in added.stderr
    gofer.api.post("/api/mailboxes", json={"name": "later", "address": user.url, "password": user.password})
    replaced = gofer.command("mail", "add", "later", user.url, stdin="mistyped")
    assert replaced.returncode == 1 and "left as it was" in replaced.stderr
    assert gofer.api.post("/api/mailboxes/later/check").json() == {"problem": None}
    assert gofer.api.delete("/api/mailboxes/later").status_code == 204


def test_a_phone_adds_a_mailbox_only_if_the_sign_in_works(gofer, user):
    refused = gofer.api.post("/api/mailboxes", json={"address": user.url, "password": "mistyped"})
    assert refused.status_code == 400 and "refused the sign-in (Authentication failed)." in refused.json()["error"]
    assert gofer.api.get("/api/mailboxes").json() == []
    added = gofer.api.post("/api/mailboxes", json={"address": user.url, "password": user.password})
    listed = gofer.api.get("/api/mailboxes")
    assert [box["name"] for box in listed.json()] == [user.name] and user.password not in added.text + listed.text
    gofer.api.delete(f"/api/mailboxes/{user.name}").raise_for_status()
    ways = {preset["id"]: preset["sign_in"] for preset in gofer.api.get("/api/mailboxes/presets").json()}
    assert (ways["gmail"], ways["outlook"], ways["icloud"]) == (["password", "oauth"], ["oauth"], ["password"])


def test_one_user_name_on_two_servers_makes_two_mailboxes_however_it_is_typed(gofer):
    name = "o'brien@example.test"
    anyone = "auth_username_chars =\npassdb {\n driver = static\n args = password=abcdefghijklmnop\n}"
    with dovecot(extra=anyone) as server, relay_to(server.port) as second:
        for port in (server.port, second.port, second.port):
            new = {"address": f"IMAP://{name}@127.0.0.1:{port}", "password": "abcd efgh\u00a0ijkl mnop "}
            gofer.api.post("/api/mailboxes", json=new).raise_for_status()
        listed = {box["name"]: box["port"] for box in gofer.api.get("/api/mailboxes").json()}
        assert listed == {name: server.port, f"{name} at 127.0.0.1": second.port}
        for each in listed:
            assert gofer.api.post(f"/api/mailboxes/{each}/check").json() == {"problem": None}
            gofer.api.delete(f"/api/mailboxes/{each}").raise_for_status()
