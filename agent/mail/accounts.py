"""The stored mailboxes: where each is, and its encrypted password or OAuth grant."""

import json
import re
import sqlite3
import ssl
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import chain, count
from urllib.parse import unquote, urlsplit

from gofer.agent.mail.addresses import address_in, named_address
from gofer.agent.mail.oauth import Grant
from gofer.agent.mail.presets import preset_for_address, preset_for_host, preset_named
from gofer.agent.storage.database import Transaction
from gofer.agent.storage.home import Home
from gofer.errors import GoferError
from gofer.urls import address_of, bracketed, canonical

_FORM = "give imaps://USER@HOST[:PORT], or imap:// for a server that starts in the clear"
_SMTP_FORM = "give smtps://HOST[:PORT], or smtp:// for a server that starts in the clear"


@dataclass(frozen=True)
class _Address:
    user: str
    host: str
    port: int
    tls: bool
    """From the first byte, as opposed to STARTTLS."""

    @property
    def server(self) -> str:
        return f"{bracketed(self.host)}:{self.port}"


@dataclass(frozen=True)
class ImapAddress(_Address):
    certificate: str | None = field(default=None, repr=False)
    """PEM to trust in place of the system's authorities."""

    @property
    def url(self) -> str:
        return f"imap{'s' * self.tls}://{self.server}"


@dataclass(frozen=True)
class SmtpAddress(_Address):
    sender: str
    """The address that mail goes out from."""
    name: str = ""

    @property
    def url(self) -> str:
        return f"smtp{'s' * self.tls}://{self.server}"


@dataclass(frozen=True)
class Account:
    id: int
    name: str
    address: ImapAddress
    oauth: bool
    revision: int
    smtp: SmtpAddress | None = None
    """None while sending is off."""


def parse_address(text: str, preset: str | None = None, certificate: str | None = None) -> ImapAddress:
    """An `imap[s]://` URL, or a mail address with a preset, which may follow from its domain. Errors never quote it."""
    text = text.strip()
    if certificate is not None:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=certificate)
        except (ssl.SSLError, ValueError, TypeError):
            raise GoferError("That certificate is not in PEM form.") from None
    if "://" not in text:
        known = preset_named(preset) if preset else preset_for_address(text)
        if not known or not re.fullmatch(r"[^\s@:]+@[^\s@:]+", text) or not text.isprintable():
            raise GoferError(f"Gofer does not know the mail server for that address; {_FORM}.")
        return ImapAddress(text.partition("@")[0] if known.bare_user else text, known.host, 993, True, certificate)
    scheme, user, host, port = _split(text, "imap", "mailbox", _FORM, "it is asked for separately")
    if not user:
        raise GoferError(f"That is not a mailbox's address; {_FORM}.")
    tls = scheme == "imaps" or port == 993
    return ImapAddress(user, host, port or (993 if tls else 143), tls, certificate)


def parse_smtp(text: str, imap: ImapAddress, sender: str | None = None, typed: str = "") -> SmtpAddress:
    """An `smtp[s]://[USER@]HOST[:PORT]` URL, or `on` for the provider's. `typed` is the mailbox's address as given."""
    preset = preset_for_host(imap.host)
    if text.strip().lower() == "on" and not preset:
        raise GoferError(f"Gofer does not know the server that sends for {imap.host}; {_SMTP_FORM}.")
    url = preset.smtp if preset and text.strip().lower() == "on" else text.strip()
    scheme, user, host, port = _split(url, "smtp", "sending server", _SMTP_FORM, "sending uses the mailbox's own")
    domain = preset.domains[0] if preset and preset.domains else re.sub(r"^(?:imap|mail)\.(?=.+\.)", "", imap.host)
    guess = f"{imap.user}@{'localhost' if address_of(domain) else domain}"
    if not (sender := sender or next(filter(None, map(address_in, (imap.user, typed, user, guess))), None)):
        raise GoferError("Give the address that mail is to go out from.")
    (name, sender), tls = named_address(sender), scheme == "smtps" or port == 465
    user = user or (sender if preset and preset.bare_user else imap.user)
    return SmtpAddress(user, host, port or (465 if tls else 587), tls, sender, name[:100])


def _split(text: str, protocol: str, what: str, form: str, about_password: str) -> tuple[str, str, str, int | None]:
    """The scheme, user, host and port of a server's URL."""
    try:
        url = urlsplit(text)
        host, port = canonical(url.hostname or ""), url.port
    except ValueError:
        raise GoferError(f"That {what}'s host or port is not valid; {form}.") from None
    if url.password is not None:
        raise GoferError(f"Leave the password out of the address: {about_password}.")
    user = unquote(url.username or "")
    if url.scheme not in (protocol, f"{protocol}s") or not (user.isprintable() and re.fullmatch(r"[\w.:-]+", host)):
        raise GoferError(f"That is not a {what}'s address; {form}.")
    return url.scheme, user, host, port


def checked_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w .@+'-]{0,99}", name := name.strip()):
        raise GoferError("A mailbox's name is up to 100 letters, digits, spaces or any of . _ @ + - '")
    return name


def name_for(address: ImapAddress, accounts: Sequence[Account]) -> str:
    """The user name, unless a mailbox in another place has it."""
    place = (address.user, address.host, address.port)
    taken = {
        each.name.lower() for each in accounts if (each.address.user, each.address.host, each.address.port) != place
    }
    user, host = (re.sub(r"^\W+|[^\w .@+'-]", "_", part)[:45] for part in (address.user, address.host))
    names = chain([user, f"{user} at {host}"], (f"{user} at {host} {number}" for number in count(2)))
    return next(name for name in names if name.lower() not in taken)


class Accounts:
    def __init__(self, home: Home) -> None:
        self._database, self._cipher = home.database, home.cipher

    async def all(self) -> list[Account]:
        def account(row: sqlite3.Row) -> Account:
            address = ImapAddress(row["user"], row["host"], row["port"], bool(row["tls"]), row["certificate"])
            smtp = SmtpAddress(**json.loads(row["smtp"])) if row["smtp"] else None
            return Account(row["id"], row["name"], address, bool(row["oauth"]), row["revision"], smtp)

        return [account(row) for row in await self._database.rows("SELECT * FROM mailboxes ORDER BY id")]

    async def any(self) -> bool:
        return bool(await self._database.rows("SELECT 1 FROM mailboxes LIMIT 1"))

    async def add(
        self, name: str, address: ImapAddress, credential: str | Grant, smtp: SmtpAddress | None = None
    ) -> Account:
        """Replaces a mailbox of the same name. Its index stays if only the credential changed."""
        name, place = checked_name(name), [address.user, address.host, address.port]
        rest = [address.tls, address.certificate, isinstance(credential, Grant), self._encrypted(credential)]

        async def work(transaction: Transaction) -> int:
            await transaction.execute(
                "DELETE FROM mailboxes WHERE name = ? AND (user, host, port) != (?, ?, ?)", [name, *place]
            )
            [row] = await transaction.execute(
                "INSERT INTO mailboxes (name, user, host, port, tls, certificate, oauth, encrypted, smtp) "
                "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT DO UPDATE SET "
                "tls = ?5, certificate = ?6, oauth = ?7, encrypted = ?8, smtp = ?9, revision = revision + 1 "
                "RETURNING id",
                [name, *place, *rest, smtp and json.dumps(asdict(smtp))],
            )
            return int(row["id"])

        added = await self._database.transact(work)
        return next(account for account in await self.all() if account.id == added)

    async def set_sending(self, account: Account, smtp: SmtpAddress | None) -> None:
        stored = smtp and json.dumps(asdict(smtp))
        await self._database.execute("UPDATE mailboxes SET smtp = ? WHERE id = ?", [stored, account.id])

    async def remove(self, name: str) -> None:
        """With its index. The files that threads took from it stay."""
        if not await self._database.execute("DELETE FROM mailboxes WHERE name = ? RETURNING id", [name.strip()]):
            names = ", ".join(account.name for account in await self.all()) or "none"
            raise GoferError(f"No mailbox is named {name[:100]!r}. There are: {names}.")
        await self._database.scrub()

    async def credential(self, account: Account) -> str | Grant:
        rows = await self._database.rows("SELECT oauth, encrypted FROM mailboxes WHERE id = ?", [account.id])
        if not rows:
            raise GoferError("The mailbox was removed.", "mail")
        text = self._cipher.decrypt(rows[0]["encrypted"])
        return Grant(**json.loads(text)) if rows[0]["oauth"] else text

    async def renew(self, account: Account, grant: Grant) -> None:
        await self._database.execute(
            "UPDATE mailboxes SET encrypted = ? WHERE id = ? AND revision = ?",
            [self._encrypted(grant), account.id, account.revision],
        )

    def _encrypted(self, credential: str | Grant) -> bytes:
        return self._cipher.encrypt(json.dumps(asdict(credential)) if isinstance(credential, Grant) else credential)
