"""All of the user's mailboxes. The stored list is read at each use, so another process may add to it."""

import asyncio
import re
import secrets
import time
from contextlib import ExitStack, suppress

from gofer.agent.mail import oauth, smtp
from gofer.agent.mail.accounts import Account, Accounts, ImapAddress, SmtpAddress, checked_name
from gofer.agent.mail.connection import ImapConnection
from gofer.agent.mail.mailbox import Mailbox
from gofer.agent.mail.marks import InboxMarks
from gofer.agent.mail.presets import Authority, preset_for_host, preset_for_smtp
from gofer.agent.mail.signin import SignInRefused
from gofer.agent.storage.home import Home
from gofer.errors import GoferError
from gofer.text import storable
from gofer.urls import address_of, site_of

_MOVED_SECONDS = 10.0
_IN_GROUPS = re.compile(r"\s*[a-z]{4}(?:\s+[a-z]{4}){3}\s*")


class Mailboxes:
    def __init__(self, home: Home) -> None:
        self.home, self.accounts = home, Accounts(home)
        self._open: dict[Account, Mailbox] = {}
        self._flows: dict[str, tuple[str, ImapAddress, SmtpAddress | None, oauth.Flow]] = {}
        self.marks, self._listening = InboxMarks(self.all), ExitStack()
        self._listening.enter_context(home.record.listening(self.marks.follow))

    async def names(self) -> list[str]:
        accounts = await self.accounts.all()
        names = [a.name if a.name == a.address.user else f"{a.name} ({a.address.user})" for a in accounts]
        sends = any(account.smtp for account in accounts)
        return [name + " (sending is off)" * (sends and not a.smtp) for name, a in zip(names, accounts, strict=True)]

    async def all(self) -> list[Mailbox]:
        accounts = await self.accounts.all()
        stale = [mailbox for account, mailbox in self._open.items() if account not in accounts]
        current = self._open = {a: self._open.get(a) or Mailbox(self.home, a) for a in accounts}
        for mailbox in stale:
            await mailbox.close()
        return list(current.values())

    async def named(self, name: str | None) -> list[Mailbox]:
        """By name or user, whole or in part. No name means all."""
        if not (mailboxes := await self.all()):
            message = "No mailbox is added. The user can add one in Settings or with `gofer mail add`."
            raise GoferError(f"{message} Until then, use their webmail in the browser.", "mail")
        wanted = (name or "").strip().casefold()
        labels = {box: f"{box.account.name} ({box.account.address.user})".casefold() for box in mailboxes}
        found = (
            [box for box in mailboxes if wanted == box.account.name.casefold()]
            or [box for box in mailboxes if wanted == box.account.address.user.casefold()]
            or [box for box in mailboxes if wanted in ("all", "*") or wanted in labels[box]]
        )
        if not found:
            raise GoferError(f"No mailbox is named {wanted[:100]!r}. There are: {', '.join(await self.names())}.")
        return found

    async def check(self, name: str | None = None) -> dict[str, str | None]:
        """Asks each server, even one that has just refused. Gives each mailbox's problem, or None."""

        async def problem(mailbox: Mailbox) -> str | None:
            mailbox.connection.forget_refusal()
            try:
                await mailbox.connection.folders()
                if mailbox.account.smtp:
                    await smtp.check(mailbox.login(mailbox.account.smtp))
                mailbox.problem = None
            except GoferError as error:
                mailbox.problem = str(error)
            return mailbox.problem

        mailboxes = await (self.named(name) if name else self.all())
        problems = await asyncio.gather(*map(problem, mailboxes))
        return {mailbox.account.name: found for mailbox, found in zip(mailboxes, problems, strict=True)}

    async def add(
        self, name: str, address: ImapAddress, credential: str | oauth.Grant, sending: SmtpAddress | None = None
    ) -> Mailbox:
        """Stores it only if the sign-in works, and begins to index it."""
        checked_name(name)
        credential = await try_sign_in(address, credential, sending)
        account = await self.accounts.add(name, address, credential, sending)
        mailbox = next(mailbox for mailbox in await self.all() if mailbox.account.id == account.id)
        with suppress(GoferError):  # It shows as the mailbox's problem.
            await mailbox.catch_up(0)
        return mailbox

    async def set_sending(self, mailbox: Mailbox, sending: SmtpAddress | None) -> Mailbox:
        """Turns it on only if the sign-in works."""
        if sending:
            _check_same_provider(mailbox.account, sending)
            await smtp.check(mailbox.login(sending))
        await self.accounts.set_sending(mailbox.account, sending)
        return (await self.named(mailbox.account.name))[0]

    async def download(self, given: str) -> tuple[Mailbox, bytes, str]:
        """The mail with this id: its mailbox, its bytes and its folder."""
        ref = plain_ref(given)
        owners = await self.home.database.rows(
            "SELECT mailbox FROM mails JOIN mail_folders f ON f.id = folder WHERE ref = ?", [storable(ref)]
        )
        for mailbox in await self.named(None):
            if owners and mailbox.account.id == owners[0]["mailbox"]:
                try:
                    if not (found := await mailbox.download(ref)):
                        await mailbox.catch_up(_MOVED_SECONDS)  # It may have been moved to another folder.
                        found = await mailbox.download(ref)
                except GoferError as error:
                    raise GoferError(f"Could not read from {mailbox.account.name}: {error}", error.cause) from None
                if not found:
                    raise GoferError(f"The mail [{ref}] is no longer in {mailbox.account.name}; search again.", "mail")
                return mailbox, *found
        raise GoferError(f"No mail has the id {ref[:40]!r}; give the ID that starts a line of mail_search.")

    async def remove(self, name: str) -> None:
        await self.accounts.remove(name)
        await self.all()

    async def begin_oauth(
        self,
        name: str,
        address: ImapAddress,
        client_id: str,
        client_secret: str | None,
        paste: bool = False,
        sending: SmtpAddress | None = None,
    ) -> tuple[str, oauth.Flow]:
        checked_name(name)
        flow = await oauth.begin(authority_for(address), address.user, client_id, client_secret, paste, bool(sending))
        self._flows = {key: begun for key, begun in self._flows.items() if begun[-1].expires_at > time.time()}
        self._flows[key := secrets.token_urlsafe(16)] = (name, address, sending, flow)
        return key, flow

    async def finish_oauth(self, key: str, pasted: str) -> Mailbox | None:
        """None while the user is still signing in."""
        if key not in self._flows:
            raise GoferError("That sign-in has expired or is finished; start it again.")
        name, address, sending, flow = self._flows[key]
        if not (grant := await oauth.finish(flow, pasted)):
            return None
        self._flows.pop(key, None)
        return await self.add(name, address, grant, sending)

    async def close(self) -> None:
        self._listening.close()
        await self.marks.close()
        opened, self._open = self._open, {}
        await asyncio.gather(*(mailbox.close() for mailbox in opened.values()))


def authority_for(address: ImapAddress) -> Authority:
    if not (preset := preset_for_host(address.host)) or not preset.authority:
        raise GoferError(f"Gofer signs in by OAuth to Gmail and Outlook only; {address.host} needs a password.")
    return preset.authority


def check_takes_password(address: ImapAddress) -> None:
    if (preset := preset_for_host(address.host)) and not preset.takes_password:
        raise GoferError(preset.help, "mail")


def check_password(password: str) -> None:
    if not password or any(char in "\0\r\n" for char in password):
        raise GoferError("The password is empty or has a line break in it; nothing was stored.")


def plain_ref(given: str) -> str:
    return given.strip(" []\"'\n").lower()


def spellings(address: ImapAddress, password: str) -> list[str]:
    """Providers show an app password in groups of four letters, and it is pasted so."""
    if not _IN_GROUPS.fullmatch(password):
        return [password]
    return [password] * (not preset_for_host(address.host)) + ["".join(password.split())]


async def try_sign_in(
    address: ImapAddress, credential: str | oauth.Grant, sending: SmtpAddress | None = None
) -> str | oauth.Grant:
    """Gives the credential as the server took it."""
    if isinstance(credential, str):
        check_takes_password(address)
        check_password(credential)
        *first, last = spellings(address, credential)
        for password in first:
            with suppress(SignInRefused):
                await _sign_in(address, password, sending)
                return password
        credential = last
    await _sign_in(address, credential, sending)
    return credential


async def _sign_in(address: ImapAddress, credential: str | oauth.Grant, sending: SmtpAddress | None) -> None:
    async def secret(renew: bool) -> str:
        return credential if isinstance(credential, str) else credential.access_token

    by_oauth = not isinstance(credential, str)
    connection = ImapConnection(address, secret, by_oauth)
    try:
        await connection.folders()
    finally:
        await connection.close()
    if sending:
        await smtp.check(smtp.Login(sending, address.certificate, secret, by_oauth))


def _check_same_provider(account: Account, sending: SmtpAddress) -> None:
    """A stored password goes only where its owner has sent it. For another server they type it again."""
    known = {account.address.host, *([account.smtp.host] if account.smtp else [])}
    sites = {site_of(f"https://{host}") for host in known if not address_of(host)} - {None}
    preset = preset_for_host(account.address.host)
    same = sending.host in known or site_of(f"https://{sending.host}") in sites
    if not (same or (preset and preset == preset_for_smtp(sending.host))):
        raise GoferError(f"{sending.host} is not this mailbox's provider. To send through it, add the mailbox again.")
