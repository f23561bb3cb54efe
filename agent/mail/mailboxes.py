"""All of the user's mailboxes. The stored list is read at each use, so another process may add to it."""

import asyncio
import secrets
import time
from contextlib import ExitStack, suppress

from gofer.agent.mail import oauth
from gofer.agent.mail.accounts import Account, Accounts, ImapAddress, checked_name
from gofer.agent.mail.connection import ImapConnection
from gofer.agent.mail.mailbox import Mailbox
from gofer.agent.mail.marks import InboxMarks
from gofer.agent.mail.presets import Authority, preset_for_host
from gofer.agent.storage.home import Home
from gofer.errors import GoferError


class Mailboxes:
    def __init__(self, home: Home) -> None:
        self.home, self.accounts = home, Accounts(home)
        self._open: dict[Account, Mailbox] = {}
        self._flows: dict[str, tuple[str, ImapAddress, oauth.Flow]] = {}
        self.marks, self._listening = InboxMarks(self.all), ExitStack()
        self._listening.enter_context(home.record.listening(self.marks.follow))

    async def names(self) -> list[str]:
        accounts = await self.accounts.all()
        return [a.name if a.name == a.address.user else f"{a.name} ({a.address.user})" for a in accounts]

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
                mailbox.problem = None
            except GoferError as error:
                mailbox.problem = str(error)
            return mailbox.problem

        mailboxes = await (self.named(name) if name else self.all())
        problems = await asyncio.gather(*map(problem, mailboxes))
        return {mailbox.account.name: found for mailbox, found in zip(mailboxes, problems, strict=True)}

    async def add(self, name: str, address: ImapAddress, credential: str | oauth.Grant) -> Mailbox:
        """Stores it only if the sign-in works, and begins to index it."""
        checked_name(name)
        await try_sign_in(address, credential)
        account = await self.accounts.add(name, address, credential)
        mailbox = next(mailbox for mailbox in await self.all() if mailbox.account.id == account.id)
        with suppress(GoferError):  # It shows as the mailbox's problem.
            await mailbox.catch_up(0)
        return mailbox

    async def remove(self, name: str) -> None:
        await self.accounts.remove(name)
        await self.all()

    async def begin_oauth(
        self, name: str, address: ImapAddress, client_id: str, client_secret: str | None
    ) -> tuple[str, oauth.Flow]:
        checked_name(name)
        flow = await oauth.begin(authority_for(address), address.user, client_id, client_secret)
        self._flows = {key: begun for key, begun in self._flows.items() if begun[2].expires_at > time.time()}
        self._flows[key := secrets.token_urlsafe(16)] = (name, address, flow)
        return key, flow

    async def finish_oauth(self, key: str, pasted: str) -> Mailbox | None:
        """None while the user is still signing in."""
        if key not in self._flows:
            raise GoferError("That sign-in has expired or is finished; start it again.")
        name, address, flow = self._flows[key]
        if not (grant := await oauth.finish(flow, pasted)):
            return None
        self._flows.pop(key, None)
        return await self.add(name, address, grant)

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


async def try_sign_in(address: ImapAddress, credential: str | oauth.Grant) -> None:
    if isinstance(credential, str):
        check_takes_password(address)
        check_password(credential)

    async def secret(renew: bool) -> str:
        return credential if isinstance(credential, str) else credential.access_token

    connection = ImapConnection(address, secret, oauth=not isinstance(credential, str))
    try:
        await connection.folders()
    finally:
        await connection.close()
