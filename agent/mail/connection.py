"""One mailbox's IMAP connection, on a thread of its own. Only `append` changes anything on the server."""

import asyncio
import imaplib
import re
import socket
import ssl
import time
from collections.abc import Awaitable, Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any, TypeVar

from imapclient import IMAPClient

from gofer.agent.mail.accounts import ImapAddress
from gofer.agent.mail.signin import SignInRefused, connect, quoted, server_words, sign_in, without_code
from gofer.errors import GoferError

T = TypeVar("T")
Fetched = dict[int, dict[bytes, Any]]

ANSWER_SECONDS = 45
_ATTEMPTS = 3
_STALE_SECONDS = 120  # A router forgets an idle connection without telling either end.
_REFUSAL_SECONDS = 300


class Declined(GoferError):
    """The server would not, or could not, carry out one command. Others may still work."""


@dataclass(frozen=True)
class Folder:
    name: str
    validity: int
    next_uid: int
    messages: int


@dataclass(frozen=True)
class Role:
    """A folder with a special use."""

    mark: bytes
    name: str
    """What it is called if it has to be made."""
    flags: tuple[bytes, ...]


SENT, DRAFTS = Role(rb"\Sent", "Sent", (rb"\Seen",)), Role(rb"\Drafts", "Drafts", (rb"\Seen", rb"\Draft"))


class ImapConnection:
    def __init__(self, address: ImapAddress, secret: Callable[[bool], Awaitable[str]], oauth: bool) -> None:
        """`secret(renew)` gives the password or access token; with `renew`, a token other than the last."""
        self._address, self._secret, self._oauth = address, secret, oauth
        self._thread = ThreadPoolExecutor(1, "imap")
        self._turn = asyncio.Lock()
        self._client: IMAPClient | None = None
        self._opened: Folder | None = None
        self._used_at = 0.0
        self._closed = False
        self._refusal: tuple[float, str] | None = None
        self.message_limit: int | None = None
        """The most mails that the server deals with in one command (RFC 9738)."""
        self.whole_words = False
        """Its search finds no part of a word."""

    async def folders(self) -> list[str]:
        """Those that hold mail, the inbox first."""

        def work(client: IMAPClient) -> list[str]:
            flags = {name: {flag.lower() for flag in given} for given, _, name in client.list_folders()}
            names = [name for name in flags if not flags[name] & {b"\\noselect", b"\\nonexistent"}]
            # Gmail's other folders are labels on what All Mail holds.
            if client.has_capability("X-GM-EXT-1") and any(b"\\all" in flags[name] for name in names):
                names = [name for name in names if flags[name] & {b"\\all", b"\\junk", b"\\trash"}]
            return sorted(names, key=lambda name: name.upper() != "INBOX")

        return await self._run(work)

    async def status(self, name: str) -> Folder:
        """Opening a large folder can take a server longer than searching it, so this does not."""

        def work(client: IMAPClient) -> Folder:
            opened = self._opened if self._opened and self._opened.name == name else None
            if opened:
                client.noop()  # Otherwise a server may report the open folder's state from when it was opened.
            try:
                state = client.folder_status(name, ["UIDVALIDITY", "UIDNEXT", "MESSAGES"])
                folder = Folder(name, state[b"UIDVALIDITY"], state[b"UIDNEXT"], state[b"MESSAGES"])
            except imaplib.IMAP4.abort:
                raise
            except (imaplib.IMAP4.error, KeyError):
                return self._examine(client, name)
            if opened and opened != folder:
                self._opened = None
            return folder

        return await self._run(work)

    async def examine(self, name: str) -> Folder:
        return await self._run(lambda client: self._examine(client, name))

    async def uids(self, folder: Folder, first: int, last: int) -> list[int]:
        """Of the mails at these positions, counted from 1."""
        return sorted(await self._in(folder, lambda client: client.search(f"{first}:{last}")))

    async def search(self, folder: Folder, among: str, key: str, text: str) -> set[int]:
        def work(client: IMAPClient) -> list[int]:
            # The library sends other text as a literal, but quotes too little of ASCII.
            if text.isascii():
                return list(client.search(f"UID {among} {key} {quoted(text)}"))
            return list(client.search(["UID", among, key, text], "UTF-8"))

        return set(await self._in(folder, work))

    async def fetch(self, folder: Folder, uids: Collection[int], items: Sequence[str]) -> Fetched:
        fetched: Fetched = await self._in(folder, lambda client: client.fetch(sorted(uids), items))
        return fetched

    async def append(self, role: Role, data: bytes, message_id: str) -> tuple[str, str]:
        """Gives the folder and the server's answer. A mail that is there already is not added again."""

        def work(client: IMAPClient) -> tuple[str, str]:
            if not (name := client.find_special_folder(role.mark)):
                personal = client.namespace().personal if client.has_capability("NAMESPACE") else None
                client.create_folder(name := (personal[0][0] if personal else "") + role.name)
                client.subscribe_folder(name)
            if self._examine(client, name).messages and client.search(f"HEADER Message-ID {quoted(message_id)}"):
                return name, f"It is in {name}."
            self._opened = None
            return name, client.append(name, data, role.flags).decode(errors="replace")

        return await self._run(work)

    def forget_refusal(self) -> None:
        self._refusal = None

    async def close(self) -> None:
        self._closed = True
        self._interrupt()
        async with self._turn:
            self._thread.submit(self._drop)
            self._thread.shutdown(wait=False)

    async def _in(self, folder: Folder, work: Callable[[IMAPClient], T]) -> T:
        def opened(client: IMAPClient) -> T:
            known = self._opened
            if not known or known.name != folder.name:
                known = self._examine(client, folder.name)
            if known.validity != folder.validity:
                raise Declined(f"The folder {folder.name} was renumbered meanwhile.", "mail")
            return work(client)

        return await self._run(opened)

    def _examine(self, client: IMAPClient, name: str) -> Folder:
        self._opened = None
        state = client.select_folder(name, readonly=True)
        messages = state.get(b"EXISTS", 0)
        next_uid = state.get(b"UIDNEXT") or (max(client.search("*"), default=0) + 1 if messages else 1)
        self._opened = Folder(name, state.get(b"UIDVALIDITY", 0), next_uid, messages)
        return self._opened

    async def _run(self, work: Callable[[IMAPClient], T]) -> T:
        """A dropped connection is tried again; a refusal, a bad certificate and a silent server are not."""
        async with self._turn:
            if self._closed:
                raise GoferError("The mailbox was changed or removed meanwhile; try again.", "mail")
            if self._refusal and time.monotonic() < self._refusal[0]:
                raise SignInRefused(self._refusal[1], "mail")
            attempt, renew = 0, False
            while True:
                attempt += 1
                try:
                    if not self._client or time.time() - self._used_at > _STALE_SECONDS:
                        await self._on_thread(partial(self._sign_in, await self._secret(renew)))
                    return await self._on_thread(partial(self._command, work))
                except SignInRefused as refusal:
                    if renew or not self._oauth:
                        self._refusal = (time.monotonic() + _REFUSAL_SECONDS, str(refusal))
                        raise
                    renew = True
                except (OSError, imaplib.IMAP4.error) as error:
                    dropped = isinstance(error, ConnectionError | ssl.SSLEOFError | imaplib.IMAP4.abort)
                    if not dropped or _timed_out(error) or attempt >= _ATTEMPTS or self._closed:
                        raise GoferError(_explained(error, self._address), "mail") from None
                    await asyncio.sleep(0.5 * (attempt - 1))

    async def _on_thread(self, job: Callable[[], T]) -> T:
        def guarded() -> T:
            try:
                return job()
            except Declined:
                raise
            except BaseException:
                self._drop()
                raise

        try:
            result = await asyncio.wrap_future(self._thread.submit(guarded))
        except asyncio.CancelledError:
            self._interrupt()
            self._used_at = 0
            raise
        self._used_at = time.time()
        return result

    def _sign_in(self, secret: str) -> None:
        self._drop()
        self._client = connect(self._address)
        sign_in(self._client, self._address, secret, self._oauth)
        self._client.socket().settimeout(ANSWER_SECONDS)
        able = b" ".join(self._client.capabilities())
        self.message_limit = int(limit[1]) if (limit := re.search(rb"\bMESSAGELIMIT=([1-9]\d*)", able)) else None
        self.whole_words = b"X-GM-EXT-1" in able

    def _command(self, work: Callable[[IMAPClient], T]) -> T:
        try:
            return work(self._client)
        except imaplib.IMAP4.abort:
            raise
        except (imaplib.IMAP4.error, ValueError, LookupError, RecursionError) as error:
            raise Declined(server_words(error)[:150], "mail") from None

    def _interrupt(self) -> None:
        """Ends what the thread is waiting for."""
        if client := self._client:
            with suppress(OSError):
                socket.socket.shutdown(client.socket(), socket.SHUT_RDWR)

    def _drop(self) -> None:
        client, self._client, self._opened = self._client, None, None
        if client:
            with suppress(OSError):
                client.shutdown()


def _explained(error: Exception, address: ImapAddress) -> str:
    server, said = address.server, without_code(server_words(error))[:200]
    if isinstance(error, ssl.SSLCertVerificationError):
        why = getattr(error, "verify_message", said).rstrip(".")
        remedy = "add it to the mailbox as a self-signed certificate (--certificate)"
        return f"The certificate of {server} is not trusted ({why}); if it is your own, {remedy}."
    if _timed_out(error):
        hint = "" if address.tls else " If it expects TLS at once, use imaps://."
        return f"{server} did not answer in time.{hint}"
    if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
        return f"{server} could not agree on TLS ({error.reason}); if it starts in the clear, use imap://."
    if isinstance(error, imaplib.IMAP4.error):
        return f"The connection to {server} broke ({said})."
    return f"{server} could not be reached ({getattr(error, 'strerror', None) or said})."


def _timed_out(error: Exception) -> bool:
    return isinstance(error, TimeoutError) or isinstance(error.__context__, TimeoutError)


def uid_sets(uids: Collection[int], ranges: int = 400) -> list[str]:
    """As IMAP writes them, in pieces, since servers limit the length of a command."""
    runs = [[uid for _, uid in run] for _, run in groupby(enumerate(sorted(uids)), lambda pair: pair[1] - pair[0])]
    written = [f"{run[0]}:{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return [",".join(written[start : start + ranges]) for start in range(0, len(written), ranges)]
