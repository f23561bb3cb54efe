"""Opening an IMAP connection that is safe to send a credential over, and signing in. All of it blocks."""

import imaplib
import ipaddress
import re
import ssl
from contextlib import suppress

from imapclient import IMAPClient
from imapclient.exceptions import LoginError

from gofer import __version__
from gofer.agent.mail.accounts import ImapAddress
from gofer.agent.mail.presets import preset_for_address, preset_for_host
from gofer.errors import GoferError

CONNECT_SECONDS = 15

# A search's answer is one line, and the default limit holds only about 140,000 hits.
imaplib._MAXLINE = 50_000_000  # type: ignore[attr-defined]


class SignInRefused(GoferError):
    """The server said no to the credential. Asking again could lock the account."""


def connect(address: ImapAddress) -> IMAPClient:
    context = tls_context(address.certificate) if address.tls else None
    client = IMAPClient(address.host, address.port, ssl=address.tls, ssl_context=context, timeout=CONNECT_SECONDS)
    client._imap.debug = 0  # Else every line, mail and credentials too, goes to the log at its debug level.
    client.normalise_times = False
    return client


def sign_in(client: IMAPClient, address: ImapAddress, secret: str, oauth: bool) -> None:
    if not address.tls:
        if client.has_capability("STARTTLS"):
            client.starttls(tls_context(address.certificate))
        elif not is_loopback(client.socket().getpeername()[0]):
            message = f"{address.server} offers no encryption, so the password was not sent; use imaps://."
            raise GoferError(message, "mail")
    plain = (address.user + secret).isascii() and secret.isprintable() and not client.has_capability("LOGINDISABLED")
    try:
        if oauth:
            client.oauth2_login(address.user, secret)
        elif plain:
            client.login(quoted(address.user), secret)  # The library quotes only the password.
        else:
            client.plain_login(address.user, secret)
    except LoginError as error:
        said = server_words(error.__context__ or error).replace(secret, "…")[:200]
        if isinstance(error.__context__, imaplib.IMAP4.abort) or "[UNAVAILABLE]" in said:
            raise imaplib.IMAP4.abort(said) from None
        raise SignInRefused(
            f"{address.server} refused the sign-in ({without_code(said)}). {_advice(address, oauth)}", "mail"
        ) from None
    if client.has_capability("ID"):  # Some servers open no folder for a client that has not named itself.
        with suppress(imaplib.IMAP4.error):
            client.id_({"name": "Gofer", "version": __version__})


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def server_words(error: BaseException) -> str:
    first = error.args[0] if error.args else ""
    return " ".join((first.decode(errors="replace") if isinstance(first, bytes) else str(error)).split())


def without_code(said: str) -> str:
    """A response code such as [AUTHENTICATIONFAILED] is for programs. It stays if the server says nothing else."""
    return re.sub(r"^\[[A-Z-]+\] (?=\S)", "", said).removesuffix(".")


def _advice(address: ImapAddress, oauth: bool) -> str:
    if oauth:
        return "Check that IMAP is turned on for the account and that you signed in as this user, then add it again."
    if preset := preset_for_host(address.host) or preset_for_address(address.user):
        return preset.help
    return "Check the user name and password, then add the mailbox again; many providers want an app password."


def tls_context(certificate: str | None) -> ssl.SSLContext:
    if certificate:
        return ssl.create_default_context(cadata=certificate)
    from httpx2 import create_ssl_context  # It finds the system's authorities on macOS and Windows too.

    return create_ssl_context()


def is_loopback(peer: str) -> bool:
    return ipaddress.ip_address(peer.removeprefix("::ffff:")).is_loopback
