import asyncio
import logging
import socket
import threading

import pytest

from gofer.agent.mail import connection, presets, signin
from gofer.agent.mail.accounts import ImapAddress, parse_address
from gofer.errors import GoferError
from tests.support.dovecot import dovecot, free_port
from tests.support.samples import mail


@pytest.fixture(scope="module")
def secure():
    with dovecot(tls=True) as started:
        yield started


def times(count, word):
    """Drops the connection at the first `count` commands with that word."""
    left = iter(range(count))
    return lambda command: None if word in command and next(left, None) is not None else command


@pytest.mark.parametrize("scheme", ["imaps", "imap"])
async def test_tls_is_verified_from_the_start_and_after_starttls(bare_reader, secure, scheme, monkeypatch):
    user, mailboxes, pem = secure.user(), bare_reader.mailboxes, secure.certificate.read_text()
    port = secure.tls_port if scheme == "imaps" else secure.port
    with pytest.raises(GoferError, match=r"certificate of 127.0.0.1:\d+ is not trusted \(self.signed"):
        await mailboxes.add("a", parse_address(user.url_at(port, scheme)), user.password)
    with pytest.raises(GoferError, match=r"not trusted \(Hostname mismatch"):
        await mailboxes.add("a", parse_address(user.url_at(port, scheme, "localhost"), None, pem), user.password)
    assert await mailboxes.names() == [] and user.name not in secure.log()
    await mailboxes.add("own", parse_address(user.url_at(port, scheme), None, pem), user.password)
    monkeypatch.setenv("SSL_CERT_FILE", str(secure.certificate))
    await mailboxes.add("system", parse_address(user.url_at(port, scheme)), user.password)
    assert await mailboxes.check() == {"own": None, "system": None}
    logins = [line for line in secure.log().splitlines() if f"Login: user=<{user.name}>" in line]
    assert logins and all(", TLS," in line for line in logins)


async def test_no_password_goes_in_the_clear_beyond_loopback(bare_reader, relay, monkeypatch):
    peers = {"127.0.0.1": True, "::1": True, "::ffff:127.0.0.1": True, "192.0.2.7": False, "2001:db8::1": False}
    assert {peer: signin.is_loopback(peer) for peer in peers} == peers
    monkeypatch.setattr(signin, "is_loopback", lambda peer: False)
    with pytest.raises(GoferError, match="offers no encryption, so the password was not sent"):
        await bare_reader.search("x")
    assert not relay.sent(b"LOGIN") and not relay.sent(b"AUTHENTICATE")


async def test_tls_to_a_plain_port_names_the_remedy(bare_reader, user):
    await bare_reader.add(user, url=user.url_at(user.server.port, "imaps"))
    assert "if it starts in the clear, use imap://" in (await bare_reader.mailboxes.check())["home"]


@pytest.mark.parametrize("password", ['sp ace"quo\\te{3}', "pässwörd-비밀"])
async def test_any_password_works_and_is_never_logged(bare_reader, server, password, caplog):
    caplog.set_level(logging.DEBUG, "imapclient")
    await bare_reader.add(server.user(password))
    assert await bare_reader.mailboxes.check() == {"home": None}
    assert "LOGIN" not in caplog.text and "AUTHENTICATE" not in caplog.text


async def test_a_refused_password_is_not_tried_again_nor_shown(bare_reader, user, relay):
    user.server.set_password(user.name, "changed")
    relay.change_answer = lambda answer: answer.replace(b"Authentication failed.", b"Bad: " + user.password.encode())
    for _ in range(2):
        with pytest.raises(
            GoferError, match=r"Nothing was searched.\nCOULD NOT SEARCH home: .*refused the sign-in"
        ) as error:
            await bare_reader.search("x")
        assert user.password not in str(error.value) and "Bad: …" in str(error.value)
    assert len(relay.sent(b"LOGIN")) == 1
    user.password = "changed"
    await bare_reader.add(user, url=user.url_at(relay.port))
    assert "Searched home" in await bare_reader.search("x")


@pytest.mark.parametrize(
    ("domain", "advice"),
    [
        ("gmail.com", "Gmail wants an app password"), ("icloud.com", "iCloud wants an app password"),
        ("naver.com", "Naver wants an app password"), ("hotmail.com", "Outlook takes OAuth only"),
    ],
)  # fmt: skip
async def test_a_refusal_says_what_the_provider_wants(bare_reader, server, domain, advice):
    with pytest.raises(GoferError, match=f"refused the sign-in.*{advice}"):
        await bare_reader.mailboxes.add("a", ImapAddress(f"ana@{domain}", "127.0.0.1", server.port, False), "wrong")


async def test_a_failed_mailbox_is_named_beside_the_hits_of_the_others(reader, user):
    user.deliver(mail("Found"))
    await reader.add(user, "down", user.url_at(free_port()))
    failure, heading, *_ = (await reader.search("found")).splitlines()
    assert failure.startswith("COULD NOT SEARCH down: 127.0.0.1:") and "could not be reached" in failure
    assert heading == "1 mail with found:"
    assert "No mail in the mailboxes that could be searched with absent" in await reader.search("absent")


@pytest.mark.parametrize("word", [b"LOGIN", b"EXAMINE", b"BODYSTRUCTURE", b"BODY.PEEK[]"])
async def test_a_dropped_connection_is_tried_again(bare_reader, user, relay, word):
    user.deliver(mail("Kept", "Whole text."))
    relay.change_command = times(2, word)
    assert "Whole text." in await bare_reader.read("kept")
    assert len(relay.sent(b"LOGIN")) == 3


async def test_a_connection_that_keeps_dropping_is_reported_and_works_again_later(bare_reader, relay):
    relay.change_command = times(3, b"LIST")
    with pytest.raises(GoferError, match=r"COULD NOT SEARCH home: The connection to .* broke"):
        await bare_reader.search("x")
    assert "Searched home" in await bare_reader.search("x")


async def test_a_server_that_never_speaks_is_given_up_on(bare_reader, user, monkeypatch):
    monkeypatch.setattr(signin, "CONNECT_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        await bare_reader.add(user, url=user.url_at(silent.getsockname()[1]))
        with pytest.raises(GoferError, match="did not answer in time"):
            await bare_reader.search("x")


async def test_stopping_a_search_frees_the_connection_for_the_next(bare_reader, relay, monkeypatch):
    monkeypatch.setattr(connection, "ANSWER_SECONDS", 1000)
    asked = threading.Event()
    relay.change_command = lambda command: asked.set() or b"" if b"EXAMINE" in command else command
    search = asyncio.create_task(bare_reader.search("x"))
    await asyncio.to_thread(asked.wait)
    search.cancel()
    relay.change_command = lambda command: command
    assert "Searched home" in await bare_reader.search("x")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("imaps://ana@x.test@mail.x.test", ("ana@x.test", "mail.x.test", 993, True)),
        (" IMAP://ana%40x.test@[::1]:1143/ ", ("ana@x.test", "::1", 1143, False)),
        ("imap://ana@bücher.test", ("ana", "xn--bcher-kva.test", 143, False)),
        ("ana@me.com", ("ana", "imap.mail.me.com", 993, True)),
        ("Ana@GMail.com", ("Ana@GMail.com", "imap.gmail.com", 993, True)),
    ],
)
def test_addresses_are_read_as_people_write_them(text, expected):
    assert parse_address(text) == ImapAddress(*expected)


@pytest.mark.parametrize(
    "text",
    [
        "imaps://host",
        "https://a@host",
        "imaps://a:s3cret@host",
        "imaps://a:s3cret/x@h",
        "imap://a@h:x",
        "a@x.test",
        "imap://a%0D%0A@h",
    ],
)
def test_a_wrong_address_is_refused_without_being_quoted(text):
    with pytest.raises(GoferError) as error:
        parse_address(text)
    assert "s3cret" not in str(error.value)


def test_a_preset_serves_a_domain_of_ones_own():
    assert parse_address("ana@firm.test", "outlook").host == presets.preset_named("outlook").host


def test_an_international_host_stays_the_same_domain():
    assert parse_address("imaps://ana@straße.example").host == "xn--strae-oqa.example"
