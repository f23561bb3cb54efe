"""Handing one mail to an SMTP server. Nothing here tries again."""

import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from gofer.agent.mail.accounts import SmtpAddress
from gofer.agent.mail.presets import preset_for_smtp
from gofer.agent.mail.signin import is_loopback, tls_context
from gofer.errors import GoferError
from gofer.text import one_line

if TYPE_CHECKING:
    from aiosmtplib import SMTP

ANSWER_SECONDS, DATA_SECONDS = 30, 600


@dataclass(frozen=True)
class Login:
    address: SmtpAddress
    certificate: str | None
    secret: Callable[[bool], Awaitable[str]]
    """As an `ImapConnection` takes it."""
    oauth: bool


@dataclass(frozen=True)
class Handover:
    outcome: Literal["taken", "not_sent", "unknown"]
    said: str = ""
    """The server's own words."""
    why: str = ""


class _NotSent(GoferError):
    def __init__(self, why: str, said: str = "") -> None:
        super().__init__(f"{why} It said: {said}" if said else why, "mail")
        self.handover = Handover("not_sent", said, why)


async def check(login: Login) -> None:
    async with _signed_in(login):
        pass


async def send(
    login: Login, recipients: Sequence[str], data: bytes, leaving: Callable[[], Awaitable[None]]
) -> Handover:
    """To all the recipients or to none. `leaving` is awaited last before the mail itself goes, and may raise."""
    from aiosmtplib import SMTPDataError, SMTPException

    try:
        async with _signed_in(login) as client:
            await _envelope(client, login.address.sender, recipients, len(data))
            await leaving()
            try:
                answer = await client.data(data, timeout=DATA_SECONDS)
            except SMTPDataError as refusal:
                if 400 <= refusal.code < 600:
                    return Handover("not_sent", _words(refusal), "The mail server refused the mail.")
                return Handover("unknown", _words(refusal), "The mail server's answer was neither yes nor no.")
            except (SMTPException, OSError):
                return Handover("unknown", why="The connection broke before the mail server answered.")
            return Handover("taken", one_line(f"{answer.code} {answer.message}", 300))
    except _NotSent as refusal:
        return refusal.handover


async def _envelope(client: "SMTP", sender: str, recipients: Sequence[str], size: int) -> None:
    from aiosmtplib import SMTPException, SMTPResponseException

    refused = f"The mail server refused a mail of this size from {sender}."
    try:
        if not (sized := client.supports_extension("size")):
            refused = f"The mail server refused the sender {sender}."
        await client.mail(sender, options=[f"SIZE={size}"] * sized)
        for recipient in recipients:
            refused = f"The mail server refused {recipient}, so the mail went to nobody."
            await client.rcpt(recipient)
    except SMTPResponseException as refusal:
        raise _NotSent(refused, _words(refusal)) from None
    except (SMTPException, OSError):
        raise _NotSent("The connection broke before the mail was handed over.") from None


@asynccontextmanager
async def _signed_in(login: Login) -> AsyncIterator["SMTP"]:
    from aiosmtplib import SMTP, SMTPException

    address = login.address
    client = SMTP(
        hostname=address.host,
        port=address.port,
        use_tls=address.tls,
        tls_context=tls_context(login.certificate),
        local_hostname="[127.0.0.1]",  # The machine's name would stand in every mail.
        timeout=ANSWER_SECONDS,
    )
    try:
        try:
            await client.connect()
            if not (client.get_transport_info("sslcontext") or is_loopback(client.get_transport_info("peername")[0])):
                raise _NotSent(f"{address.server} offers no encryption, so nothing was sent to it; use smtps://.")
            await _sign_in(client, login)
        except (SMTPException, OSError) as error:
            raise _NotSent(_explained(error, address)) from None
        yield client
        with suppress(SMTPException, OSError):
            await client.quit(timeout=1)
    finally:
        client.close()


async def _sign_in(client: "SMTP", login: Login) -> None:
    from aiosmtplib import SMTPAuthenticationError, SMTPHeloError

    if client.is_ehlo_or_helo_needed:
        with suppress(SMTPHeloError):
            await client.ehlo()
    if not client.supports_extension("auth"):
        return  # A relay on the same machine may ask for none.
    for renew in (False, True) if login.oauth else (False,):
        try:
            secret = await login.secret(renew)
        except GoferError as error:
            raise _NotSent(str(error)) from None
        try:
            await (client.auth_xoauth2 if login.oauth else client.login)(login.address.user, secret)
            return
        except SMTPAuthenticationError as refusal:
            said = _words(refusal, secret)
    preset = preset_for_smtp(login.address.host)
    advice = "Add the mailbox again, with sending on." if login.oauth else preset.help if preset else ""
    raise _NotSent(f"{login.address.server} refused the sign-in. {advice}".strip(), said)


def _words(error: Exception, secret: str = "\0") -> str:
    said = f"{getattr(error, 'code', '')} {getattr(error, 'message', error)}"
    return one_line(said.replace(secret, "…"), 300)


def _explained(error: Exception, address: SmtpAddress) -> str:
    cause = error.__cause__ or error
    if isinstance(cause, ssl.SSLCertVerificationError):
        why = str(getattr(cause, "verify_message", "")).rstrip(".")
        return f"The certificate of {address.server} is not trusted ({why}); if it is your own, add it to the mailbox."
    if isinstance(cause, ssl.SSLError):
        return f"{address.server} could not agree on TLS; if it starts in the clear, use smtp://."
    if isinstance(error, TimeoutError):
        return (
            f"{address.server} did not answer in time.{' If it expects TLS at once, use smtps://.' * (not address.tls)}"
        )
    return f"{address.server} could not be reached ({getattr(cause, 'strerror', None) or _words(error)})."
